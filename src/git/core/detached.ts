import { spawn, type ChildProcess, type ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Job, Tether } from '../../launcher/job';
import { launch } from '../../launcher/launch';
import { signalGroup } from '../../launcher/process-group';
import { GitFailure, internalCall } from './command';
import type { GitCall } from './process';

const KEPT_OUTPUT_CHARACTERS = 4_000;
/** Time for git to remove its locks after being asked to stop, and for its last output to arrive. */
const GRACE_MILLISECONDS = 500;

export interface DetachedOutcome {
  exitCode: number | null;
  output: string;
  timedOut: boolean;
}

type DetachedCall = GitCall & { timeoutSeconds?: number };

interface StreamEnding {
  exitCode: number | null;
  stderr: string;
}

// The two things that simple-git cannot do: give git a process group of its own, and keep its input open.
export const DETACHED_GIT: Job<DetachedCall, DetachedOutcome> = { name: 'detached git', run: runDetached };
export const STREAMED_GIT: Job<GitCall, StreamEnding, Buffer> = {
  name: 'streamed git',
  run: runStreaming,
};

/** An internal call that takes a lock which the user's own git needs too. */
export async function runLocking(
  repository: { root: string },
  args: string[],
  input?: string,
): Promise<void> {
  const { exitCode, output } = await launch(
    DETACHED_GIT,
    internalCall(args, { cwd: repository.root, input }),
  );
  if (exitCode !== 0) throw new GitFailure(args, exitCode, output);
}

function spawnGit({ args, cwd, env }: GitCall): ChildProcessWithoutNullStreams {
  // On Windows, detaching would open a console window.
  const child = spawn('git', args, { cwd, env, detached: process.platform !== 'win32', windowsHide: true });
  // Git may exit before it reads its input, and then its exit code says why.
  child.stdin.on('error', () => {});
  return child;
}

function runStreaming(call: GitCall, { input, tell }: Tether<Buffer>): Promise<StreamEnding> {
  return new Promise((resolve, reject) => {
    const child = spawnGit(call);
    let stderr = '';
    input?.pipe(child.stdin);
    child.stdout.on('data', (chunk: Buffer) => tell?.(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    child.on('error', reject).on('close', (exitCode) => resolve({ exitCode, stderr }));
  });
}

/**
 * If the editor is killed, git still finishes and removes its locks. A timeout also ends its hooks and its signer.
 * A commit calls this itself: it could outlive a launcher, find its index gone and commit an empty tree.
 */
export function runDetached(call: DetachedCall): Promise<DetachedOutcome> {
  return new Promise((resolve, reject) => {
    const { timeoutSeconds } = call;
    const child = spawnGit(call);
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
    child.stdin.end(call.input);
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

async function stopTree(child: ChildProcess): Promise<void> {
  if (process.platform === 'win32' && child.pid !== undefined) {
    spawn('taskkill', ['/pid', String(child.pid), '/t', '/f'], { windowsHide: true }).on('error', () => {});
  } else if (signalGroup(child, 'SIGTERM')) {
    await new Promise((resolve) => setTimeout(resolve, GRACE_MILLISECONDS));
    signalGroup(child, 'SIGKILL');
  }
}
