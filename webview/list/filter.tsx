import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Found } from '../../src/panel/protocol/overview';
import type { PanelState } from '../../src/panel/protocol/state';
import { count } from '../../src/contract/wording';
import { Icon, IconButton } from '../parts/icon';
import { ask } from '../store';
import { focusFirstRow } from './keys';
import { GroupRowView, TaskRowView } from './rows';
import { MoreRows } from './sections';

const TYPING_MS = 120;
const FOUND_AT_ONCE = 100;

interface FilterProps {
  query: string;
  onInput(query: string): void;
}

export function Filter({ query, onInput }: FilterProps): JSX.Element {
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (key === 'Escape') onInput('');
    if (key === 'ArrowDown' || key === 'Enter') focusFirstRow();
  };
  return (
    <div class="filter" role="search">
      <Icon name="search" />
      <input
        type="text"
        spellcheck={false}
        aria-label="Filter"
        placeholder="Filter by prompt, answer or file"
        value={query}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {query && <IconButton icon="close" label="Clear the filter" onClick={() => onInput('')} />}
    </div>
  );
}

/** The host searches, since only it has the answers and all of history. */
export function Matches({ query, state }: { query: string; state: PanelState }): JSX.Element | null {
  const [found, setFound] = useState<Found>();
  const [limit, setLimit] = useState(FOUND_AT_ONCE);
  const ended = [...state.tasks.values()].filter((row) => row.endedAt).length;
  useEffect(() => {
    let wanted = true;
    const search = (): void =>
      void ask({ kind: 'find', query, limit }).then((reply) => wanted && setFound(reply.found));
    const timer = setTimeout(search, TYPING_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [query, limit, state.tasks.size, ended]);
  if (!found) return null;

  const { matches, total } = found;
  return (
    <section aria-label="Matches">
      <p class="aside hint" aria-live="polite">
        {total === 0 ? 'Nothing matches.' : count(total, 'result')}
      </p>
      {matches.map(({ row, excerpt }) =>
        'kind' in row ? (
          <GroupRowView key={row.id} row={state.groups.get(row.id) ?? row} excerpt={excerpt} />
        ) : (
          <TaskRowView key={row.id} row={state.tasks.get(row.id) ?? row} excerpt={excerpt} />
        ),
      )}
      {total > matches.length && (
        <MoreRows label={`Show more (${total - matches.length} left)`} onClick={() => setLimit(limit * 2)} />
      )}
    </section>
  );
}
