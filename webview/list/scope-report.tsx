import type { JSX } from 'preact';
import type { Link, Preview } from '../../src/panel/protocol/overview';
import { count, listed } from '../../src/contract/wording';
import { NoteView } from '../parts/note';

interface ScopeReportProps {
  preview: Preview;
  editing: boolean;
  after: Link[];
  onAfter(after: Link[]): void;
  onNarrow(scope: string): void;
  onPropose(): void;
}

const names = (tasks: Link[]): string => listed(tasks.map((task) => task.name));

export function ScopeReport({
  preview,
  editing,
  after,
  onAfter,
  onNarrow,
  onPropose,
}: ScopeReportProps): JSX.Element {
  const { problem, files, collisions, narrowed, why } = preview;
  const matches =
    files === 0 ? 'Matches no file yet; it may create some.' : `Matches ${count(files, 'file')}.`;
  return (
    <>
      {problem ? (
        <NoteView note={{ tone: 'bad', text: problem }} />
      ) : (
        <p class="hint">
          {editing && preview.scope && matches} {why}
        </p>
      )}
      {preview.scope === '**' && (
        <p class="hint">
          No other task could edit meanwhile.{' '}
          <button class="link" onClick={onPropose}>
            Let the agent propose a scope
          </button>
        </p>
      )}
      {collisions.map(({ id, name, example }) => (
        <NoteView
          key={id}
          note={{ tone: 'warning', text: `Collides with ${name}: both could change ${example}` }}
        />
      ))}
      {collisions.length > 0 && (
        <p class="links">
          <button class="link" onClick={() => onAfter([...after, ...collisions])}>
            Run after {names(collisions)}
          </button>
          {narrowed && (
            <button class="link" title={narrowed} onClick={() => onNarrow(narrowed)}>
              Narrow the scope
            </button>
          )}
        </p>
      )}
      {after.length > 0 && (
        <p class="hint">
          Starts from the result of {names(after)}.{' '}
          <button class="link" onClick={() => onAfter([])}>
            Do not wait
          </button>
        </p>
      )}
    </>
  );
}
