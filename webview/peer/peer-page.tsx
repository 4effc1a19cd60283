import type { JSX } from 'preact';
import type { PeerPage } from '../../src/panel/protocol/pages';
import type { PanelState } from '../../src/panel/protocol/state';
import { MessageBox } from '../parts/fields';
import { Frame } from '../parts/frame';
import { Markdown } from '../parts/markdown';
import { NoteView } from '../parts/note';
import { LinkButton } from '../parts/offers';
import { Questions } from '../parts/question-card';
import { Prompt } from '../task/conversation';

const KINDS = {
  result: 'Result',
  question: 'Question',
  progress: 'Progress note',
  refusal: 'Refusal',
} as const;

export function PeerPageView({ page, state }: { page: PeerPage; state: PanelState }): JSX.Element {
  const footer = (
    <footer class="foot">
      <MessageBox
        draft={`peer ${page.id}`}
        label="Message"
        placeholder="Message"
        action={(text) => ({ kind: 'messagePeer', id: page.id, text })}
      />
    </footer>
  );
  return (
    <Frame title={page.agent} follows footer={footer}>
      <p class="hint">A peer only reads, and remembers this conversation.</p>
      {page.messages.map(({ id, kind, from, text, task }) =>
        kind === 'message' ? (
          <div key={id}>
            {from !== 'user' && <p class="hint">From {from}</p>}
            <Prompt text={text} />
          </div>
        ) : (
          <section key={id}>
            <div class="section-title">
              <h2>{KINDS[kind]}</h2>
              {task && (
                <LinkButton label="Details" action={{ kind: 'show', page: { kind: 'task', id: task } }} />
              )}
            </div>
            <Markdown text={text} />
          </section>
        ),
      )}
      <Questions questions={state.questions} about={page.messages.flatMap(({ task }) => task ?? [])} />
      <NoteView note={{ tone: page.tone, text: page.state }} />
    </Frame>
  );
}
