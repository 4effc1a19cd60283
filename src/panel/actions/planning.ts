import type { Step } from '../../contract/task';
import { revisePlan } from '../../planning/plans';
import { planOf } from '../../planning/stored-plan';
import { patternsIn } from '../../scope/typed';
import type { Engine } from '../../tasks/engine';
import type { StepDraft } from '../protocol/actions';

export async function saveStep(engine: Engine, plan: string, draft: StepDraft): Promise<void> {
  const { steps } = planOf(engine, plan);
  const step: Step = {
    ...draft,
    scope: patternsIn(draft.scope),
    agent: draft.agent || undefined,
    verify: draft.verify || undefined,
    corrections: [],
  };
  const at = steps.findIndex(({ id }) => id === step.id);
  await revisePlan(engine, plan, at < 0 ? [...steps, step] : steps.with(at, step));
}

/** What came after the step now comes after its predecessors. */
export async function removeStep(engine: Engine, plan: string, id: string): Promise<void> {
  const { steps } = planOf(engine, plan);
  const earlier = steps.find((step) => step.id === id)?.after ?? [];
  const rest = steps
    .filter((step) => step.id !== id)
    .map((step) => ({ ...step, after: step.after.flatMap((each) => (each === id ? earlier : each)) }));
  await revisePlan(engine, plan, rest);
}
