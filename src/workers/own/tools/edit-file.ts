import * as z from 'zod';
import { DeputyError } from '../../../contract/errors';
import { applyEdits } from '../literal-edit';
import type { Edit } from '../literal-edit';
import { defineTool, noteWrite, pathSchema } from './tool';

const MOST_EDITS = 100;

const editSchema = z.object({ oldText: z.string(), newText: z.string(), replaceAll: z.boolean().optional() });

export const editFile = defineTool({
  name: 'edit_file',
  toolClass: 'write',
  description:
    'Replaces exact text in a file. oldText must occur once, unless replaceAll is set. For several changes to one file, give edits instead: they are made in order, all or none.',
  input: z.object({
    path: pathSchema,
    ...editSchema.partial().shape,
    edits: z.array(editSchema).max(MOST_EDITS).optional(),
  }),
  action: ({ path }) => `Editing ${path}`,
  async run({ path, ...input }, context) {
    const { workspace } = context.host;
    const edits = editsOf(input);
    const before = await workspace.readForEdit(path);
    if (!before) {
      throw new DeputyError(
        'invalid-request',
        `${path} does not exist. Check the path, or create it with write_file.`,
      );
    }
    const { bytes, replaced } = applyEdits(before, edits);
    await workspace.write(path, bytes);
    noteWrite(context, path);
    return replaced === 1 ? `Edited ${path}.` : `Edited ${path} in ${replaced} places.`;
  },
});

/** Some models fill every field, so an empty one counts as absent. */
function editsOf({ edits = [], oldText, newText, replaceAll }: Partial<Edit> & { edits?: Edit[] }): Edit[] {
  if (edits.length > 0 && !oldText && !newText) return edits.map((edit) => ({ replaceAll, ...edit }));
  if (edits.length === 0 && oldText !== undefined && newText !== undefined)
    return [{ oldText, newText, replaceAll }];
  throw new DeputyError('invalid-request', 'Give either oldText and newText, or edits.');
}
