import type { JSX } from 'preact';
import type { Action } from '../../src/panel/protocol/actions';
import type { PanelState } from '../../src/panel/protocol/state';
import { size } from '../../src/contract/wording';
import { Icon } from '../parts/icon';
import { useAction } from '../parts/offers';

function Item({
  icon,
  text,
  title,
  action,
}: {
  icon: string;
  text: string;
  title: string;
  action: Action;
}): JSX.Element {
  const [busy, run] = useAction();
  return (
    <button title={title} onClick={() => void run(action)}>
      <Icon name={busy ? 'loading codicon-modifier-spin' : icon} />
      {text}
    </button>
  );
}

export function StatusStrip({ state, running }: { state: PanelState; running: boolean }): JSX.Element {
  const { setup, budget, diskBytes } = state;
  const sandbox = setup?.sandbox;
  return (
    <footer class="strip">
      {sandbox && (
        <Item
          icon={sandbox.active ? 'shield' : 'warning tone-warning'}
          text={sandbox.active ? 'Sandbox on' : 'No sandbox'}
          title={
            sandbox.active
              ? 'Commands and checks write only to their own worktree, and have no network unless you grant it.'
              : `Commands run with all your rights, and checks start only on a click. ${sandbox.reason ?? ''}`
          }
          action={{ kind: 'windowCommand', command: 'sandboxSettings' }}
        />
      )}
      {budget && (
        <Item
          icon="pulse"
          text={budget.spent}
          title="What this window has spent on models. Click to set a budget."
          action={{ kind: 'windowCommand', command: 'budgetSettings' }}
        />
      )}
      {diskBytes ? (
        <Item
          icon="database"
          text={size(diskBytes)}
          title="Disk used by worktrees. Click to clean up those that nobody is using."
          action={{ kind: 'cleanUp' }}
        />
      ) : null}
      {running && (
        <Item
          icon="debug-stop"
          text="Stop All"
          title="Stop every task"
          action={{ kind: 'windowCommand', command: 'stopAll' }}
        />
      )}
    </footer>
  );
}
