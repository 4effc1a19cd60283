import { lstat, readFile, readlink, symlink, unlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { mapInBatches } from '../../git/core/batches';
import { splitFields } from '../../git/core/command';
import { LauncherLost } from '../../launcher/connection';
import { runProgram } from '../../shell/program';

// Installers write a worktree's path into scripts and links. A copy that kept it would run another worktree's files.

const LARGEST_TEXT_BYTES = 32 * 2 ** 20;
/** Python corrects the path in its bytecode as it loads it. */
const MENDS_ITSELF = /\.pyc$/;

/** The parts of a worktree's path that differ from another's. No escaping changes them, except that of the slash. */
function namesOf(slot: string): string[] {
  return [`${basename(dirname(slot))}/${basename(slot)}`, `deputy-${basename(slot)}`];
}

function moved(text: string, from: string, to: string): string {
  const names = namesOf(to);
  return namesOf(from).reduce((each, name, index) => each.replaceAll(name, names[index] ?? ''), text);
}

async function textAt(path: string): Promise<{ text: string; isLink: boolean } | undefined> {
  const stats = await lstat(path);
  if (stats.isSymbolicLink()) return { text: await readlink(path, 'latin1'), isLink: true };
  const text = stats.size > LARGEST_TEXT_BYTES ? undefined : await readFile(path, 'latin1');
  return text === undefined || text.includes('\0') ? undefined : { text, isLink: false };
}

/** The files and links below a folder that name the slot. Undefined if one does so in a way that cannot be rewritten. */
export async function mentionsOf(slot: string, folder: string): Promise<string[] | undefined> {
  const id = basename(slot);
  const listings = await Promise.all([
    runProgram({
      file: 'grep',
      args: ['-rlF', '--null', '--devices=skip', id, '.'],
      cwd: folder,
      allowExit: [1],
    }),
    runProgram({ file: 'find', args: ['.', '-lname', `*${id}*`, '-print0'], cwd: folder }),
  ]).catch((error: unknown) => {
    if (error instanceof LauncherLost) throw error;
  });
  if (!listings) return undefined;
  const paths = splitFields(listings.join('')).filter((path) => !MENDS_ITSELF.test(path));
  const movable = await mapInBatches(paths, async (path) => {
    const found = await textAt(join(folder, path));
    return found !== undefined && !moved(found.text, slot, 'pool/slot').includes(id);
  });
  return movable.every(Boolean) ? paths : undefined;
}

export async function relocate(folder: string, mentions: string[], from: string, to: string): Promise<void> {
  for (const path of mentions.map((each) => join(folder, each))) {
    const found = await textAt(path);
    if (!found) throw new Error(`${path} is no longer text.`);
    const bytes = Buffer.from(moved(found.text, from, to), 'latin1');
    await (found.isLink ? unlink(path).then(() => symlink(bytes, path)) : writeFile(path, bytes));
  }
}
