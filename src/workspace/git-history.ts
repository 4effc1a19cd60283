import { DeputyError } from '../contract/errors';
import { readBounded } from '../git/core/bounded';
import type { CommitId } from '../git/core/ids';
import { toRepoPath } from '../git/core/paths';
import type { Repository } from '../git/core/repository';

export interface HistoryQuestion {
  what: 'diff' | 'log' | 'blame' | 'show';
  revision?: string;
  path?: string;
}

/** The user's config could otherwise have git run a program on a child's behalf. */
const PLAIN = ['--no-color', '--no-ext-diff', '--no-textconv'];
const COMMITS = ['--no-show-signature', '--date=short'];

/** Only the id goes on to git, so a model's text never becomes an option. */
async function commitNamed(repository: Repository, name: string): Promise<CommitId> {
  const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name || 'HEAD'}^{commit}`];
  const id = await repository.gitId<CommitId>(args, { allowExit: [1, 128] });
  if (/^[0-9a-f]+$/.test(id)) return id;
  throw new DeputyError(
    'invalid-request',
    `${JSON.stringify(name)} is not a commit. Give a branch, a tag or an id, and any file in "path".`,
  );
}

async function argumentsFor(
  repository: Repository,
  present: CommitId,
  { what, revision, path }: HistoryQuestion,
): Promise<string[]> {
  const [, first = '', dots, second = ''] = /^(.*?)(?:(\.{2,3})(.*))?$/s.exec(revision ?? 'HEAD') ?? [];
  const file = toRepoPath(repository.prefix, path ?? '.');
  const within = ['--', ...(file ? [`:(literal)${file}`] : [])];
  if (what === 'blame') {
    if (!path) throw new DeputyError('invalid-request', 'Give the path of the file to blame.');
    const commit = revision ? await commitNamed(repository, revision) : present;
    return ['blame', '--no-textconv', '--date=short', commit, '--', file];
  }
  const from = await commitNamed(repository, first);
  const range = dots && `${from}${dots}${await commitNamed(repository, second)}`;
  if (what === 'diff') return ['diff', ...PLAIN, ...(range ? [range] : [from, present]), ...within];
  if (what === 'log')
    return ['log', ...PLAIN, ...COMMITS, '-n50', '--format=%h %ad %an: %s', range || from, ...within];
  return [
    'show',
    ...PLAIN,
    ...COMMITS,
    ...(path ? [`${from}:${file}`] : ['--format=medium', range || from, ...within]),
  ];
}

/** `present` holds the task's files as they are now. */
export async function readHistory(
  repository: Repository,
  present: CommitId,
  question: HistoryQuestion,
  signal: AbortSignal,
): Promise<string> {
  const { text } = await readBounded(repository, await argumentsFor(repository, present, question), {
    signal,
  });
  return text.includes('\0') ? 'It is binary, so it cannot be shown.' : text;
}
