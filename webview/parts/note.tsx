import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Note } from '../../src/panel/protocol/overview';
import { ToneIcon } from './icon';
import { Offers } from './offers';

const FIRST_ITEMS = 5;

export function Items({ items = [] }: { items?: string[] }): JSX.Element | null {
  const [all, setAll] = useState(false);
  if (items.length === 0) return null;
  const shown = all || items.length <= FIRST_ITEMS + 1 ? items : items.slice(0, FIRST_ITEMS);
  return (
    <ul class="items">
      {shown.map((item, index) => (
        <li key={index}>{item}</li>
      ))}
      {items.length > FIRST_ITEMS + 1 && (
        <li key="more">
          <button class="link" onClick={() => setAll(!all)}>
            {all ? 'Show fewer' : `Show ${items.length - shown.length} more`}
          </button>
        </li>
      )}
    </ul>
  );
}

export function NoteView({ note, boxed }: { note: Note; boxed?: boolean }): JSX.Element {
  return (
    <div class={boxed ? `note card edge-${note.tone}` : 'note'}>
      <ToneIcon tone={note.tone} />
      <div class="note-body">
        <p class="note-text">{note.text}</p>
        {note.detail && <p class="hint">{note.detail}</p>}
        <Items items={note.items} />
        <Offers offers={note.offers} />
      </div>
    </div>
  );
}

export function Notices({ notices }: { notices: string[] }): JSX.Element {
  return (
    <>
      {notices.map((text, index) => (
        <p key={index} class="notice">
          <i class="codicon codicon-info" aria-hidden="true" />
          <span>{text}</span>
        </p>
      ))}
    </>
  );
}

/** An empty state, laid out like the editor's own welcome views. */
export function Welcome({ note }: { note: Omit<Note, 'tone'> }): JSX.Element {
  return (
    <section class="welcome">
      <h2>{note.text}</h2>
      <p>{note.detail}</p>
      <Offers offers={note.offers} />
    </section>
  );
}
