import * as z from 'zod';
import { defineTool } from './tool';

export const gitRead = defineTool({
  name: 'git_read',
  toolClass: 'read',
  description:
    "Reads the project's history: a diff against a revision, the log, a file's blame, or a commit or a file at a revision.",
  input: z.object({
    what: z.enum(['diff', 'log', 'blame', 'show']),
    revision: z.string().max(500).optional(),
    path: z.string().max(4096).optional(),
    startLine: z
      .number()
      .int()
      .min(0)
      .optional()
      .describe('For blame or log, a line of the file; otherwise of the answer'),
    endLine: z.number().int().min(0).optional(),
  }),
  action: ({ what, path }) => `Reading git ${what} ${path ?? ''}`.trim(),
  async run({ what, revision, path, startLine, endLine }, { host }) {
    const request = {
      what,
      revision: revision || undefined,
      path: path || undefined,
      startLine: startLine || undefined,
      endLine: endLine || undefined,
    };
    return (await host.workspace.gitRead(request, host.signal)) || `The ${what} is empty.`;
  },
});
