import { LIMITS } from '../contract/limits';
import type { Job } from '../launcher/job';
import { launch } from '../launcher/launch';
import { Output } from './output';
import { startProcessTree, type Line } from './process-tree';

export type Ending = 'exited' | 'timeout' | 'cancelled' | 'output-limit';

export interface Execution {
  /** Null when Deputy stopped the command. */
  exitCode: number | null;
  /** Standard output and error together. It ends with a note if a limit stopped the command. */
  output: string;
  ended: Ending;
}

export interface ExecuteOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutSeconds: number;
  signal?: AbortSignal;
  onOutput?: (text: string) => void;
  /** Takes its standard input and output, so that only its errors are kept. */
  talk?: (line: Line) => void;
}

/** A timer of more than 24 days would fire at once. */
const LONGEST_TIMER_MILLISECONDS = 2 ** 31 - 1;

type CommandCall = { command: string } & Pick<ExecuteOptions, 'cwd' | 'env' | 'timeoutSeconds'>;

export const COMMAND: Job<CommandCall, Execution, string> = {
  name: 'command',
  run: ({ command, ...options }, { signal, tell }) =>
    supervise(command, { ...options, signal, onOutput: tell }),
};

/** Runs a shell command within the limits. No process that it started outlives the call. */
export function execute(command: string, options: ExecuteOptions): Promise<Execution> {
  const { cwd, env, timeoutSeconds, signal, onOutput } = options;
  // Its own pipes hold back a program that talks faster than Deputy listens, and the launcher would not.
  if (options.talk) return supervise(command, options);
  return launch(COMMAND, { command, cwd, env, timeoutSeconds }, { signal, tell: onOutput });
}

async function supervise(command: string, options: ExecuteOptions): Promise<Execution> {
  const { cwd, env, timeoutSeconds, signal } = options;
  if (signal?.aborted) return { exitCode: null, output: '', ended: 'cancelled' };

  const tree = startProcessTree(command, { cwd, env }, options.talk !== undefined);
  if (tree.line) options.talk?.(tree.line);
  const output = new Output(options.onOutput);
  let stop: (ended: Ending) => void = () => {};
  const stopped = new Promise<Ending>((resolve) => (stop = resolve));
  const cancel = (): void => stop('cancelled');
  const timer = setTimeout(
    () => stop('timeout'),
    Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MILLISECONDS),
  );
  signal?.addEventListener('abort', cancel);

  let bytes = 0;
  for (const stream of tree.streams) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output.add(text);
      bytes += Buffer.byteLength(text);
      if (bytes > LIMITS.commandOutputKillBytes) stop('output-limit');
    });
  }

  const outcome = await Promise.race([tree.exitCode, stopped]).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
    return tree.end();
  });
  if (typeof outcome !== 'string') return { exitCode: outcome, output: output.finish(), ended: 'exited' };
  if (outcome === 'timeout') output.add(`\n[Stopped: it ran for more than ${timeoutSeconds} s.]\n`);
  if (outcome === 'output-limit') {
    output.add(`\n[Stopped: it printed more than ${LIMITS.commandOutputKillBytes / 2 ** 20} MB.]\n`);
  }
  return { exitCode: null, output: output.finish(), ended: outcome };
}
