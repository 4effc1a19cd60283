import type { Requirements } from '../../contract/agent';
import type { Fit } from './fit';

export const TRIGGERS = [
  'capability_mismatch',
  'domain_mismatch',
  'tool_unavailable',
  'complexity_exceeded',
  'validation_required',
] as const;
export type Trigger = (typeof TRIGGERS)[number];

/** Why the current agent should hand over. `others` are those that it could hand over to. */
export function triggersFor(requirements: Requirements, current: Fit | undefined, others: Fit[]): Trigger[] {
  const anotherHas = (need: 'domains' | 'skills'): boolean =>
    current?.lacks[need].some((word) => others.some(({ has }) => has[need].includes(word))) ?? false;
  const isSpecialist = current !== undefined && current.agent.domains.length > 0;
  const fires: Record<Trigger, boolean | undefined> = {
    capability_mismatch: current?.conflict !== undefined || anotherHas('skills'),
    domain_mismatch: isSpecialist ? current.lacks.domains.length > 0 : anotherHas('domains'),
    tool_unavailable: current && current.lacks.tools.length > 0,
    complexity_exceeded: current?.tooComplex,
    validation_required: requirements.requiresValidation,
  };
  return TRIGGERS.filter((trigger) => fires[trigger]);
}
