import { DeputyError } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import type { Uses } from '../parts/parts';
import { reopening, requireNotLanding } from '../state/claims';
import type { JournalEvent } from '../state/events';
import { latest } from '../state/lineage';
import { hasChanges, hasEnded, holdsScope } from '../state/record';
import type { TaskRecord } from '../state/record';

type Needs = Uses<'audit' | 'chores' | 'ledger' | 'worktrees'>;

function discarding({ ledger }: Uses<'ledger'>, task: TaskRecord): JournalEvent[] {
  if (task.disposition === 'discarded') return [];
  if (task.disposition === 'merged') {
    throw new DeputyError('invalid-request', `${task.name} is merged. Undo the merge first.`);
  }
  if (task.disposition === 'superseded') {
    const successor = latest(ledger, task.id)?.name;
    throw new DeputyError(
      'invalid-request',
      `${task.name} was continued as ${successor}. Discard that instead.`,
    );
  }
  if (!hasEnded(task))
    throw new DeputyError('in-use', `${task.name} still runs in another window. Stop it there.`);
  requireNotLanding(ledger, task);
  return [{ type: 'task-discarded', id: task.id, at: Date.now() }];
}

/** Frees a finished task's scope. Its result stays pinned, so that it can be restored. */
export async function discard(parts: Needs, id: string): Promise<void> {
  const { ledger, worktrees, audit } = parts;
  if (discarding(parts, ledger.get(id)).length === 0) return;
  // A worktree that cannot be read is no obstacle, since releasing then keeps it.
  if (holdsScope(ledger.get(id)))
    await worktrees.recapture(id, { setStraysAside: true }).catch(() => undefined);
  await ledger.appendDurably(() => discarding(parts, ledger.get(id)));
  await audit.record('discard', { tasks: [id] });
  parts.chores.add(worktrees.release(id));
}

/** A Redo starts in a new worktree, and leaves the result before it behind. A follow-up carries it on. */
function wasLeftBehind({ ledger }: Uses<'ledger'>, task: TaskRecord): boolean {
  if (task.disposition === 'discarded') return true;
  const redone =
    task.successor !== undefined && ledger.find(task.successor)?.lease.owner !== task.lease.owner;
  return redone && hasChanges(task);
}

export function canRestore(parts: Uses<'ledger'>, task: TaskRecord): boolean {
  return wasLeftBehind(parts, task) && !task.expired;
}

/** Newest first. */
export function earlierResults(parts: Uses<'ledger'>, { follows }: TaskRecord): TaskRecord[] {
  const earlier = follows === undefined ? undefined : parts.ledger.find(follows);
  if (!earlier) return [];
  return [
    ...(hasChanges(earlier) && canRestore(parts, earlier) ? [earlier] : []),
    ...earlierResults(parts, earlier),
  ];
}

function requireRestorable(parts: Uses<'ledger'>, task: TaskRecord): void {
  if (!wasLeftBehind(parts, task)) {
    throw new DeputyError(
      'invalid-request',
      `${task.name} was not discarded, so there is nothing to restore.`,
    );
  }
  if (task.expired) {
    const message = `${task.name}'s result was kept for ${LIMITS.restoreDays} days, and is gone. Delegate it again.`;
    throw new DeputyError('invalid-request', message);
  }
}

export async function restore(parts: Needs, idOrName: string): Promise<TaskRecord> {
  const { ledger, worktrees, audit } = parts;
  const task = await ledger.resolve(idOrName);
  const { id } = task;
  if (task.after.length > 0) await ledger.loadHistory();
  await worktrees.quiet(task);
  await ledger.appendDurably(() => {
    requireRestorable(parts, ledger.get(id));
    return reopening(ledger, ledger.get(id));
  });
  await audit.record('restore', { tasks: [id] });
  return ledger.get(id);
}
