import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { RepoPath, TreeId } from '../git/core/ids';
import { toFolderPath } from '../git/core/paths';
import type { Repository } from '../git/core/repository';
import type { Worktree } from '../git/pool/worktree';
import { ifAbsent, statIfPresent } from '../git/pool/worktree-disk';
import type { Snapshot } from '../git/snapshots/snapshot';

const PATHS_NAMED = 10;

/** Notes on where the files that the checks saw differ from what the user will have. */
export async function describeGaps(
  repository: Repository,
  worktree: Worktree,
  { snapshot, tree }: { snapshot: Snapshot; tree: TreeId },
): Promise<string[]> {
  const submodules = await emptySubmodules(repository, worktree, tree);
  const provided = new Set(await worktree.provided());
  const gaps: [what: string, paths: RepoPath[]][] = [
    ['These submodules are not checked out where the checks ran', submodules],
    [
      'These files of yours were not there for the checks',
      snapshot.leftOut.map(({ path }) => path).filter((path) => !provided.has(path)),
    ],
  ];
  return gaps
    .filter(([, paths]) => paths.length > 0)
    .map(([what, paths]) => `${what}: ${listPaths(repository, paths)}.`);
}

export function listPaths({ prefix }: Repository, paths: RepoPath[]): string {
  const named = paths.slice(0, PATHS_NAMED).map((path) => toFolderPath(prefix, path));
  return named.join(', ') + (paths.length > PATHS_NAMED ? ` and ${paths.length - PATHS_NAMED} more` : '');
}

async function emptySubmodules(
  repository: Repository,
  { root }: Worktree,
  tree: TreeId,
): Promise<RepoPath[]> {
  if (!(await statIfPresent(join(root, '.gitmodules')))) return [];
  const { stdout } = await repository.git(['ls-tree', '-r', '-d', '-z', tree]);
  const paths = [...stdout.matchAll(/(?:^|\0)160000 [^\t]+\t([^\0]+)/g)].map(([, path]) => path as RepoPath);
  const contents = await Promise.all(paths.map((path) => readdir(join(root, path)).catch(ifAbsent)));
  return paths.filter((_, index) => !contents[index]?.length);
}
