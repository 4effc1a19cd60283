import { messageOf } from '../../contract/errors';
import type { PlanGroup } from '../../contract/group';
import { count } from '../../contract/wording';
import { planProgress } from '../../planning/progress';
import type { PlanProgress, StepProgress } from '../../planning/progress';
import { planRequests } from '../../planning/requests';
import { typedScope } from '../../scope/typed';
import type { Engine } from '../../tasks/engine';
import { endingOf } from '../../tasks/state/record';
import { offer, primary } from '../offers';
import type { Note, Tone } from '../protocol/overview';
import type { PlanPage, PlanStep } from '../protocol/pages';
import { planState, taskRow } from '../rows';
import { ENDINGS } from '../situation/ending';
import { changedFilesOf } from './task-page';

function standingOf(engine: Engine, { status, task, detail }: StepProgress): { tone: Tone; state: string } {
  if (status === 'done') return { tone: 'good', state: 'Done by you' };
  if (status === 'yours') return { tone: 'asking', state: detail ?? 'Your turn' };
  if (status === 'blocked' || status === 'refused') return { tone: 'warning', state: detail ?? 'Blocked' };
  if (!task) return { tone: 'idle', state: detail ?? 'Not started' };
  const ending = endingOf(task);
  return ending && task.disposition === 'open' ? ENDINGS[ending.status] : taskRow(engine, task);
}

function stepOf(engine: Engine, progress: StepProgress): PlanStep {
  const { step, status, task, detail } = progress;
  const { tone, state } = standingOf(engine, progress);
  const ending = task && endingOf(task);
  const unfinished = ending !== undefined && status !== 'completed' && status !== 'done';
  return {
    ...step,
    tone,
    state,
    agent: step.agent ?? '',
    scope: typedScope(step.scope),
    verify: step.verify ?? '',
    yours: status === 'yours' || unfinished || status === 'refused',
    task: task && { id: task.id, name: task.name },
    outcome: task || status === 'done' ? detail : undefined,
    times: task && { from: task.createdAt, startedAt: task.startedAt, endedAt: ending?.endedAt },
  };
}

async function statusOf(engine: Engine, plan: PlanGroup, progress: PlanProgress): Promise<Note> {
  const { tone, state: text } = planState(progress);
  const group = plan.id;
  if (progress.state === 'draft') {
    const detail = await engine.estimates
      .mostRequests(planRequests(plan))
      .then((most) => `Nothing has started. It takes at most ${count(most, 'model request')}.`, messageOf);
    const offers = [
      primary('Approve and Run', { kind: 'approvePlan', group }),
      offer('Dismiss', { kind: 'dismissPlan', group }),
    ];
    return { tone, text, detail, offers };
  }
  if (progress.state === 'finished' || progress.state === 'dismissed') return { tone, text };
  const retry = progress.steps.some(({ status }) => status === 'refused')
    ? [primary('Retry', { kind: 'approvePlan', group })]
    : [];
  return { tone, text, offers: [...retry, offer('Stop the Plan', { kind: 'dismissPlan', group })] };
}

/** Its results are offered for merging once no step is at work. */
export function resultsOf(engine: Engine, plan: PlanGroup): string[] {
  const { state, results } = planProgress(engine, plan);
  return state === 'running' ? [] : results;
}

export async function planPage(engine: Engine, plan: PlanGroup): Promise<PlanPage> {
  const progress = planProgress(engine, plan);
  const { id, title, objective, notices } = plan;
  return {
    kind: 'plan',
    id,
    title,
    objective,
    notices,
    draft: plan.state === 'draft',
    status: await statusOf(engine, plan, progress),
    steps: progress.steps.map((step) => stepOf(engine, step)),
    files: progress.results.flatMap((result) => engine.tasks.find(result) ?? []).flatMap(changedFilesOf),
  };
}
