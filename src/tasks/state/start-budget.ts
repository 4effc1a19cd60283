import { DeputyError } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import type { Ledger } from './ledger';
import { hasEnded } from './record';
import type { StartBudget } from './record';

export function requireStart(ledger: Ledger, budget: StartBudget, limit: number, promised = 0): void {
  const counted = budget.counts === 'starts' ? [...ledger.state.tasks.values()] : ledger.unsettled();
  const used = counted.filter(
    (task) => task.budget?.key === budget.key && (budget.counts === 'starts' || !hasEnded(task)),
  ).length;
  if (used + promised < limit) return;
  const spent = budget.counts === 'starts' ? 'have been started in this turn' : 'are unfinished';
  throw new DeputyError(
    'limit-exceeded',
    `${limit} children ${spent}, which is the limit (deputy.limits.startsPerTurn). Do the work yourself.`,
  );
}

export function requireDepth(depth: number, limit: number): void {
  if (depth <= limit) return;
  throw new DeputyError(
    'limit-exceeded',
    `Delegation may go ${limit} deep (deputy.limits.depth), and this would go further. Do the work yourself.`,
  );
}

export function requireRoom(ledger: Ledger, wanted = 1): void {
  const unfinished = ledger.unsettled().filter((task) => !hasEnded(task));
  if (unfinished.length + wanted <= LIMITS.unfinishedTasks) return;
  throw new DeputyError(
    'limit-exceeded',
    `${LIMITS.unfinishedTasks} tasks are unfinished, which is the limit. Wait for some, or stop them.`,
  );
}
