import type { Context } from '../parts/parts';
import type { JournalEvent } from '../state/events';
import { finish } from '../run/finish';
import { hasEnded, noActivity, noUsage } from '../state/record';
import type { TaskRecord } from '../state/record';
import { INTERRUPTED } from '../run/task-run';

async function windUp(context: Context, task: TaskRecord, closing: AbortSignal): Promise<void> {
  const edited = task.scope.length > 0 && task.base !== undefined;
  const capture = edited ? () => context.worktrees.salvage(task) : undefined;
  await finish(context, task.id, {
    ending: INTERRUPTED,
    usage: noUsage(),
    activity: noActivity(),
    capture,
    closing,
  });
}

/** Ends the tasks of windows that have died, keeping their edits. Returns whether there were any. */
export async function recoverTasks(context: Context, closing: AbortSignal): Promise<boolean> {
  const { ledger, presence } = context;
  const unfinished = (): TaskRecord[] => ledger.unsettled().filter((task) => !hasEnded(task));
  const dead = new Set<string>();
  for (const window of new Set(unfinished().map((task) => task.window))) {
    if (!(await presence.isAlive(window))) dead.add(window);
  }
  if (dead.size === 0) return false;

  await presence.announce();
  let adopted: TaskRecord[] = [];
  ledger.note(() => {
    adopted = unfinished().filter((task) => dead.has(task.window));
    return adopted.map(({ id }): JournalEvent => ({ type: 'task-adopted', id, window: presence.window }));
  });
  await Promise.all(adopted.map((task) => windUp(context, task, closing)));
  return true;
}
