import { execFile } from 'node:child_process';
import { DeputyError, codeOf } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import { GitFailure, INTERNAL_FLAGS, internalEnvironment } from './command';
import type { Repository } from './repository';

const MOST_BYTES = 2 * 1024 * 1024;

export interface BoundedOutput {
  text: string;
  /** Git had more to say, and was stopped. */
  cut: boolean;
}

/** For a question that a model chose, whose answer may be endless. simple-git would gather all of it. */
export function readBounded(
  repository: Repository,
  args: string[],
  { signal, allowExit = [] }: { signal: AbortSignal; allowExit?: number[] },
): Promise<BoundedOutput> {
  const options = {
    cwd: repository.root,
    env: internalEnvironment({}),
    maxBuffer: MOST_BYTES,
    timeout: LIMITS.searchSeconds * 1000,
    windowsHide: true,
    signal,
  };
  return new Promise((resolve, reject) => {
    execFile('git', [...INTERNAL_FLAGS, ...args], options, (error, text, stderr) => {
      const cut = codeOf(error) === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER';
      if (!error || cut || allowExit.includes(Number(error.code ?? NaN))) return resolve({ text, cut });
      if (signal.aborted) return reject(signal.reason);
      if (!error.killed) return reject(new GitFailure(args, Number(error.code), stderr));
      const message = `It was stopped after ${LIMITS.searchSeconds} s. Ask about fewer files, or more simply.`;
      reject(new DeputyError('limit-exceeded', message));
    });
  });
}
