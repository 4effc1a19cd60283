import type { JSX } from 'preact';
import { inWindow } from '../../src/panel/offers';
import type { Note } from '../../src/panel/protocol/overview';
import { NoteView } from '../parts/note';
import { LinkButton } from '../parts/offers';

export function FirstSteps({ steps }: { steps: Note[] }): JSX.Element {
  return (
    <section class="welcome first-steps" aria-label="First steps">
      <h2>No tasks yet</h2>
      <p>
        Agents work in parallel, each on its own copy of your files. Nothing reaches yours until you merge it.
      </p>
      <ol>
        {steps.map((step) => (
          <li key={step.text}>
            <NoteView note={step} />
          </li>
        ))}
      </ol>
      <p class="links">
        <LinkButton label="Open the Walkthrough" action={inWindow('getStarted')} />
        <LinkButton label="Check Setup" action={inWindow('checkSetup')} />
      </p>
    </section>
  );
}
