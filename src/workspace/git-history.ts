import { DeputyError } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { withinSearchTime } from '../git/core/bounded';
import { GitFailure } from '../git/core/command';
import { filteredAmong } from '../git/core/filters';
import type { CommitId } from '../git/core/ids';
import { toRepoPath } from '../git/core/paths';
import type { Repository } from '../git/core/repository';

export interface HistoryQuestion {
  what: 'diff' | 'log' | 'blame' | 'show';
  revision?: string;
  path?: string;
  /** The lines of the file to blame or to log. For anything else, the lines of the answer. */
  startLine?: number;
  endLine?: number;
}

const MOST_BYTES = 16 * 2 ** 20;
const ROOM_FOR_NOTES = 200;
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

function isAboutLines({ what, path, startLine, endLine }: HistoryQuestion): boolean {
  return (what === 'blame' || what === 'log') && Boolean(path && (startLine ?? endLine));
}

async function argumentsFor(
  repository: Repository,
  present: CommitId,
  question: HistoryQuestion,
): Promise<string[]> {
  const { what, revision, path, startLine = 1, endLine = '' } = question;
  const [, first = '', dots, second = ''] = /^(.*?)(?:(\.{2,3})(.*))?$/s.exec(revision ?? 'HEAD') ?? [];
  const file = await repository.tree(present).spelling(toRepoPath(repository.prefix, path ?? '.'));
  const lines = isAboutLines(question) ? `-L${startLine},${endLine}` : undefined;
  const within = ['--', ...(file ? [`:(literal)${file}`] : [])];
  if (what === 'blame') {
    if (!path) throw new DeputyError('invalid-request', 'Give the path of the file to blame.');
    const commit = revision ? await commitNamed(repository, revision) : present;
    return ['blame', '--no-textconv', '--date=short', ...(lines ? [lines] : []), commit, '--', file];
  }
  const from = await commitNamed(repository, first);
  const range = dots && `${from}${dots}${await commitNamed(repository, second)}`;
  if (what === 'diff') return ['diff', ...PLAIN, ...(range ? [range] : [from, present]), ...within];
  if (what === 'log') {
    const log = ['log', ...PLAIN, ...COMMITS, '-n50', '--format=%h %ad %an: %s', range || from];
    return [...log, ...(lines ? [`${lines}:${file}`] : within)];
  }
  if (path && (await filteredAmong(repository, [file])).size > 0)
    return ['cat-file', '--filters', `${from}:${file}`];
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
  stop: AbortSignal,
): Promise<string> {
  const { startLine = 1, endLine = Infinity } = question;
  if (endLine < startLine) throw new DeputyError('invalid-request', 'endLine must not be before startLine.');
  const args = await argumentsFor(repository, present, question);
  const offline = (await repository.tree(present).outsideCone()).size > 0;
  const { bytes, cut } = await withinSearchTime(stop, (signal) =>
    repository.gitBytes(args, { signal, offline, stopPast: { bytes: MOST_BYTES } }),
  ).catch((error: unknown) => {
    if (!offline || !(error instanceof GitFailure) || !/fetch|promisor/.test(error.stderr)) throw error;
    const message =
      'That needs history which has not been downloaded into this partial clone. Use the log, or do without.';
    throw new DeputyError('invalid-request', message);
  });
  if (bytes.includes(0)) return 'It is binary, so it cannot be shown.';
  const lines = bytes.toString().split(/(?<=\n)/);
  if (!isAboutLines(question)) return pageOf(lines.slice(startLine - 1, endLine), startLine, cut);
  return pageOf(lines, question.what === 'blame' ? startLine : undefined, cut);
}

/** As many of the lines as fit, and how to go on. `first` is the number of the first, if they can be asked for by number. */
function pageOf(lines: string[], first: number | undefined, cut: boolean): string {
  let room = LIMITS.toolResultCharacters - ROOM_FOR_NOTES;
  const unfit = lines.findIndex((line) => (room -= line.length) < 0);
  if (unfit < 0 && !cut) return lines.join('');
  const shown = unfit < 0 ? lines : lines.slice(0, unfit || 1);
  const text = shown
    .join('')
    .slice(0, LIMITS.toolResultCharacters - ROOM_FOR_NOTES)
    .replace(/[\ud800-\udbff]$/, '');
  const next = first && unfit >= 0 ? `Read on with startLine ${first + shown.length}.` : 'Ask about less.';
  return `${text.trimEnd()}\n[Cut. ${next}]`;
}
