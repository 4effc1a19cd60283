import * as z from 'zod';
import { defineTool, noteWrite, pathSchema } from './tool';

export const moveFile = defineTool({
  name: 'move_file',
  toolClass: 'write',
  description: 'Moves or renames a file. Both paths must be in your scope.',
  input: z.object({ from: pathSchema, to: pathSchema }),
  action: ({ from, to }) => `Moving ${from} to ${to}`,
  async run({ from, to }, context) {
    await context.host.workspace.move(from, to);
    noteWrite(context, from);
    noteWrite(context, to);
    return `Moved ${from} to ${to}.`;
  },
});
