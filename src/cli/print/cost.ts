import { money, spendingOf } from '../../contract/usage';
import { count } from '../../contract/wording';
import type { Engine } from '../../tasks/engine';
import { usageOf } from '../../tasks/state/record';
import type { TaskRecord } from '../../tasks/state/record';

/** Money where the price is known, and otherwise tokens. */
export function costOf(engine: Engine, task: TaskRecord): string {
  const usage = engine.tasks.live(task.id)?.usage ?? usageOf(task);
  if (!usage.requests) return '';
  const { cost, inputTokens, outputTokens, estimated } = spendingOf(usage);
  const amount = cost ? money(cost) : count(inputTokens + outputTokens, 'token');
  return estimated ? `${amount} (estimated)` : amount;
}
