import { DeputyError } from '../../contract/errors';
import { count } from '../../contract/wording';
import { splitFields } from '../../git/core/command';
import { readHead } from '../../git/core/head';
import type { Head } from '../../git/core/head';
import type { RepoPath } from '../../git/core/ids';
import type { Repository } from '../../git/core/repository';
import type { Landing } from '../../git/landing/landing';
import type { MergeRecord } from '../state/events';
import { listFiles } from './refusals';

/** Refuses an undo whose files are only out of sight, which would use it up. Returns what else it leaves undone. */
export async function reviewUndo(
  repository: Repository,
  merge: MergeRecord,
  undo: Landing,
): Promise<string[]> {
  const reversed = new Set(undo.files.map(({ path }) => path));
  const missing = merge.landing.files.map(({ path }) => path).filter((path) => !reversed.has(path));
  const now = await readHead(repository);
  const { files, text } = listFiles(repository.prefix, missing);
  if (missing.length > 0) {
    const wayBack =
      (await branchLeft(repository, merge, now)) ?? (await stashHolding(repository, merge, missing));
    if (wayBack) {
      const message = `Nothing was undone, because the merged changes to ${text} are not in your files now. ${wayBack}, then undo.`;
      throw new DeputyError('conflict', message, { files });
    }
  }
  const commits = await commitsHolding(repository, merge, now, reversed);
  return [
    text && `The changes to ${text} had already been taken back.`,
    commits > 0 &&
      `The branch keeps ${count(commits, 'commit')} with these changes, since Deputy rewrites no history. The undo is an uncommitted change: commit it, or reset the branch.`,
  ].flatMap((warning) => warning || []);
}

async function branchLeft(
  repository: Repository,
  { on }: MergeRecord,
  now: Head,
): Promise<string | undefined> {
  if (!on || (on.branch === now.branch && (on.branch !== undefined || on.head === now.head)))
    return undefined;
  if (on.branch === undefined) return 'Go back to the commit that you merged on';
  const { exitCode } = await repository.git(['show-ref', '--verify', '--quiet', `refs/heads/${on.branch}`], {
    allowExit: [1],
  });
  return exitCode === 0 ? `Switch back to ${on.branch}` : undefined;
}

async function stashHolding(
  repository: Repository,
  { at }: MergeRecord,
  paths: RepoPath[],
): Promise<string | undefined> {
  const wanted = new Set<string>(paths);
  const { stdout } = await repository.git(['stash', 'list', '--format=%ct %gd']);
  for (const [, seconds, name = ''] of stdout.matchAll(/^(\d+) (.+)$/gm)) {
    if (Number(seconds) < Math.floor(at / 1000)) break;
    const shown = await repository.git([
      'stash',
      'show',
      '--include-untracked',
      '--name-only',
      '--no-renames',
      '-z',
      name,
    ]);
    if (splitFields(shown.stdout).some((path) => wanted.has(path))) return `Pop or drop ${name}`;
  }
  return undefined;
}

/** Those made since the merge, by Deputy or by hand. */
async function commitsHolding(
  repository: Repository,
  { on, at }: MergeRecord,
  { head }: Head,
  paths: Set<string>,
): Promise<number> {
  if (!head || head === on?.head) return 0;
  // The first release did not record the commit, and `git gc` can take one that was rebased away.
  const range = [
    `--max-age=${Math.floor(at / 1000)}`,
    '--ignore-missing',
    head,
    ...(on?.head ? [`^${on.head}`] : []),
  ];
  const listed = await repository.git(['rev-list', ...range, '--']);
  const { stdout } = await repository.git(['diff-tree', '--stdin', '--root', '-r', '-z', '--name-only'], {
    input: listed.stdout,
  });
  const ids = new Set(listed.stdout.split('\n'));
  const holding = new Set<string>();
  let commit = '';
  for (const field of splitFields(stdout)) {
    if (ids.has(field)) commit = field;
    else if (paths.has(field)) holding.add(commit);
  }
  return holding.size;
}
