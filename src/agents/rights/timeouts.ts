import { toComplexity, type AgentDefinition, type Complexity } from '../definition/definition';
import type { Policy } from '../definition/policy';

const SECONDS: Record<Complexity, number> = { simple: 60, medium: 300, complex: 900, very_complex: 1_800 };

/** Seconds of work: the agent's own limit, else by complexity, else the default. */
export function timeoutFor(complexity: string | undefined, agent: AgentDefinition, policy: Policy): number {
  const known = toComplexity(complexity);
  return (
    agent.delegation.timeoutSeconds ?? (known && SECONDS[known]) ?? policy.defaultTimeout ?? SECONDS.medium
  );
}
