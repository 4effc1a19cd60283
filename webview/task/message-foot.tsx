import type { JSX } from 'preact';
import type { Action } from '../../src/panel/protocol/actions';
import type { TaskPage } from '../../src/panel/protocol/pages';
import { useRemembered } from '../memory';
import { MessageBox, Select, TextField } from '../parts/fields';

type Access = 'auto' | 'read' | 'edit' | 'propose';

const OPTIONS: { value: Access; text: string }[] = [
  { value: 'auto', text: 'Ask me before any edit' },
  { value: 'read', text: 'Stay read-only' },
  { value: 'edit', text: 'May edit' },
  { value: 'propose', text: 'Let the agent propose a scope' },
];
const OFFER = { value: 'auto', text: 'For a change, may edit' } as const;

/** A message to a task that runs, or a follow-up to one that has ended. Unsent text passes from one to the other. */
export function MessageFoot({ page }: { page: TaskPage }): JSX.Element {
  const { id, endedAt } = page.row;
  const [{ access, scope }, choose] = useRemembered(`access ${id}`, {
    access: 'auto' as Access,
    scope: page.offeredScope,
  });
  const editing = access === 'edit';
  const offering = access === 'auto' && page.offeredScope !== '';
  const proposeScope = access === 'auto' ? undefined : access === 'propose';
  const action = (prompt: string): Action =>
    endedAt
      ? {
          kind: 'followUp',
          id,
          prompt,
          proposeScope,
          scope: editing ? scope : '',
          scopeIfChange: offering ? scope : '',
        }
      : { kind: 'send', id, prompt };
  const unscoped = editing && !scope.trim() ? 'Say which files it may edit.' : undefined;
  return (
    <footer class="foot stack">
      <MessageBox
        draft={`follow-up ${id}`}
        label={endedAt ? 'Follow-up' : 'Message'}
        placeholder={endedAt ? 'Follow up' : 'Tell it something'}
        disabled={page.noFollowUp ?? unscoped}
        action={action}
      />
      {page.mayGainScope && !page.noFollowUp && (
        <div class={editing || offering ? 'field-row access' : 'field-row'}>
          <Select
            label="Access"
            value={access}
            options={page.offeredScope ? [OFFER, ...OPTIONS.slice(1)] : OPTIONS}
            onChange={(next) => choose({ access: next, scope })}
          />
          {(editing || offering) && (
            <TextField
              label="Edit scope"
              placeholder="src/auth, docs/*.md"
              value={scope}
              onInput={(typed) => choose({ access, scope: typed })}
            />
          )}
        </div>
      )}
    </footer>
  );
}
