import * as z from 'zod';
import { LIMITS } from '../../../contract/limits';
import { tidyPath } from '../../../verify/evidence';
import { viewOf } from '../file-view';
import { defineTool, pathSchema } from './tool';

const ROOM_FOR_NOTES = 300;

const lineSchema = z.number().int().min(0).optional();

export const readFile = defineTool({
  name: 'read_file',
  toolClass: 'read',
  description:
    'Reads a text file. Each line comes after its number and a tab, which are not part of the file.',
  input: z.object({
    path: pathSchema,
    startLine: lineSchema,
    endLine: lineSchema,
    startColumn: lineSchema.describe('To go on within a very long line'),
  }),
  action: ({ path }) => `Reading ${path}`,
  async run({ path, startLine, endLine, startColumn }, { host, did, touched }) {
    const view = viewOf(await host.workspace.read(path), {
      startLine: startLine || undefined,
      endLine: endLine || undefined,
      startColumn: startColumn || undefined,
      characters: LIMITS.toolResultCharacters - ROOM_FOR_NOTES,
    });
    did.read.add(tidyPath(path));
    touched.add(tidyPath(path));
    return view;
  },
});
