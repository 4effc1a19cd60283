import PQueue from 'p-queue';
import { abortable } from '../../contract/abortable';
import type { CommandStep } from '../../contract/settings';
import { entriesBetween } from '../../git/core/changes';
import type { RepoPath, TreeId } from '../../git/core/ids';
import type { Repository } from '../../git/core/repository';
import type { Worktree } from '../../git/pool/worktree';
import type { Snapshot } from '../../git/snapshots/snapshot';
import type { StepProgress, StepResult } from '../../shell/step';
import { setupInputsAmong } from './inputs';
import type { Provision, Provisioner } from './provisioner';
import type { TaskWorkspace } from '../task-workspace';

const DECLINED = 'Set-up was declined, so dependencies may be missing or out of date.';
const OUTPUT_CHARACTERS = 2_000;

export interface TaskSetupParts {
  repository: Repository;
  workspace: TaskWorkspace;
  provisioner: Provisioner;
  /** What the task was given, as opposed to what it or a predecessor made of that. */
  snapshot: Snapshot;
  steps: () => CommandStep[];
}

interface Waiter {
  signal: AbortSignal;
  onOutput?: (text: string) => void;
  approveSetup: (changedInputs: RepoPath[]) => Promise<boolean>;
}

/** Sets up one task's worktree: ahead of time while the child reads, or else before a command. */
export class TaskSetup {
  /** A set-up that failed or was declined is not tried again until its inputs change. */
  private abandoned?: { key: string; note: string };
  private early?: Promise<Provision | undefined>;
  private readonly stopping = new AbortController();
  private onOutput: Waiter['onOutput'];

  constructor(private readonly parts: TaskSetupParts) {}

  /** Only for a worktree in which the child has written nothing yet. It asks no question. */
  startEarly(): void {
    if (this.early || this.stopping.signal.aborted) return;
    const { workspace, provisioner, repository } = this.parts;
    const setup = this.parts.steps();
    const writes = new PQueue({ concurrency: 1 });
    workspace.guardWrites(async (paths, write) => {
      // Set-up has the network, so it must not read a manifest that the child has changed without the user's leave.
      if (setupInputsAmong(paths, setup, repository.prefix).length > 0) await this.stopEarly();
      await writes.add(write);
    });
    this.early = workspace
      .worktree()
      .then((worktree) =>
        provisioner.ensure(worktree, {
          setup,
          own: this.parts.snapshot,
          signal: this.stopping.signal,
          approve: async ({ tree }) => (await this.changedInputs(tree, setup)).length === 0,
          betweenWrites: (work) => writes.add(work),
          onProgress: (progress) => this.show(progress),
        }),
      )
      // The first command tries again, and meets the same error.
      .catch(() => undefined);
  }

  /** Resolves once nothing of an unfinished early set-up can enter a result. */
  async stopEarly(): Promise<void> {
    this.stopping.abort();
    await this.early;
  }

  /** Returns notes for the child. */
  async ensure(worktree: Worktree, { signal, onOutput, approveSetup }: Waiter): Promise<string[]> {
    this.onOutput = onOutput;
    const early = await abortable(this.early ?? Promise.resolve(undefined), signal);
    this.early = Promise.resolve(undefined);
    if (early?.kind === 'failed') this.abandoned = { key: early.key, note: failureNote(early.failure) };

    const setup = this.parts.steps();
    const provision = await this.parts.provisioner.ensure(worktree, {
      setup,
      signal,
      own: this.parts.snapshot,
      foreign: this.parts.snapshot.foreign !== undefined,
      approve: async ({ tree, key }) =>
        key !== this.abandoned?.key && approveSetup(await this.changedInputs(tree, setup)),
      onProgress: (progress) => this.show(progress),
    });
    const notes = [...new Set([...(early?.notes ?? []), ...provision.notes])];
    if (provision.kind === 'ready') return notes;
    if (provision.key !== this.abandoned?.key) {
      const note = provision.kind === 'failed' ? failureNote(provision.failure) : DECLINED;
      this.abandoned = { key: provision.key, note };
    }
    return [...notes, this.abandoned.note];
  }

  private show(progress: StepProgress): void {
    if (progress.kind === 'started') this.onOutput?.(`Set-up: ${progress.command}\n`);
    if (progress.kind === 'output') this.onOutput?.(progress.text);
  }

  private async changedInputs(tree: TreeId, setup: CommandStep[]): Promise<RepoPath[]> {
    const { repository, snapshot } = this.parts;
    const changes = await entriesBetween(repository, snapshot.foreign?.own ?? snapshot.commit, tree);
    return setupInputsAmong(
      changes.map(({ path }) => path),
      setup,
      repository.prefix,
    );
  }
}

function failureNote({ command, output, denial }: StepResult): string {
  const said = [output.slice(-OUTPUT_CHARACTERS).trim(), denial].filter(Boolean).join('\n');
  return `Set-up failed at "${command}", so dependencies may be missing.\n${said}`;
}
