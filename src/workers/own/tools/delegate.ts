import * as z from 'zod';
import { LIMITS } from '../../../contract/limits';
import { promptSchema } from '../../../contract/task';
import { defineTool } from './tool';

export const delegate = defineTool({
  name: 'delegate',
  toolClass: 'delegate',
  description:
    'Hands a question to another agent, which cannot edit and knows only your prompt, and waits for its report.',
  input: z.object({
    agent: z.string().min(1).max(500),
    description: z.string().min(1).max(LIMITS.descriptionCharacters).describe('A short label'),
    prompt: promptSchema,
  }),
  action: ({ agent }) => `Waiting for ${agent}`,
  run: (request, { host }) => host.delegate(request),
});
