import * as z from 'zod';
import { LIMITS } from '../../../contract/limits';
import { defineTool } from './tool';

export const requestScope = defineTool({
  name: 'request_scope',
  toolClass: 'write',
  description: 'Asks the user to let you change paths outside your scope. Ask only for what the task needs.',
  input: z.object({
    patterns: z.array(z.string()).min(1).max(LIMITS.scopePatterns),
    reason: z.string().min(1).max(2_000),
  }),
  action: ({ patterns }) => `Asking for ${patterns.join(', ')}`,
  async run({ patterns, reason }, { host }) {
    const { granted, message } = await host.requestScope(patterns, reason);
    return { ok: granted, text: message };
  },
});
