import { entriesBetween } from '../git/core/changes';
import type { RepoPath, TreeId } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import type { Worktree } from '../git/pool/worktree';
import { isAtOrBelow } from '../git/pool/worktree-provided';

/** Tracked files that the checks changed or deleted, and the tree as they left it. */
export interface Rewrite {
  files: RepoPath[];
  tree: TreeId;
}

/** The function returned says how the tracked files have changed since this call, if they have. */
export async function watchRewrites(
  repository: Repository,
  worktree: Worktree,
  checkedOut: TreeId,
): Promise<() => Promise<Rewrite | undefined>> {
  const trackedNow = async (): Promise<TreeId> => {
    const changed = await worktree.changed();
    if (changed.length === 0) return checkedOut;
    const untracked = new Set(await worktree.untracked());
    return worktree.captureTree(changed.filter((path) => !isAtOrBelow(path, untracked)));
  };
  // A file that was committed with the wrong line ends can differ as soon as it is checked out.
  const before = await trackedNow();
  return async () => {
    const tree = await trackedNow();
    if (tree === before || tree === checkedOut) return undefined;
    return { tree, files: (await entriesBetween(repository, before, tree)).map(({ path }) => path) };
  };
}
