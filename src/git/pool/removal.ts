import { chmod, readdir, rmdir, unlink } from 'node:fs/promises';
import type { Job } from '../../launcher/job';
import { launch } from '../../launcher/launch';
import { mapInBatches } from '../core/batches';
import { below, ifAbsent, statIfPresent } from './worktree-disk';

export const REMOVAL: Job<string | Buffer, void> = { name: 'removal', run: remove };

/** Follows no link, and opens folders that a tool made read-only. */
export async function removeTree(path: string | Buffer): Promise<void> {
  const stats = await statIfPresent(path);
  if (stats?.isDirectory()) await launch(REMOVAL, path);
  else if (stats) await unlink(path).catch(ifAbsent);
}

export async function removeContents(folder: string, except: string[] = []): Promise<void> {
  if (!(await statIfPresent(folder))?.isDirectory()) return;
  for (const name of await readdir(folder, 'buffer')) {
    if (!except.includes(name.toString())) await removeTree(below(folder, name));
  }
}

/** Node's own `rm` starts on every file at once, which holds up all other file work in its process for seconds. */
async function remove(path: string | Buffer): Promise<void> {
  const stats = await statIfPresent(path);
  if (!stats?.isDirectory()) return stats && unlink(path).catch(ifAbsent);
  if ((stats.mode & 0o700) !== 0o700) await chmod(path, 0o700);
  const names = (await readdir(path, 'buffer').catch(ifAbsent)) ?? [];
  const paths = names.map((name) => below(path, name));
  const gone = await mapInBatches(paths, (each) =>
    unlink(each).then(
      () => true,
      () => false,
    ),
  );
  for (const each of paths.filter((_, index) => !gone[index])) await remove(each);
  await rmdir(path).catch(ifAbsent);
}
