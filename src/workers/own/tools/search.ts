import { z } from 'zod';
import { defineTool, globSchema } from './tool';

export const search = defineTool({
  name: 'search',
  toolClass: 'read',
  description: "Finds the lines in the project's files that match a regular expression.",
  input: z.object({ pattern: z.string().min(1).max(2_000), glob: globSchema }),
  action: ({ pattern }) => `Searching for ${pattern}`,
  async run({ pattern, glob }, { host, did }) {
    const matches = await host.workspace.search(pattern, { glob: glob || undefined, signal: host.signal });
    did.searched.add(pattern);
    return matches || 'No line matches. Try a shorter pattern or a wider glob.';
  },
});
