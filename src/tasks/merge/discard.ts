import { DeputyError } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import type { Uses } from '../parts/parts';
import { reopening, requireNotLanding } from '../state/claims';
import type { JournalEvent } from '../state/events';
import { dependants, latest } from '../state/lineage';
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
  const text = `${task.name}, which this builds on, was discarded. This cannot merge until that is restored.`;
  const warned = hasChanges(task) ? dependants(ledger, task.id) : [];
  return [
    { type: 'task-discarded', id: task.id, at: Date.now() },
    ...warned.map(({ id }): JournalEvent => ({ type: 'task-noticed', id, text })),
  ];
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

function requireRestorable({ ledger }: Uses<'ledger'>, task: TaskRecord): void {
  const redone =
    task.successor !== undefined && ledger.find(task.successor)?.lease.owner !== task.lease.owner;
  if (task.disposition !== 'discarded' && !(redone && hasChanges(task))) {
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
