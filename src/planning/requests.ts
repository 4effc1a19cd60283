import type { PlanGroup } from '../contract/group';
import type { Step, TaskRequest } from '../contract/task';
import { ancestorsOf } from './graph';
import { entryFor } from './progress';

/** A child never sees the plan, so it is told what the user answered and did before its step. */
function fromTheUser(plan: PlanGroup, step: Step): string[] {
  const ancestors = ancestorsOf(plan.steps, step);
  return plan.steps.flatMap((earlier) => {
    const answer = entryFor(plan.done, earlier);
    if (answer === undefined || !ancestors.has(earlier.id)) return [];
    if (earlier.route === 'clarify')
      return [`The user was asked: ${earlier.prompt}\nThe user answered: ${answer}`];
    return [`The user has already done this: ${earlier.description}\n${answer}`.trim()];
  });
}

export function requestFor(plan: PlanGroup, step: Step): TaskRequest {
  return {
    description: step.description,
    prompt: [step.prompt, ...fromTheUser(plan, step)].join('\n\n'),
    agent: step.agent || undefined,
    scope: step.scope,
    acceptance: step.verify ? [step.verify] : undefined,
  };
}

/** What the plan would delegate, for `engine.mostRequests`. */
export function planRequests(plan: PlanGroup): TaskRequest[] {
  return plan.steps.filter((step) => step.route === 'delegate').map((step) => requestFor(plan, step));
}
