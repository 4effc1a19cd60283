import { z } from 'zod';
import { DeputyError } from '../../../contract/errors';
import { applyEdit } from '../literal-edit';
import { defineTool, noteWrite, pathSchema } from './tool';

export const editFile = defineTool({
  name: 'edit_file',
  toolClass: 'write',
  description: 'Replaces exact text in a file. oldText must occur once, unless replaceAll is set.',
  input: z.object({
    path: pathSchema,
    oldText: z.string(),
    newText: z.string(),
    replaceAll: z.boolean().optional(),
  }),
  action: ({ path }) => `Editing ${path}`,
  async run({ path, ...edit }, context) {
    const { workspace } = context.host;
    const before = await workspace.readForEdit(path);
    if (!before) {
      throw new DeputyError(
        'invalid-request',
        `${path} does not exist. Check the path, or create it with write_file.`,
      );
    }
    const { bytes, replaced } = applyEdit(before, edit);
    await workspace.write(path, bytes);
    noteWrite(context, path);
    return replaced === 1 ? `Edited ${path}.` : `Edited ${path} in ${replaced} places.`;
  },
});
