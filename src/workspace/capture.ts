import { changesBetween, commitTree } from '../git/core/changes';
import type { FileChange } from '../git/core/changes';
import type { CommitId, RepoPath } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import type { Worktree } from '../git/pool/worktree';
import type { Scope } from '../scope/scope';
import { Bounds } from './bounds';
import { writtenPaths } from './worktree-files';

/** A task's result. Its commit is a child of the task's base, and changes nothing outside the scope. */
export interface Capture {
  commit: CommitId;
  changes: FileChange[];
  /** Changed in the worktree, and left out of the commit. */
  outOfScope: RepoPath[];
  /** How many files are gone from the worktree but still in the commit, until a person says which is meant. */
  heldDeletions?: number;
  /** The task's base from this version on, if it was put on newer files. */
  base?: CommitId;
}

export interface CaptureSource {
  repository: Repository;
  owner: string;
  base: CommitId;
  scope: Scope;
}

/** Without `scan`, it reads only the files that the tools wrote, which is fast in a large repository. */
export async function captureWorktree(
  source: CaptureSource,
  worktree: Worktree,
  { scan }: { scan: boolean },
): Promise<Capture> {
  const { repository, base } = source;
  const bounds = await Bounds.of(source);
  const paths = [...new Set([...(await writtenPaths(worktree)), ...(scan ? await worktree.changed() : [])])];
  const outOfScope = paths.filter((path) => !bounds.allows(path));
  const tree = await worktree.captureTree(paths.filter((path) => bounds.allows(path)));
  const [commit, changes] = await Promise.all([
    commitTree(repository, tree, base, "A task's result"),
    changesBetween(repository, base, tree),
  ]);
  return { commit: changes.length > 0 ? commit : base, changes, outOfScope };
}
