import { messageOf } from '../../contract/errors';
import type { PlanGroup } from '../../contract/group';
import { count } from '../../contract/wording';
import { withNumbers } from '../../planning/numbers';
import { planProgress, wouldStrandEdits } from '../../planning/progress';
import type { PlanProgress, StepProgress } from '../../planning/progress';
import { planRequests } from '../../planning/requests';
import { typedScope } from '../../scope/typed';
import type { Engine } from '../../tasks/engine';
import { endingOf, hasEnded } from '../../tasks/state/record';
import { offer, primary, restoring, showing } from '../offers';
import type { Offer } from '../protocol/actions';
import type { Note, Tone } from '../protocol/overview';
import type { PlanPage, PlanStep } from '../protocol/pages';
import { planState, taskRow } from '../rows';
import { ENDINGS } from '../situation/ending';
import { waysOn } from '../situation/ways-on';
import { changedFilesOf } from './task-page';

function standingOf(engine: Engine, { status, task, detail }: StepProgress): { tone: Tone; state: string } {
  if (status === 'done') return { tone: 'good', state: 'Done by you' };
  if (status === 'yours') return { tone: 'asking', state: detail ?? 'Your turn' };
  if (status === 'blocked' || status === 'refused') return { tone: 'warning', state: detail ?? 'Blocked' };
  if (!task) return { tone: 'idle', state: detail ?? 'Not started' };
  const ending = status === 'completed' ? status : endingOf(task)?.status;
  return ending && task.disposition === 'open' ? ENDINGS[ending] : taskRow(engine, task);
}

/** A step waits for the user when it is theirs to do, or when no child will finish it unasked. */
function isYours({ status, task }: StepProgress): boolean {
  if (status === 'completed' || status === 'done') return false;
  return task ? hasEnded(task) : ['yours', 'refused', 'interrupted'].includes(status);
}

function offersFor(engine: Engine, group: string, { step, task }: StepProgress): Offer[] {
  const where = { group, step: step.id };
  const done = offer('Mark as Done', { kind: 'completeStep', ...where, answer: '' }, { primary: !task });
  const hint = 'It is typed for you, and runs when you press Enter.';
  if (step.route === 'clarify') return [];
  if (step.route === 'terminal')
    return [offer('Put in Terminal', { kind: 'offerCommand', ...where }, { hint }), done];
  const ending = task && endingOf(task);
  if (!ending) return [done];
  const ways = task.disposition === 'open' ? waysOn(engine, task, ending) : [restoring('Restore', task)];
  return [...ways, wouldStrandEdits(task) ? offer('Show Its Edits', showing('task', task.id)) : done];
}

function stepOf(engine: Engine, plan: PlanGroup, progress: StepProgress): PlanStep {
  const { step, status, task, detail } = progress;
  const { tone, state } = standingOf(engine, progress);
  const yours = plan.state === 'approved' && isYours(progress);
  return {
    ...step,
    tone,
    state,
    agent: step.agent ?? '',
    scope: typedScope(step.scope),
    verify: step.verify ?? '',
    corrections: step.corrections.map((each) => withNumbers(plan.steps, each)),
    yours,
    offers: yours ? offersFor(engine, plan.id, progress) : [],
    task: task && { id: task.id, name: task.name },
    outcome: task || status === 'done' ? detail : undefined,
    times: task && { from: task.createdAt, startedAt: task.startedAt, endedAt: endingOf(task)?.endedAt },
  };
}

function removedOf({ id, state, removed }: PlanGroup): Note | undefined {
  const last = state === 'draft' ? removed?.at(-1) : undefined;
  const offers = [offer('Undo', { kind: 'restoreStep', group: id })];
  return last && { tone: 'muted', text: `Removed: ${last.step.description}`, offers };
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
  // How its results stand is for the merge step to say, which has read the user's files.
  if (progress.state === 'finished') {
    const { length } = progress.steps;
    return { tone: 'good', text: `${length} of ${count(length, 'step')} done` };
  }
  if (progress.state === 'dismissed')
    return { tone, text, offers: [offer('Reopen the Plan', { kind: 'reopenPlan', group })] };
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
    notices: notices.map((notice) => withNumbers(plan.steps, notice)),
    removed: removedOf(plan),
    draft: plan.state === 'draft',
    status: await statusOf(engine, plan, progress),
    steps: progress.steps.map((step) => stepOf(engine, plan, step)),
    files: progress.results.flatMap((result) => engine.tasks.find(result) ?? []).flatMap(changedFilesOf),
  };
}
