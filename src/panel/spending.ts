import { money, spendingOf, totalOf } from '../contract/usage';
import type { Spending, Usage } from '../contract/usage';
import { count } from '../contract/wording';
import type { Engine } from '../tasks/engine';
import { endingOf, usageOf } from '../tasks/state/record';
import type { TaskRecord } from '../tasks/state/record';
import { inWindow, offer, primary } from './offers';
import type { Budget, Note } from './protocol/overview';

export function usageNow(engine: Engine, task: TaskRecord): Usage {
  return endingOf(task)?.usage ?? engine.tasks.live(task.id)?.usage ?? usageOf(task);
}

/** What the tasks of a plan or a review have used, follow-ups included. */
export function groupSpending(engine: Engine, group: string): Spending {
  const tasks = engine.tasks.list().filter((task) => task.group === group);
  return totalOf(tasks.map((task) => spendingOf(usageNow(engine, task))));
}

export function budgetOf({ traffic, settings }: Engine): Budget {
  const { requestBudget, costBudget } = settings();
  const limited = (spent: string, limit: string | false): string =>
    limit ? `${spent} (budget ${limit})` : spent;
  const spent = [limited(count(traffic.requests, 'request'), requestBudget > 0 && `${requestBudget}`)];
  if (traffic.cost > 0 || costBudget > 0)
    spent.push(limited(money(traffic.cost), costBudget > 0 && money(costBudget)));

  const byCost = traffic.spentBudget === 'cost';
  const pause: Note = {
    tone: 'asking',
    text: `Work is paused: the budget of ${byCost ? money(costBudget) : count(requestBudget, 'request')} is spent.`,
    offers: [
      primary(`Allow ${byCost ? money(costBudget) : requestBudget} More`, { kind: 'continueSpending' }),
      offer('Stop All', inWindow('stopAll')),
    ],
  };
  return { spent: spent.join(', '), pause: traffic.paused ? pause : undefined };
}
