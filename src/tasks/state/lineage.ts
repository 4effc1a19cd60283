import type { Ledger } from './ledger';
import { holdsScope } from './record';
import type { TaskRecord } from './record';

/** The handle that carries a task's work now. */
export function latest(ledger: Ledger, id: string): TaskRecord | undefined {
  let task = ledger.find(id);
  while (task?.successor && ledger.find(task.successor)) task = ledger.find(task.successor);
  return task;
}

/** The given tasks and all that they come after, predecessors first. */
export function withPredecessors(ledger: Ledger, ids: string[]): TaskRecord[] {
  const seen = new Set<string>();
  const ordered: TaskRecord[] = [];
  const visit = (id: string): void => {
    const task = latest(ledger, id);
    if (!task || seen.has(task.id)) return;
    seen.add(task.id);
    task.after.forEach(visit);
    ordered.push(task);
  };
  ids.forEach(visit);
  return ordered;
}

/** Open tasks that build on this one, directly or not. */
export function dependants(ledger: Ledger, id: string): TaskRecord[] {
  return ledger
    .unsettled()
    .filter(
      (task) => task.after.length > 0 && withPredecessors(ledger, task.after).some((each) => each.id === id),
    );
}

/** The holders that a reopened task still waits for. */
export function waitingBehind(ledger: Ledger, task: TaskRecord): TaskRecord[] {
  return task.behind
    .flatMap((id) => latest(ledger, id) ?? [])
    .filter((holder) => holdsScope(holder) && !holder.behind.includes(task.id));
}
