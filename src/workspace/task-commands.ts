import { LIMITS } from '../contract/limits';
import type { CommandStep } from '../contract/settings';
import type { RepoPath } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import type { Worktree } from '../git/pool/worktree';
import type { Company } from '../shell/company';
import type { CommandResult, Shell } from '../shell/shell';
import { runStep } from '../shell/step';
import { watchSharedGit } from './task-commands-git';
import { withPrivateGit } from './task-commands-private-git';
import type { TaskSetup } from './provision/task-setup';
import type { TaskWorkspace } from './task-workspace';

export type CommandOutcome = CommandResult & {
  /** Changes outside the scope, which were taken out of the worktree. */
  setAside: string[];
  /** The user's refs, settings and hooks that changed while a command ran with no sandbox. */
  gitChanges: string[];
  notes: string[];
};

export interface ChecksOutcome {
  ran: (CommandOutcome & { command: string })[];
  /** Commands that `when` ruled out. */
  skipped: string[];
}

export interface TaskCommandsParts {
  repository: Repository;
  workspace: TaskWorkspace;
  shell: Shell;
  company: Company;
  setup: TaskSetup;
}

export interface CommandOptions {
  timeoutSeconds?: number;
  unsandboxed?: boolean;
  signal: AbortSignal;
  onOutput?: (text: string) => void;
  /** Asked whenever set-up has to run. */
  approveSetup: (changedInputs: RepoPath[]) => Promise<boolean>;
}

/** Runs a child's commands in its worktree, and deals with what they leave behind. */
export class TaskCommands {
  constructor(private readonly parts: TaskCommandsParts) {}

  run(command: string, options: CommandOptions): Promise<CommandOutcome> {
    const { unsandboxed, signal, onOutput } = options;
    const timeoutSeconds = Math.min(
      options.timeoutSeconds ?? LIMITS.commandSeconds,
      LIMITS.commandMaxSeconds,
    );
    return this.inWorktree(options, (place) =>
      this.parts.shell.run(command, { place, timeoutSeconds, unsandboxed, signal, onOutput }),
    );
  }

  runCheck(check: CommandStep, options: CommandOptions): Promise<CommandOutcome> {
    return this.inWorktree(options, (place) =>
      runStep(this.parts.shell, place, check, {
        installing: false,
        signal: options.signal,
        onProgress: (progress) => progress.kind === 'output' && options.onOutput?.(progress.text),
      }),
    );
  }

  private async inWorktree(
    options: CommandOptions,
    start: (worktree: Worktree) => Promise<CommandResult>,
  ): Promise<CommandOutcome> {
    const { repository, workspace, shell, company, setup } = this.parts;
    const { unsandboxed, signal } = options;
    const [worktree, sandboxed] = await Promise.all([workspace.worktree(), shell.confines(unsandboxed)]);
    const notes = await setup.ensure(worktree, options);
    const gitChanges = sandboxed ? undefined : await watchSharedGit(repository);

    await workspace.beforeCommand();
    const run = (): Promise<CommandResult> =>
      sandboxed ? start(worktree) : withPrivateGit(repository, worktree, () => start(worktree));
    const onWait = (): void => options.onOutput?.('Waiting for a failed check to be run again, alone.\n');
    try {
      const result = (await shell.isolates(unsandboxed))
        ? await run()
        : (await company.join({ signal, onWait }, run)).value;
      const { setAside, notes: aftermath } = await workspace.afterCommand();
      return {
        ...result,
        setAside,
        gitChanges: (await gitChanges?.()) ?? [],
        notes: [...notes, ...aftermath],
      };
    } catch (error) {
      // A check that is stopped throws, and what it wrote by then is as much the task's.
      if (signal.aborted) await workspace.afterCommand();
      throw error;
    }
  }
}
