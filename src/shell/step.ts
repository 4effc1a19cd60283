import { relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { LIMITS } from '../contract/limits';
import type { CommandStep } from '../contract/settings';
import type { CommandResult, Shell, Workplace } from './shell';

export type StepResult = CommandResult & { command: string };

export type StepProgress =
  | { kind: 'started'; command: string }
  | { kind: 'output'; command: string; text: string }
  | { kind: 'ended'; command: string; exitCode: number | null };

export interface StepOptions {
  unsandboxed?: boolean;
  signal: AbortSignal;
  onProgress?: (progress: StepProgress) => void;
}

/** Runs a check or a set-up step. Rejects if the signal stops it. */
export async function runStep(
  shell: Shell,
  place: Workplace,
  { command, cwd, timeoutSeconds }: CommandStep,
  { installing, unsandboxed, signal, onProgress }: StepOptions & { installing: boolean },
): Promise<StepResult> {
  onProgress?.({ kind: 'started', command });
  const result = await shell.run(command, {
    place,
    cwd,
    timeoutSeconds: timeoutSeconds ?? (installing ? LIMITS.setupSeconds : LIMITS.checkSeconds),
    installing,
    unsandboxed,
    signal,
    onOutput: (text) => onProgress?.({ kind: 'output', command, text: withRelativePaths(text, place) }),
  });
  signal.throwIfAborted();
  if (result.ended === 'cancelled') throw new Error(`"${command}" was stopped because Deputy is closing.`);
  onProgress?.({ kind: 'ended', command, exitCode: result.exitCode });
  return { ...result, command, output: withRelativePaths(result.output, place) };
}

/** The worktree that a check ran in is of no use to whoever reads its output. */
function withRelativePaths(output: string, { root, folder }: Workplace): string {
  const shorten = (text: string, path: string): string => {
    const way = relative(folder, path);
    const short = way && way + sep;
    return text.replaceAll(`${pathToFileURL(path).href}/`, short).replaceAll(path + sep, short);
  };
  return [folder, root].reduce(shorten, output);
}
