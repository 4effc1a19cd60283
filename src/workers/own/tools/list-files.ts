import * as z from 'zod';
import { defineTool, globSchema } from './tool';

const FILES_SHOWN = 500;
const FOLDERS_SHOWN = 100;

export const listFiles = defineTool({
  name: 'list_files',
  toolClass: 'read',
  description:
    "Lists the project's files, or those that match a glob or lie in a folder. Ignored files are left out.",
  input: z.object({ glob: globSchema }),
  action: ({ glob }) => `Listing ${glob || 'files'}`,
  async run({ glob }, { host }) {
    const files = await host.workspace.list(glob || undefined);
    if (files.length === 0) return 'No file matches. Use ** to match in every folder, as in **/*.ts.';
    if (files.length <= FILES_SHOWN) return files.join('\n');
    const note = `[${FILES_SHOWN} of ${files.length} files. Narrow the glob. The folders hold: ${folderSizes(files)}]`;
    return [...files.slice(0, FILES_SHOWN), note].join('\n');
  },
});

/** The first level at which the files part ways. */
function folderSizes(files: string[]): string {
  let shared = files[0] ?? '';
  for (const file of files) {
    while (!file.startsWith(shared)) shared = shared.replace(/[^/]*\/?$/, '');
  }
  const sizes = new Map<string, number>();
  for (const file of files) {
    const folder = file.slice(0, file.indexOf('/', shared.length) + 1) || shared || './';
    sizes.set(folder, (sizes.get(folder) ?? 0) + 1);
  }
  return [...sizes]
    .slice(0, FOLDERS_SHOWN)
    .map(([folder, size]) => `${folder} ${size}`)
    .join(', ');
}
