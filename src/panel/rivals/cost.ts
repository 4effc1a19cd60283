import type { TaskRequest } from '../../contract/task';
import { money } from '../../contract/usage';
import { count } from '../../contract/wording';
import { chooseModel } from '../../models/choose-model';
import { keyOf } from '../../models/model';
import type { Model } from '../../models/model';
import { runnerIn } from '../../models/runners';
import type { Engine } from '../../tasks/engine';
import { withRunnerAsModel } from '../../tasks/start/admission';
import { assign } from '../../tasks/start/assign';
import { modelWishes } from '../../tasks/start/inheritance';
import { statusOf, usageOf } from '../../tasks/state/record';
import type { Note } from '../protocol/overview';

const TASKS_COMPARED = 20;

interface Forecast {
  line: string;
  /** Absent for a runner, whose requests Deputy does not make. */
  requests?: number;
  usual?: number;
}

/** The median of the latest editing tasks on this model. */
function usualCost(engine: Engine, model: Model): number | undefined {
  const costs = engine.tasks
    .list()
    .filter((task) => task.model === keyOf(model) && task.scope.length > 0 && statusOf(task) === 'completed')
    .flatMap((task) => usageOf(task).cost ?? [])
    .slice(-TASKS_COMPARED)
    .sort((a, b) => a - b);
  return costs[Math.floor(costs.length / 2)];
}

function priceOf({ price, billedByRequest }: Model): string {
  if (billedByRequest !== undefined)
    return billedByRequest === 0 ? 'free' : `each counts ${billedByRequest}× against your allowance`;
  if (!price) return 'price unknown';
  return `${money(price.input)} in and ${money(price.output)} out for a million tokens`;
}

async function forecast(engine: Engine, asked: TaskRequest): Promise<Forecast> {
  const request = withRunnerAsModel(asked);
  const { agent } = assign(await engine.catalog.current(), request, true);
  const wishes = modelWishes(request, agent, undefined, engine.settings().model);
  const { model } = await chooseModel(engine.models, wishes);
  const usual = usualCost(engine, model);
  const lately = usual === undefined ? undefined : `usually ${money(usual)}`;
  if (runnerIn(keyOf(model)))
    return { usual, line: `${model.name}: ${lately ?? 'billed by its own provider'}` };
  const requests = await engine.estimates.mostRequests([request]);
  return {
    usual,
    requests,
    line: `${model.name}: up to ${count(requests, 'request')}, ${lately ?? priceOf(model)}`,
  };
}

/** What some attempts may cost. It starts nothing and asks no model. */
export async function costOfAttempts(engine: Engine, requests: TaskRequest[]): Promise<Note> {
  const all = await Promise.all(requests.map((request) => forecast(engine, request)));
  const total = (part: 'requests' | 'usual'): number | undefined =>
    all.every((each) => each[part] !== undefined)
      ? all.reduce((sum, each) => sum + (each[part] ?? 0), 0)
      : undefined;
  const [most, usual] = [total('requests'), total('usual')];
  const figures = [
    usual !== undefined && `about ${money(usual)}, going by your earlier tasks`,
    most !== undefined && `up to ${count(most, 'request')}`,
  ].filter(Boolean);
  return {
    tone: 'idle',
    text: `${all.length} attempts: ${figures.join(', and ') || 'each costs as much as a task'}.`,
    items: all.map(({ line }) => line),
  };
}
