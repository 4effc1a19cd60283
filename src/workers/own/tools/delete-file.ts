import * as z from 'zod';
import { defineTool, noteWrite, pathSchema } from './tool';

export const deleteFile = defineTool({
  name: 'delete_file',
  toolClass: 'write',
  description: 'Deletes a file.',
  input: z.object({ path: pathSchema }),
  action: ({ path }) => `Deleting ${path}`,
  async run({ path }, context) {
    await context.host.workspace.remove(path);
    noteWrite(context, path);
    return `Deleted ${path}.`;
  },
});
