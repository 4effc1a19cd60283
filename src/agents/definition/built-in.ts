import { unrestrictedAgent, type AgentDefinition } from './definition';

export const BUILT_IN = 'built-in';
export const IMPLEMENTER = 'implementer';

function builtIn(id: string, details: Partial<AgentDefinition>): AgentDefinition {
  return { ...unrestrictedAgent(id, BUILT_IN), ...details };
}

export function builtInAgents(): AgentDefinition[] {
  return [
    builtIn('explorer', {
      description: 'Explores the code to find, explain, research or summarize something. Read-only.',
      tools: ['read', 'web', 'delegate'],
      instructions:
        'Answer from what you read, not from what is usual. Search broadly first, then read the few files that matter. Name the file and line behind each claim, and say what you looked for and did not find.',
    }),
    builtIn('reviewer', {
      description: 'Reviews or audits a change for defects, risks and missing tests. Read-only.',
      tools: ['read'],
      instructions:
        'Look for what would go wrong for a user: wrong results, lost data, security holes, broken callers. Read the code around a line before you judge it. Report each defect as a finding with its exact quotation, the worst first. Leave out matters of taste, and say so plainly if you find nothing.',
    }),
    builtIn('investigator', {
      description:
        'Investigates a failure: runs commands to reproduce, debug and diagnose it. Keeps no changes.',
      tools: ['read', 'exec', 'web', 'delegate'],
      maxRounds: 40,
      instructions:
        'Reproduce the problem first. Then test one explanation at a time until one is left. Whatever your commands write is thrown away. Report the cause, the evidence for it and the smallest fix, and keep what you saw apart from what you infer.',
    }),
    builtIn(IMPLEMENTER, {
      description: 'Implements a change within an edit scope, and runs its tests.',
      instructions:
        'Read the code that you will change and its callers first. Make the smallest change that does the whole job, in the style of the code around it, and run the tests that cover it. Never weaken a test to make it pass. Report what you changed and what you could not check.',
    }),
  ];
}
