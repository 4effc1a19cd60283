import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { mapInBatches } from '../core/batches';
import type { RepoPath } from '../core/ids';
import { parentsOf } from '../core/paths';
import type { Repository } from '../core/repository';
import { entryAt, foldersAbove, lstatIfPresent } from './disk';
import { refuseFiles } from './landing-record';

/** A path that is about to change, and whether it is meant to hold a file on each side. */
export interface Target {
  path: RepoPath;
  before?: object;
  after?: object;
}

export interface Obstacle {
  kind: 'repository' | 'file';
  path: RepoPath;
}

/** Refuses if changing the targets would destroy or enter something that no snapshot holds. */
export async function refuseObstacles(repository: Repository, targets: Target[]): Promise<void> {
  const leaving = new Set(targets.filter((target) => !target.after).map((target) => target.path));
  const found = await mapInBatches(targets, (target) => findObstacle(repository.root, target, leaving));
  const pathsOf = (kind: Obstacle['kind']): RepoPath[] =>
    found.flatMap((obstacle) => (obstacle?.kind === kind ? [obstacle.path] : []));
  refuseFiles(
    'conflict',
    pathsOf('repository'),
    'Deputy never writes in a nested repository or a submodule. Move it away, or make this change by hand.',
  );
  refuseFiles(
    'conflict',
    pathsOf('file'),
    'A file that is ignored, very large or new is in the way and would be lost. Move it away, then try again.',
  );
}

/** `leaving` holds the files that will have been removed first. */
export async function findObstacle(
  root: string,
  { path, before, after }: Target,
  leaving: ReadonlySet<RepoPath>,
): Promise<Obstacle | undefined> {
  const folders = await foldersAbove(root, path);
  for (const folder of folders) {
    if (await lstatIfPresent(join(root, folder, '.git'))) return { kind: 'repository', path: folder };
  }
  if (!after) return undefined;

  const first = parentsOf(path)[folders.length] ?? path;
  const stats = await entryAt(root, first);
  if (!stats || leaving.has(first)) return undefined;
  if (stats.isDirectory()) return findBelow(root, first, leaving);
  const expected = first === path && before && (stats.isFile() || stats.isSymbolicLink());
  return expected ? undefined : { kind: 'file', path: first };
}

async function findBelow(
  root: string,
  folder: RepoPath,
  leaving: ReadonlySet<RepoPath>,
): Promise<Obstacle | undefined> {
  const entries = await readdir(join(root, folder), { withFileTypes: true });
  if (entries.some((entry) => entry.name === '.git')) return { kind: 'repository', path: folder };
  for (const entry of entries) {
    const path = `${folder}/${entry.name}` as RepoPath;
    if (entry.isDirectory()) {
      const below = await findBelow(root, path, leaving);
      if (below) return below;
    } else if (!leaving.has(path)) {
      return { kind: 'file', path };
    }
  }
  return undefined;
}
