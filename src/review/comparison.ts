import { DeputyError } from '../contract/errors';
import { commitTree } from '../git/core/changes';
import { readHead } from '../git/core/head';
import type { CommitId, TreeId } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import { withIndexCopy } from '../git/core/scratch';
import type { Snapshot } from '../git/snapshots/snapshot';
import type { Engine } from '../tasks/engine';
import { listBranches, mergeBase } from './branches';

export type ChangesTarget = { kind: 'uncommitted' } | { kind: 'staged' } | { kind: 'branch'; base?: string };

/** The two sides of a diff. Reviewers read the newer one, and their quotations are looked up in it. */
export interface Comparison {
  subject: string;
  baseBranch?: string;
  from: CommitId | TreeId;
  snapshot: Snapshot;
}

export async function compare(engine: Engine, target: ChangesTarget): Promise<Comparison> {
  const { repository } = engine;
  const snapshot = await (target.kind === 'staged' ? stagedSnapshot(repository) : engine.snapshots.take());
  if (target.kind !== 'branch') {
    const from = snapshot.head ?? (await repository.gitId<TreeId>(['mktree']));
    return { subject: `${target.kind} changes`, from, snapshot };
  }

  if (!snapshot.head) {
    throw new DeputyError(
      'invalid-request',
      'There is no commit yet. Review the uncommitted changes instead.',
    );
  }
  const baseBranch =
    target.base?.trim() ||
    engine.settings().review.baseBranch.trim() ||
    (await listBranches(repository)).usual;
  if (!baseBranch) {
    throw new DeputyError(
      'invalid-request',
      'No default branch was found. Choose a base branch, or set deputy.review.baseBranch.',
    );
  }
  return {
    subject: `${snapshot.branch ?? snapshot.head.slice(0, 8)} against ${baseBranch}`,
    baseBranch,
    from: await mergeBase(repository, baseBranch, snapshot.head),
    snapshot,
  };
}

async function stagedSnapshot(repository: Repository): Promise<Snapshot> {
  // write-tree updates the index that it reads, so it gets a copy.
  const tree = await withIndexCopy(repository, async (indexFile) => {
    if ((await repository.git(['ls-files', '--unmerged'], { indexFile })).stdout) {
      throw new DeputyError(
        'conflict',
        'Some files have unresolved conflicts. Resolve and stage them, or review the uncommitted changes.',
      );
    }
    return repository.gitId<TreeId>(['write-tree'], { indexFile });
  });
  const position = await readHead(repository);
  const commit = await commitTree(repository, tree, position.head, 'Snapshot of the staged files');
  return { commit, tree, ...position, leftOut: [] };
}
