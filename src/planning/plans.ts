import { randomUUID } from 'node:crypto';
import { DeputyError, parseRequest } from '../contract/errors';
import type { PlanGroup } from '../contract/group';
import { promptSchema } from '../contract/task';
import type { Step } from '../contract/task';
import { label } from '../contract/wording';
import type { Engine } from '../tasks/engine';
import { describeCollision } from '../tasks/state/claims';
import { hasEnded } from '../tasks/state/record';
import { revisePlan } from './drafts';
import { validatePlan } from './gate';
import { stepsNamed } from './numbers';
import { makePlan } from './planner';
import type { PlanOptions } from './planner';
import { planProgress, wouldStrandEdits } from './progress';
import { changePlan, planOf, requireState } from './stored-plan';
import { advancePlan } from './supervise';

/** Makes a plan and stores it for the user to edit and approve. Starts nothing. */
export async function draftPlan(
  engine: Engine,
  objective: string,
  options: PlanOptions = {},
): Promise<PlanGroup> {
  const { steps, notices } = await makePlan(engine, objective, options);
  options.signal?.throwIfAborted();
  const plan: PlanGroup = {
    kind: 'plan',
    id: `plan-${randomUUID()}`,
    title: label(objective),
    createdAt: Date.now(),
    objective,
    state: 'draft',
    steps,
    tasks: {},
    done: {},
    notices,
  };
  await engine.groups.save(plan);
  return plan;
}

async function requireFreeScopes(engine: Engine, steps: Step[]): Promise<void> {
  for (const step of steps.filter((each) => each.route === 'delegate' && each.scope.length > 0)) {
    const { collisions } = await engine.estimates.previewScope(step.scope);
    if (!collisions[0]) continue;
    throw new DeputyError(
      'scope-overlap',
      `The scope of ${stepsNamed(steps, [step.id])} is taken: ${describeCollision(collisions[0], engine.repository.prefix)}. Narrow the scope, or merge or discard the holder first.`,
      { tasks: collisions.map(({ holder }) => holder.id) },
    );
  }
}

/** Starts the steps that wait for nothing. On a plan already approved, tries refused steps again. */
export async function approvePlan(engine: Engine, id: string): Promise<PlanGroup> {
  const shown = planOf(engine, id);
  if (shown.state !== 'approved') {
    requireState(shown, 'draft');
    // The policy or the agents may have changed since the user read the plan.
    const { steps } = await validatePlan(engine, shown.steps);
    if (steps.some((step) => step.corrections.length > 0)) {
      await revisePlan(engine, id, shown.steps);
      throw new DeputyError(
        'stale',
        'The settings or the agents have changed, and the plan was corrected. Look at it, and approve it again.',
      );
    }
    await requireFreeScopes(engine, steps);
    await changePlan(engine, id, (plan) => {
      if (plan.state !== 'approved') requireState(plan, 'draft');
      return { ...plan, steps: shown.steps, state: 'approved' };
    });
  }
  await advancePlan(engine, id, { retry: true });
  return planOf(engine, id);
}

/** Stops what is running and starts no more. Results are kept, to be merged or discarded. */
export async function dismissPlan(engine: Engine, id: string): Promise<PlanGroup> {
  const plan = await changePlan(engine, id, (each) => ({ ...each, state: 'dismissed' }));
  const running = planProgress(engine, plan).steps.flatMap(({ task }) =>
    task && !hasEnded(task) ? [task] : [],
  );
  await Promise.all(running.map((task) => engine.runs.cancel(task.id)));
  return plan;
}

/** Undoes `dismissPlan`. A plan of which nothing had begun is a draft again. Stopped steps wait to be resumed. */
export async function reopenPlan(engine: Engine, id: string): Promise<PlanGroup> {
  await changePlan(engine, id, (plan) => {
    if (plan.state !== 'dismissed') return plan;
    const begun = Object.keys({ ...plan.tasks, ...plan.done }).length > 0;
    return { ...plan, state: begun ? 'approved' : 'draft' };
  });
  await advancePlan(engine, id);
  return planOf(engine, id);
}

/**
 * The user has done a step, answered its question, or taken over one whose child did not finish.
 * The answer goes to the steps that come after it.
 */
export async function completeStep(
  engine: Engine,
  id: string,
  stepId: string,
  answer = '',
): Promise<PlanGroup> {
  await changePlan(engine, id, (plan) => {
    requireState(plan, 'approved');
    const progress = planProgress(engine, plan).steps.find((each) => each.step.id === stepId);
    if (!progress) throw new DeputyError('invalid-request', `The plan has no step "${stepId}".`);
    const { step, status, task } = progress;
    if (status === 'ready' || status === 'completed' || status === 'done' || (task && !hasEnded(task))) {
      throw new DeputyError('invalid-request', `This step is not waiting for you: it is ${status}.`);
    }
    if (task && wouldStrandEdits(task)) {
      throw new DeputyError(
        'invalid-request',
        `${task.name} left edits that later steps could not build on. Resume it, or merge or discard them first.`,
        { tasks: [task.id] },
      );
    }
    if (step.route === 'clarify' || answer.trim()) parseRequest(promptSchema, answer, 'The answer');
    return { ...plan, done: { ...plan.done, [stepId]: answer.trim() } };
  });
  await advancePlan(engine, id);
  return planOf(engine, id);
}
