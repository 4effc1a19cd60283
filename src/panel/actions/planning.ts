import type { Step } from '../../contract/task';
import { revisePlan } from '../../planning/drafts';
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
