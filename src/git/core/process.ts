import type { Readable } from 'node:stream';
import { simpleGit } from 'simple-git';
import { ownTurn } from '../../contract/stagger';
import type { Job, Tether } from '../../launcher/job';

/** Git is stopped once it has printed more than any of these. Fields are what `-z` prints. */
export interface OutputBounds {
  bytes?: number;
  lines?: number;
  fields?: number;
}

export interface GitOutput {
  bytes: Buffer;
  exitCode: number;
  /** Git was stopped at a bound. */
  cut: boolean;
}

export interface GitCall {
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
}

type BoundedCall = GitCall & { stopPast?: OutputBounds };

type GitEnding = (GitOutput & { stderr: string }) | undefined;

/** One git process, from all of its input to all of its output. */
export const PLAIN_GIT: Job<BoundedCall, GitEnding> = { name: 'git', run };

async function run({ args, cwd, env, input, stopPast }: BoundedCall, { signal }: Tether): Promise<GitEnding> {
  await ownTurn();
  signal?.throwIfAborted();
  const isEnough = stopPast && watchBounds(stopPast);
  let ending: GitEnding;
  let cut = false;
  let stopReading = (): void => {};
  const onAbort = (): void => stopReading();

  const git = simpleGit({
    baseDir: cwd,
    abort: signal,
    allowConfig: ['*'],
    allowEnvironment: Object.keys(env),
    // By default the output is cut off 50 ms after git exits, read or not.
    completion: { onClose: true, onExit: false },
    // A Buffer, because an empty string leaves git waiting for more.
    input: () => Buffer.from(input ?? ''),
    // Only here is the exit code seen: simple-git takes a silent failure for a success.
    errors: (_error, { stdOut, stdErr, exitCode }) => {
      ending = {
        bytes: Buffer.concat(stdOut.splice(0)),
        exitCode,
        cut,
        stderr: Buffer.concat(stdErr).toString(),
      };
      return undefined;
    },
  }).outputHandler((_command, out, err) => {
    // simple-git waits 50 ms after a command from which it has seen no data.
    out.once('end', () => out.emit('data', Buffer.alloc(0)));
    // A filter that git started may hold the pipes open after git is stopped.
    stopReading = () => [out, err].forEach((stream) => (stream as Readable).destroy());
    out.on('data', (chunk: Buffer) => (cut ||= isEnough?.(chunk) ?? false) && stopReading());
  });

  signal?.addEventListener('abort', onAbort);
  try {
    await git.env(env).raw(args);
    return ending;
  } finally {
    signal?.removeEventListener('abort', onAbort);
  }
}

/** The function that it gives takes each chunk, and says whether a bound has been passed. */
function watchBounds({ bytes = Infinity, lines, fields }: OutputBounds): (chunk: Buffer) => boolean {
  const [tooManyLines, tooManyFields] = [pastCount(0x0a, lines), pastCount(0, fields)];
  let printed = 0;
  return (chunk) => (printed += chunk.length) > bytes || tooManyLines(chunk) || tooManyFields(chunk);
}

function pastCount(byte: number, most: number | undefined): (chunk: Buffer) => boolean {
  let seen = 0;
  return (chunk) => {
    if (most === undefined) return false;
    for (let at = chunk.indexOf(byte); at >= 0; at = chunk.indexOf(byte, at + 1)) seen++;
    return seen > most;
  };
}
