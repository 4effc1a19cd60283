import { DeputyError } from '../../contract/errors';
import { label } from '../../contract/wording';
import { commitTree } from '../../git/core/changes';
import { readHead } from '../../git/core/head';
import type { CommitId, TreeId } from '../../git/core/ids';
import type { Repository } from '../../git/core/repository';
import { withIndexCopy } from '../../git/core/scratch';
import type { Snapshot } from '../../git/snapshots/snapshot';
import type { Engine } from '../../tasks/engine';
import { commitNamed, forkPoint } from './branches';

const COMMITS_SHOWN = 30;

type ChangesTarget = 'uncommitted' | 'staged' | 'branch' | { ref: string };

/** The two sides of a diff. Reviewers read the newer one, and their quotations are looked up in it. */
export interface Comparison {
  subject: string;
  baseBranch?: string;
  from: CommitId | TreeId;
  snapshot: Snapshot;
  /** The messages of the commits between the two sides. */
  commits?: string;
}

export async function compare(engine: Engine, target: ChangesTarget, chosen?: string): Promise<Comparison> {
  const { repository } = engine;
  if (typeof target === 'object') return compareRef(engine, target.ref, chosen);
  const snapshot = await (target === 'staged' ? stagedSnapshot(repository) : engine.snapshots.take());
  const { head, branch } = snapshot;
  if (target !== 'branch')
    return { subject: `${target} changes`, from: head ?? (await emptyTree(repository)), snapshot };

  if (!head) {
    throw new DeputyError(
      'invalid-request',
      'There is no commit yet. Review the uncommitted changes instead.',
    );
  }
  const base = chosen || engine.settings().review.baseBranch.trim();
  const { baseBranch, from } = await forkPoint(repository, head, { branch, base });
  const commits = await logOf(repository, '%h %B', from, head);
  return {
    subject: `${branch ?? head.slice(0, 8)} against ${baseBranch}`,
    baseBranch,
    from,
    snapshot,
    commits,
  };
}

/** A range is compared from where its ends forked, a branch with its base, and any other commit with its parent. */
async function compareRef(engine: Engine, ref: string, chosen?: string): Promise<Comparison> {
  const { repository } = engine;
  const [, start, end] = /^(.*?)\.{2,3}(.*)$/.exec(ref) ?? [];
  const name = end === undefined ? ref : end || 'HEAD';
  const tip = await commitNamed(repository, name);
  if (!tip) {
    throw new DeputyError(
      'invalid-request',
      `There is no branch or commit "${name}". Check the name, or fetch it first.`,
    );
  }
  const base = start === undefined ? chosen : start || 'HEAD';
  const fork =
    base || (await isBranch(repository, name))
      ? await forkPoint(repository, tip, {
          branch: name,
          base: base || engine.settings().review.baseBranch.trim(),
        })
      : undefined;
  const parent = fork?.from ?? (await commitNamed(repository, `${tip}^`));
  const [tree, own, commits, authors] = await Promise.all([
    repository.gitId<TreeId>(['rev-parse', `${tip}^{tree}`]),
    engine.snapshots.take(),
    logOf(repository, '%h %B', parent, tip),
    logOf(repository, '%an', parent, tip),
  ]);
  const whose = label(`${ref}, by ${[...new Set(authors.split('\n'))].join(', ')}`);
  return {
    subject: fork && start === undefined ? `${ref} against ${fork.baseBranch}` : ref,
    baseBranch: fork?.baseBranch,
    from: parent ?? (await emptyTree(repository)),
    snapshot: { commit: tip, tree, head: tip, leftOut: [], foreign: { whose, own: own.commit } },
    commits,
  };
}

/** Any ref but a tag counts, such as a fetched refs/pull/12/head. */
async function isBranch(repository: Repository, name: string): Promise<boolean> {
  if (name === 'HEAD' || name === '@') return false;
  const args = ['rev-parse', '--verify', '--symbolic-full-name', '--end-of-options', name];
  const { stdout } = await repository.git(args, { allowExit: [128] });
  return name === 'FETCH_HEAD' || /^refs\/(?!tags\/)/.test(stdout);
}

async function logOf(
  repository: Repository,
  format: string,
  from: CommitId | undefined,
  to: CommitId,
): Promise<string> {
  const options = ['--no-commit-header', `--max-count=${COMMITS_SHOWN}`, `--format=${format}`];
  return (await repository.git(['rev-list', ...options, from ? `${from}..${to}` : to, '--'])).stdout.trim();
}

function emptyTree(repository: Repository): Promise<TreeId> {
  return repository.gitId<TreeId>(['mktree']);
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
