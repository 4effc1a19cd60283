import * as z from 'zod';
import { rewrite } from '../literal-edit';
import { defineTool, noteWrite, pathSchema } from './tool';

export const writeFile = defineTool({
  name: 'write_file',
  toolClass: 'write',
  description:
    'Creates a file, with its folders, or replaces all of one. Prefer edit_file for a file that exists.',
  input: z.object({ path: pathSchema, content: z.string() }),
  action: ({ path }) => `Writing ${path}`,
  async run({ path, content }, context) {
    const { workspace } = context.host;
    const before = await workspace.readForEdit(path);
    await workspace.write(path, rewrite(before, content));
    noteWrite(context, path);
    return `${before ? 'Replaced' : 'Created'} ${path}.`;
  },
});
