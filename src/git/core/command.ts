import { availableParallelism } from 'node:os';
import { launch } from '../../launcher/launch';
import { PLAIN_GIT, type GitCall, type GitOutput, type OutputBounds } from './process';

export type { GitOutput } from './process';

export interface GitOptions {
  cwd?: string;
  gitDir?: string;
  workTree?: string;
  indexFile?: string;
  input?: string | Uint8Array;
  allowExit?: number[];
  signal?: AbortSignal;
  stopPast?: OutputBounds;
  /** In a partial clone, fail instead of fetching a missing object. */
  offline?: boolean;
  /** See `Job`. */
  bulk?: boolean;
}

/** The part of a `Repository` that the files below it use. */
export interface GitRunner {
  readonly gitDir: string;
  git(args: string[], options?: GitOptions): Promise<{ stdout: string; exitCode: number }>;
  gitBytes(args: string[], options?: GitOptions): Promise<GitOutput>;
}

export class GitFailure extends Error {
  override readonly name = 'GitFailure';

  constructor(
    args: string[],
    readonly exitCode: number | null,
    readonly stderr: string,
  ) {
    const command = args.find((arg) => /^[a-z-]+$/.test(arg) && !arg.startsWith('-')) ?? '';
    super(`git ${command} failed: ${stderr.trim() || `exit code ${exitCode}`}`);
  }
}

/** Goes before the arguments of every internal call. */
const INTERNAL_FLAGS = [
  'core.hooksPath=/dev/null', // Git for Windows understands this name too.
  'core.fsmonitor=false', // It would run the user's hook, or start a daemon for each worktree.
  'core.splitIndex=false', // A split copy of the index would write and expire the user's shared indexes.
  'core.ignoreStat=false', // It would mark each entry assume-unchanged.
  'core.safecrlf=false', // It would make one file with mixed line ends fail a whole snapshot.
  'core.logAllRefUpdates=false', // A reflog would keep unpinned objects alive.
  // Each git would start twenty threads, and on few cores the editor would wait behind them.
  ...(availableParallelism() <= 2 ? ['core.preloadIndex=false'] : []),
  'core.longpaths=true',
  'core.quotePath=false',
  'commit.gpgSign=false',
  'gc.auto=0',
  'maintenance.auto=false',
].flatMap((setting) => ['-c', setting]);

/** Makes git notice every write to a file: a command can reset its mtime, but not its ctime. */
export const STRICT_STAT = ['-c', 'core.trustCtime=true', '-c', 'core.checkStat=default'];

/** Git's variables that describe its installation and its user. The others could point it at another repository. */
const INHERITED =
  /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)|EXEC_PATH|SSH\w*|SSL_\w+|LFS_\w+|(AUTHOR|COMMITTER)_(NAME|EMAIL))$/i;

export function userEnvironment(options: GitOptions): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^GIT_/i.test(name) || INHERITED.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    ...(options.gitDir && { GIT_DIR: options.gitDir }),
    ...(options.workTree && { GIT_WORK_TREE: options.workTree }),
    ...(options.indexFile && { GIT_INDEX_FILE: options.indexFile }),
    ...(options.offline && { GIT_NO_LAZY_FETCH: '1' }),
    GIT_TERMINAL_PROMPT: '0',
  };
}

function internalEnvironment(options: GitOptions): NodeJS.ProcessEnv {
  return {
    ...userEnvironment(options),
    GIT_AUTHOR_NAME: 'Deputy',
    GIT_AUTHOR_EMAIL: 'deputy@localhost',
    GIT_COMMITTER_NAME: 'Deputy',
    GIT_COMMITTER_EMAIL: 'deputy@localhost',
    GIT_OPTIONAL_LOCKS: '0', // Or `status` would lock and rewrite the user's index.
    LANGUAGE: 'en',
  };
}

/** Git with no hooks, no signing and Deputy's own identity. */
export function internalCall(args: string[], options: GitOptions & { cwd: string }): GitCall {
  const { cwd, input } = options;
  return { args: [...INTERNAL_FLAGS, ...args], cwd, env: internalEnvironment(options), input };
}

export async function runGit(args: string[], options: GitOptions & { cwd: string }): Promise<GitOutput> {
  const { stopPast, signal, bulk } = options;
  const call = { ...internalCall(args, options), stopPast };
  const ending = await launch({ ...PLAIN_GIT, bulk }, call, { signal }).finally(() =>
    signal?.throwIfAborted(),
  );
  if (ending && (ending.cut || ending.exitCode === 0 || options.allowExit?.includes(ending.exitCode)))
    return ending;
  throw new GitFailure(args, ending?.exitCode ?? null, ending?.stderr ?? '');
}

/** The fields of output that git printed with `-z`. */
export function splitFields(output: string): string[] {
  return output.split('\0').slice(0, -1);
}

/** Input for a command that reads with `-z`. */
export function joinFields(fields: string[]): string {
  return fields.map((field) => `${field}\0`).join('');
}
