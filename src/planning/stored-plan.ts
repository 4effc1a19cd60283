import { DeputyError } from '../contract/errors';
import type { Group, PlanGroup } from '../contract/group';
import type { Engine } from '../tasks/engine';

function asPlan(group: Group | undefined, id: string): PlanGroup {
  if (group?.kind === 'plan') return group;
  throw new DeputyError('invalid-request', `There is no plan "${id}".`);
}

export function planOf(engine: Engine, id: string): PlanGroup {
  return asPlan(engine.groups.find(id), id);
}

/** The change sees the newest state, which another window may have written. */
export async function changePlan(
  engine: Engine,
  id: string,
  change: (plan: PlanGroup) => PlanGroup,
): Promise<PlanGroup> {
  await engine.groups.update(id, (group) => change(asPlan(group, id)));
  return planOf(engine, id);
}

export function requireState(plan: PlanGroup, state: PlanGroup['state']): void {
  if (plan.state === state) return;
  const why =
    plan.state === 'draft' ? 'is a draft. Approve it first' : `has been ${plan.state}. Make a new plan`;
  throw new DeputyError('invalid-request', `This plan ${why}.`);
}
