import { unrestrictedAgent, type AgentDefinition } from './definition';
import * as instructions from './instructions';

export const BUILT_IN = 'built-in';
export const INVESTIGATOR = 'investigator';
export const IMPLEMENTER = 'implementer';

function builtIn(id: string, details: Partial<AgentDefinition>): AgentDefinition {
  return { ...unrestrictedAgent(id, BUILT_IN), ...details };
}

export function builtInAgents(): AgentDefinition[] {
  return [
    builtIn('explorer', {
      description: 'Explores the code to find, explain, research or summarize something. Read-only.',
      tools: ['read', 'web', 'delegate'],
      instructions: instructions.EXPLORER,
    }),
    builtIn('reviewer', {
      description: 'Reviews or audits a change for defects, risks and missing tests. Read-only.',
      tools: ['read', 'exec'],
      instructions: instructions.REVIEWER,
    }),
    builtIn(INVESTIGATOR, {
      description:
        'Investigates a failure: runs commands to reproduce, debug and diagnose it. Keeps no changes.',
      tools: ['read', 'exec', 'web', 'delegate'],
      maxRounds: 40,
      instructions: instructions.INVESTIGATOR,
    }),
    builtIn(IMPLEMENTER, {
      description: 'Implements a change within an edit scope, and runs its tests.',
      instructions: instructions.IMPLEMENTER,
    }),
  ];
}
