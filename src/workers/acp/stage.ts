import type { Line } from '../../shell/process-tree';
import type { Allowance, CommandResult } from '../../shell/shell';
import type { CommandOutcome } from '../../workspace/task-commands';
import type { Runner } from './known';

export type Aftermath = Pick<CommandOutcome, 'setAside' | 'gitChanges' | 'notes'>;

/** What the engine lends to a runner, besides all that it lends to any child. */
export interface Stage {
  runner: Runner;
  /** The top of the worktree. */
  root: string;
  /** Where it starts. */
  folder: string;
  tempDir: string;
  /** The folder is empty, and it reaches the task's files only through Deputy's tools. */
  apart: boolean;
  sandboxed: boolean;
  /** Resolves once the program and all that it started have ended. */
  run(
    command: string,
    options: { allowance: Allowance; signal: AbortSignal; talk(line: Line): void },
  ): Promise<CommandResult>;
  /** Resolves to the reason if it may not run. */
  approveCommand(command: string): Promise<string | undefined>;
  /** Takes in what it has written so far, and sets aside what is out of scope. */
  sweep(): Promise<Aftermath>;
  /** Runs one of Deputy's tools in the worktree that it is using. */
  interlude<Value>(work: () => Promise<Value>): Promise<Value>;
  /** Stops the task's clock, and returns what starts it again. */
  pause(): () => void;
}
