import { LIMITS } from '../../contract/limits';
import { listPins, pinnedAt, unpin } from '../../git/core/refs';
import type { Uses } from '../parts/parts';
import type { JournalEvent } from '../state/events';
import { endingOf, isSettled } from '../state/record';
import type { TaskRecord } from '../state/record';
import type { State } from '../state/state';

const DAY_MS = 86_400_000;

function hasExpired(task: TaskRecord, before: number): boolean {
  return isSettled(task) && (task.disposedAt ?? endingOf(task)?.endedAt ?? Infinity) < before;
}

/** Whether the journal still needs the pins under `kind/id`, if it knows of them. */
function isNeeded(state: State, kind: string, id: string, before: number): boolean | undefined {
  const landings = [...state.merges.filter((merge) => merge.at >= before), ...state.landings.values()];
  if (kind === 'merges') return landings.some((merge) => merge.id === id) || undefined;
  const task = state.tasks.get(id);
  // A follow-up's worktree, and what was set aside from it, go by the first handle's id.
  const heir = task?.successor && isNeeded(state, kind, task.successor, before);
  return task && (heir === true || !hasExpired(task, before));
}

/** Snapshots hold untracked files, so what can no longer be restored or undone is let go. */
export async function expire(parts: Uses<'ledger' | 'repository'>, now: number = Date.now()): Promise<void> {
  const { ledger, repository } = parts;
  const before = now - LIMITS.restoreDays * DAY_MS;
  const pins = await listPins(repository);
  if (pins.length === 0) return;
  const whole = await ledger.replay();

  const owners = new Map<string, string>(pins.map((name) => [name.split('/').slice(0, 2).join('/'), name]));
  const doomed = new Set<string>();
  for (const [owner, name] of owners) {
    const [kind = '', id = ''] = owner.split('/');
    const needed = isNeeded(whole, kind, id, before) ?? (await pinnedAt(repository, name)) >= before;
    if (!needed) doomed.add(owner);
  }
  await ledger.appendDurably(() => {
    for (const task of ledger.unsettled()) doomed.delete(`tasks/${task.id}`);
    const ids = [...doomed].flatMap((owner) => /^tasks\/(.+)/.exec(owner)?.[1] ?? []);
    return [
      { type: 'history-expired', at: now, before },
      ...ids.map((id): JournalEvent => ({ type: 'task-expired', id })),
    ];
  });
  await unpin(repository, [...doomed]);
}

export function isExpiryDue({ ledger }: Uses<'ledger'>): boolean {
  return ledger.state.tasks.size > 0 && Date.now() - ledger.state.expiredAt > DAY_MS;
}
