import { execFile, type ChildProcess } from 'node:child_process';
import type { Job } from '../launcher/job';
import { launch } from '../launcher/launch';

interface ProgramCall {
  file: string;
  args: string[];
  cwd?: string;
  allowExit?: number[];
}

const running = new Set<ChildProcess>();
// A copy that went on would fill a folder that the next window takes for its own.
process.once('exit', () => running.forEach((child) => child.kill()));

export const PROGRAM: Job<ProgramCall, string> = {
  name: 'program',
  bulk: true,
  run: ({ file, args, cwd, allowExit }, { signal }) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const options = { cwd, env: { ...process.env, LC_ALL: 'C' }, maxBuffer: Infinity };
      // Given the signal, execFile would answer while the program may still be writing.
      const stop = (): void => void child.kill();
      const child = execFile(file, args, options, (error, stdout) => {
        running.delete(child);
        signal?.removeEventListener('abort', stop);
        if (error && !allowExit?.includes(Number(error.code))) reject(error);
        else resolve(stdout);
      });
      running.add(child);
      signal?.addEventListener('abort', stop);
    }),
};

/** Runs one of the system's own tools, such as `cp`, with no shell and no sandbox. Gives its output. */
export function runProgram(call: ProgramCall, signal?: AbortSignal): Promise<string> {
  return launch(PROGRAM, call, { signal });
}
