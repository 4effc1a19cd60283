import { spawn, type ChildProcess, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { GitFailure, INTERNAL_FLAGS, internalEnvironment } from './command';

const KEPT_OUTPUT_CHARACTERS = 4_000;
/** Time for git to remove its locks after being asked to stop, and for its last output to arrive. */
const GRACE_MILLISECONDS = 500;

export interface DetachedOutcome {
  exitCode: number | null;
  output: string;
  timedOut: boolean;
}

/** For the two things that simple-git cannot do: give git a process group of its own, and keep its input open. */
export function spawnGit(
  args: string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
): ChildProcessWithoutNullStreams {
  // On Windows, detaching would open a console window.
  const child = spawn('git', args, { cwd, env, detached: process.platform !== 'win32', windowsHide: true });
  // Git may exit before it reads its input, and then its exit code says why.
  child.stdin.on('error', () => {});
  return child;
}

/** If the editor is killed, git still finishes and removes its locks. A timeout also ends its hooks and its signer. */
export function runDetached(
  args: string[],
  options: { cwd: string; env: NodeJS.ProcessEnv; input?: string; timeoutSeconds?: number },
): Promise<DetachedOutcome> {
  return new Promise((resolve, reject) => {
    const { cwd, env, timeoutSeconds } = options;
    const child = spawnGit(args, cwd, env);
    let output = '';
    let stopped: Promise<void> | undefined;
    let timer =
      timeoutSeconds === undefined
        ? undefined
        : setTimeout(() => (stopped = stopTree(child)), timeoutSeconds * 1000);

    const streams = [child.stdout, child.stderr];
    for (const stream of streams) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        output = (output + text).slice(-KEPT_OUTPUT_CHARACTERS);
      });
    }
    child.stdin.end(options.input);
    child.on('error', reject);
    child.on('exit', () => {
      clearTimeout(timer);
      // A hook may have left a background process holding the pipes.
      timer = setTimeout(() => streams.forEach((stream) => stream.destroy()), GRACE_MILLISECONDS);
    });
    child.on('close', (exitCode) => {
      clearTimeout(timer);
      resolve(Promise.resolve(stopped).then(() => ({ exitCode, output, timedOut: stopped !== undefined })));
    });
  });
}

/** An internal call that takes a lock which the user's own git needs too. */
export async function runLocking(
  repository: { root: string },
  args: string[],
  input?: string,
): Promise<void> {
  const options = { cwd: repository.root, env: internalEnvironment({}), input };
  const { exitCode, output } = await runDetached([...INTERNAL_FLAGS, ...args], options);
  if (exitCode !== 0) throw new GitFailure(args, exitCode, output);
}

async function stopTree({ pid }: ChildProcess): Promise<void> {
  if (pid === undefined) return;
  if (process.platform === 'win32') {
    spawn('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true }).on('error', () => {});
    return;
  }
  try {
    process.kill(-pid, 'SIGTERM');
    await new Promise((resolve) => setTimeout(resolve, GRACE_MILLISECONDS));
    process.kill(-pid, 'SIGKILL');
  } catch {
    // The group has already ended.
  }
}
