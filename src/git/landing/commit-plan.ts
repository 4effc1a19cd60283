import { join } from 'node:path';
import { DeputyError } from '../../contract/errors';
import { commitTree, entriesBetween, pathsBetweenEach } from '../core/changes';
import { userEnvironment } from '../core/command';
import { runDetached } from '../core/detached';
import { readHead, type Head } from '../core/head';
import type { CommitId, RepoPath, TreeId } from '../core/ids';
import { markedPaths } from '../core/marks';
import type { Repository } from '../core/repository';
import { fold, treeOf } from '../snapshots/fold';
import { lstatIfPresent } from './disk';
import { nameFiles } from './landing-record';
import { stagedTree } from './user-index';

/** One task's change to the user's files. */
export interface CommitStep {
  message: string;
  from: TreeId;
  to: TreeId;
}

export interface CommitPlan extends Head {
  steps: CommitStep[];
}

/** A commit made now would become part of one of these. */
const UNFINISHED = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
};

/** Refuses, before anything has landed, unless each step applies cleanly both to HEAD and to the index. */
export async function planCommits(repository: Repository, steps: CommitStep[]): Promise<CommitPlan> {
  if (steps.some(({ message }) => !message.trim())) refuse('A commit needs a message.');
  await requireReadyToCommit(repository);
  const { assumed, skipped } = await markedPaths(repository);
  const marked = new Set([...assumed, ...skipped]);
  const hidden = (await pathsBetweenEach(repository, steps)).flat().filter((path) => marked.has(path));
  if (hidden.length > 0) refuse(`Git is told to overlook changes to ${nameFiles(hidden)}.`, hidden);

  const position = await readHead(repository);
  for (let tree of [await committedTree(repository, position.head), await stagedTree(repository)]) {
    for (const step of steps) tree = await replay(repository, tree, step);
  }
  return { ...position, steps };
}

export function committedTree(repository: Repository, head: CommitId | undefined): Promise<TreeId> {
  return head ? treeOf(repository, head) : repository.gitId<TreeId>(['mktree']);
}

/** Makes the change between two trees on a third, and on the same paths. */
export async function replay(
  repository: Repository,
  onto: TreeId,
  { from, to }: { from: TreeId; to: TreeId },
): Promise<TreeId> {
  if (onto === from) return to;
  const base = await commitTree(repository, from, undefined, 'Before a change');
  const result = await commitTree(repository, to, base, 'After a change');
  const folded = await fold(repository, onto, [{ id: to, base, result }]);
  const own = new Set((await entriesBetween(repository, from, to)).map(({ path }) => path));
  // Git follows a rename that the user has not committed back to the old name.
  const files =
    folded.kind === 'conflict'
      ? folded.files
      : folded.steps.flatMap(({ paths }) => paths).filter((path) => !own.has(path));
  if (folded.kind === 'folded' && files.length === 0) return folded.tree;
  return refuse(`The change to ${nameFiles(files)} cannot be separated from your uncommitted work.`, files);
}

async function requireReadyToCommit(repository: Repository): Promise<void> {
  for (const [marker, operation] of Object.entries(UNFINISHED)) {
    if (await lstatIfPresent(join(repository.gitDir, marker))) refuse(`A ${operation} is in progress.`);
  }
  if ((await repository.git(['ls-files', '--unmerged'])).stdout)
    refuse('The index has unresolved conflicts.');
  for (const identity of ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT']) {
    const { exitCode } = await runDetached({
      args: ['var', identity],
      cwd: repository.root,
      env: userEnvironment({}),
    });
    if (exitCode !== 0) refuse('Git does not know who you are: user.name or user.email is not set.');
  }
}

function refuse(why: string, files?: RepoPath[]): never {
  throw new DeputyError('conflict', `${why} Merge without committing, then commit it yourself.`, {
    remedy: 'plain-merge',
    ...(files && { files }),
  });
}
