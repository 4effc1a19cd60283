import type { Uses } from '../parts/parts';
import { finish } from '../run/finish';
import { INTERRUPTED } from '../run/task-run';
import type { JournalEvent } from '../state/events';
import { hasEnded, noActivity, usageOf } from '../state/record';
import type { TaskRecord } from '../state/record';

type Needs = Uses<'audit' | 'chores' | 'ledger' | 'presence' | 'warn' | 'worktrees'>;

async function windUp(parts: Needs, task: TaskRecord, closing: AbortSignal): Promise<void> {
  const edited = task.scope.length > 0 && task.base !== undefined;
  const capture = edited ? () => parts.worktrees.salvage(task) : undefined;
  await finish(parts, task.id, {
    ending: INTERRUPTED,
    usage: usageOf(task),
    activity: noActivity(),
    capture,
    closing,
  });
}

/** Ends the tasks of windows that have died, keeping their edits. Returns whether there were any. */
export async function recoverTasks(parts: Needs, closing: AbortSignal): Promise<boolean> {
  const { ledger, presence } = parts;
  const unfinished = (): TaskRecord[] => ledger.unsettled().filter((task) => !hasEnded(task));
  const dead = new Set<string>();
  for (const window of new Set(unfinished().map((task) => task.window))) {
    if (!(await presence.isAlive(window))) dead.add(window);
  }
  if (dead.size === 0) return false;

  await presence.announce();
  let adopted: TaskRecord[] = [];
  ledger.append(() => {
    adopted = unfinished().filter((task) => dead.has(task.window));
    return adopted.map(({ id }): JournalEvent => ({ type: 'task-adopted', id, window: presence.window }));
  });
  await Promise.all(adopted.map((task) => windUp(parts, task, closing)));
  return true;
}
