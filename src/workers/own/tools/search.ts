import * as z from 'zod';
import { defineTool, globSchema } from './tool';

const MOST_CONTEXT_LINES = 20;

export const search = defineTool({
  name: 'search',
  toolClass: 'read',
  description: "Finds the lines in the project's files that match a regular expression.",
  input: z.object({
    pattern: z.string().min(1).max(2_000),
    glob: globSchema,
    context: z
      .number()
      .int()
      .min(0)
      .optional()
      .describe(`Lines around each match, up to ${MOST_CONTEXT_LINES}`),
    ignoreCase: z.boolean().optional(),
    literal: z.boolean().optional().describe('The pattern is plain text'),
    filesOnly: z.boolean().optional().describe('List only the names of the files'),
  }),
  action: ({ pattern }) => `Searching for ${pattern}`,
  async run({ glob, context = 0, ...rest }, { host, did }) {
    const query = { ...rest, glob: glob || undefined, context: Math.min(context, MOST_CONTEXT_LINES) };
    const matches = await host.workspace.search(query, host.signal);
    did.searched.add(query.pattern);
    return matches;
  },
});
