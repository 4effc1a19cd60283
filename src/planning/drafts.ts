import { isDeepStrictEqual } from 'node:util';
import { DeputyError } from '../contract/errors';
import type { PlanGroup } from '../contract/group';
import type { Step } from '../contract/task';
import type { Engine } from '../tasks/engine';
import { requireRunnable, validatePlan } from './gate';
import { withNumbers } from './numbers';
import { changePlan, planOf, requireState } from './stored-plan';

function whatRuns({ id, route, scope, after, agent }: Step): unknown[] {
  return [id, route, scope, after, agent];
}

/** A correction stays on its step until the user changes what it was about. */
function withEarlierCorrections(steps: Step[], earlier: Step[]): Step[] {
  return steps.map((step) => {
    const same = earlier.find((each) => isDeepStrictEqual(whatRuns(each), whatRuns(step)));
    return { ...step, corrections: [...new Set([...(same?.corrections ?? []), ...step.corrections])] };
  });
}

/** The user's edits pass through the same gate. A refused edit leaves the draft as it was. */
export async function revisePlan(
  engine: Engine,
  id: string,
  steps: Step[],
  more: Pick<PlanGroup, 'removed'> = {},
): Promise<PlanGroup> {
  const shown = planOf(engine, id).steps;
  const added = steps.filter((step) => !shown.some((each) => each.id === step.id));
  const gated = await validatePlan(engine, steps);
  const problems = gated.problems.map((problem) => withNumbers([...shown, ...added], problem));
  const runnable = requireRunnable({ ...gated, problems });
  return changePlan(engine, id, (plan) => {
    requireState(plan, 'draft');
    return { ...plan, ...more, steps: withEarlierCorrections(runnable, plan.steps) };
  });
}

/** What came after the step now comes after its predecessors. */
export async function removeStep(engine: Engine, id: string, stepId: string): Promise<PlanGroup> {
  const plan = planOf(engine, id);
  const { steps, removed = [] } = plan;
  const at = steps.findIndex((each) => each.id === stepId);
  const step = steps[at];
  if (!step) return plan;
  const followers = steps.filter(({ after }) => after.includes(stepId)).map((each) => each.id);
  const rest = steps.toSpliced(at, 1).map((each) => ({
    ...each,
    after: each.after.flatMap((earlier) => (earlier === stepId ? step.after : earlier)),
  }));
  return revisePlan(engine, id, rest, { removed: [...removed, { step, at, followers }] });
}

/** Puts back the step that was removed last, and keeps the edits made since. */
export async function restoreStep(engine: Engine, id: string): Promise<PlanGroup> {
  const { steps, removed = [] } = planOf(engine, id);
  const last = removed.at(-1);
  if (!last) throw new DeputyError('invalid-request', 'No step has been removed from this plan.');
  const { step, at, followers } = last;
  const following = steps.map((each) => {
    if (!followers.includes(each.id)) return each;
    return { ...each, after: [...each.after.filter((earlier) => !step.after.includes(earlier)), step.id] };
  });
  return revisePlan(engine, id, following.toSpliced(at, 0, step), { removed: removed.slice(0, -1) });
}
