import { LIMITS } from '../../contract/limits';
import { pinnedAt, unpin } from '../../git/core/refs';
import type { Repository } from '../../git/core/repository';
import { removeOldCheckpoints } from '../../store/checkpoint';
import type { Uses } from '../parts/parts';
import type { JournalEvent } from '../state/events';
import { journalFile } from '../state/ledger';
import { endingOf, isSettled } from '../state/record';
import type { TaskRecord } from '../state/record';
import type { State } from '../state/state';

const DAY_MS = 86_400_000;

interface Pin {
  name: string;
  kind: string;
  id: string;
  /** The date of its commit, which outlasts the ref's own when `git gc` packs it. */
  madeAt: number;
}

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

/** Other kinds of pin are a later Deputy's, and are left to it. */
async function datedPins(repository: Repository): Promise<Pin[]> {
  const format = '--format=%(refname:lstrip=2) %(creatordate:unix)';
  const { stdout } = await repository.git([
    'for-each-ref',
    format,
    'refs/deputy/tasks',
    'refs/deputy/merges',
  ]);
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [name = '', seconds] = line.split(' ');
      const [kind = '', id = ''] = name.split('/');
      return { name, kind, id, madeAt: Number(seconds) * 1000 };
    });
}

/** Snapshots hold untracked files, so what can no longer be restored or undone is let go. */
export async function expire(parts: Uses<'ledger' | 'repository'>, now: number = Date.now()): Promise<void> {
  const { ledger, repository } = parts;
  const before = now - LIMITS.restoreDays * DAY_MS;
  await removeOldCheckpoints(journalFile(repository.stateDir), before);
  const pins = await datedPins(repository);
  if (pins.length === 0) return;
  const whole = await ledger.replay();

  const doomed = new Set(pins.map(({ kind, id }) => `${kind}/${id}`));
  for (const { name, kind, id, madeAt } of pins) {
    const needed =
      isNeeded(whole, kind, id, before) ?? Math.max(madeAt, await pinnedAt(repository, name)) >= before;
    if (needed) doomed.delete(`${kind}/${id}`);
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
