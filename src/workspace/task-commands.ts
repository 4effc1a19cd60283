import { LIMITS } from '../contract/limits';
import type { CommandStep } from '../contract/settings';
import { entriesBetween } from '../git/core/changes';
import type { CommitId, RepoPath, TreeId } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import type { Worktree } from '../git/pool/worktree';
import type { CommandResult, Shell } from '../shell/shell';
import type { StepResult } from '../shell/step';
import { setupInputsAmong, type Provisioner } from './provision';
import { watchSharedGit } from './task-commands-git';
import type { TaskWorkspace } from './task-workspace';

export type CommandOutcome = CommandResult & {
  /** Changes outside the scope, which were taken out of the worktree. */
  setAside: string[];
  /** The user's refs, settings and hooks that changed while a command ran with no sandbox. */
  gitChanges: string[];
  notes: string[];
};

export interface TaskCommandsParts {
  repository: Repository;
  workspace: TaskWorkspace;
  shell: Shell;
  provisioner: Provisioner;
  /** The user's own files, as opposed to what this task or a predecessor made of them. */
  snapshot: CommitId;
  setup: () => CommandStep[];
  /** Asked whenever set-up has to run. */
  approveSetup: (changedInputs: RepoPath[]) => Promise<boolean>;
}

export interface CommandOptions {
  timeoutSeconds?: number;
  unsandboxed?: boolean;
  signal: AbortSignal;
  onOutput?: (text: string) => void;
}

const DECLINED = 'Set-up was declined, so dependencies may be missing or out of date.';
const SETUP_OUTPUT_CHARACTERS = 2_000;

/** A set-up that failed or was declined is not tried again for the same task until its inputs change. */
const abandonedSetups = new WeakMap<TaskWorkspace, { key: string; note: string }>();

/** Runs a child's commands in its worktree, and deals with what they leave behind. */
export class TaskCommands {
  constructor(private readonly parts: TaskCommandsParts) {}

  async run(command: string, options: CommandOptions): Promise<CommandOutcome> {
    const { repository, workspace, shell } = this.parts;
    const { unsandboxed, signal, onOutput } = options;
    const [place, sandboxed] = await Promise.all([workspace.worktree(), shell.confines(unsandboxed)]);
    const gitChanges = sandboxed ? undefined : await watchSharedGit(repository);
    const notes = await this.provide(place, options);

    const timeoutSeconds = Math.min(
      options.timeoutSeconds ?? LIMITS.commandSeconds,
      LIMITS.commandMaxSeconds,
    );
    await workspace.beforeCommand();
    const result = await shell.run(command, { place, timeoutSeconds, unsandboxed, signal, onOutput });
    const { setAside, notes: aftermath } = await workspace.afterCommand();
    notes.push(...aftermath);
    return { ...result, setAside, gitChanges: (await gitChanges?.()) ?? [], notes };
  }

  private async provide(worktree: Worktree, { signal, onOutput }: CommandOptions): Promise<string[]> {
    const { workspace, provisioner, approveSetup } = this.parts;
    const setup = this.parts.setup();
    const abandoned = abandonedSetups.get(workspace);
    const provision = await provisioner.ensure(worktree, {
      setup,
      signal,
      approve: async ({ tree, key }) =>
        key !== abandoned?.key && approveSetup(await this.changedInputs(tree, setup)),
      onProgress: (progress) => {
        if (progress.kind === 'started') onOutput?.(`Set-up: ${progress.command}\n`);
        if (progress.kind === 'output') onOutput?.(progress.text);
      },
    });
    if (provision.kind === 'ready') return provision.notes;
    if (provision.key === abandoned?.key) return [...provision.notes, abandoned.note];

    const note = provision.kind === 'failed' ? failureNote(provision.failure) : DECLINED;
    abandonedSetups.set(workspace, { key: provision.key, note });
    return [...provision.notes, note];
  }

  private async changedInputs(tree: TreeId, setup: CommandStep[]): Promise<RepoPath[]> {
    const { repository, snapshot } = this.parts;
    const paths = (await entriesBetween(repository, snapshot, tree)).map(({ path }) => path);
    return setupInputsAmong(paths, setup, repository.prefix);
  }
}

function failureNote({ command, output, denial }: StepResult): string {
  const said = [output.slice(-SETUP_OUTPUT_CHARACTERS).trim(), denial].filter(Boolean).join('\n');
  return `Set-up failed at "${command}", so dependencies may be missing.\n${said}`;
}
