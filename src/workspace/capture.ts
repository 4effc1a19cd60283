import { join } from 'node:path';
import { LIMITS } from '../contract/limits';
import { mapInBatches } from '../git/core/batches';
import { changesBetween, commitTree } from '../git/core/changes';
import type { FileChange } from '../git/core/changes';
import type { CommitId, RepoPath } from '../git/core/ids';
import { pin } from '../git/core/refs';
import type { Repository } from '../git/core/repository';
import type { Worktree } from '../git/pool/worktree';
import { statIfPresent } from '../git/pool/worktree-disk';
import type { Scope } from '../scope/scope';
import { writtenPaths } from './worktree-files';

/** Restoring a .gitignore, or removing a nested repository, can uncover more strays. */
const SWEEPS = 5;

/** A task's result. Its commit is a child of the task's base, and changes nothing outside the scope. */
export interface Capture {
  commit: CommitId;
  changes: FileChange[];
  /** Changed in the worktree, and left out of the commit. */
  outOfScope: RepoPath[];
}

export interface CaptureSource {
  repository: Repository;
  owner: string;
  base: CommitId;
  scope: Scope;
}

/** Without `scan`, it reads only the files that the tools wrote, which is fast in a large repository. */
export async function captureWorktree(
  { repository, base, scope }: CaptureSource,
  worktree: Worktree,
  { scan }: { scan: boolean },
): Promise<Capture> {
  const paths = [...new Set([...(await writtenPaths(worktree)), ...(scan ? await worktree.changed() : [])])];
  const outOfScope = paths.filter((path) => !scope.matches(path));
  const tree = await worktree.captureTree(paths.filter((path) => scope.matches(path)));
  const [commit, changes] = await Promise.all([
    commitTree(repository, tree, base, "A task's result"),
    changesBetween(repository, base, tree),
  ]);
  return { commit: changes.length > 0 ? commit : base, changes, outOfScope };
}

/** Takes changes outside the scope out of the worktree. They stay pinned, except for very large files. */
export async function setStraysAside(
  { repository, owner, base, scope }: CaptureSource,
  worktree: Worktree,
): Promise<RepoPath[]> {
  const found = new Set<RepoPath>();
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const strays = (await worktree.changed()).filter((path) => !scope.matches(path) && !found.has(path));
    if (strays.length === 0) break;
    const stats = await mapInBatches(strays, (path) => statIfPresent(join(worktree.root, path)));
    const kept = strays.filter((_, index) => (stats[index]?.size ?? 0) <= LIMITS.untrackedFileBytes);
    const commit = await commitTree(repository, await worktree.captureTree(kept), base, 'Set aside');
    await pin(repository, { [`tasks/${owner}/set-aside-${commit.slice(0, 8)}`]: commit });
    await worktree.restore(strays);
    for (const path of strays) found.add(path);
  }
  return [...found];
}
