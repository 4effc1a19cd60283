import type { CommandStep } from '../contract/settings';
import { commitTree } from '../git/core/changes';
import type { CommitId, TreeId } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import type { WorktreePool } from '../git/pool/pool';
import type { Worktree } from '../git/pool/worktree';
import type { Shell } from '../shell/shell';
import { runStep, type StepOptions, type StepResult } from '../shell/step';
import type { Provisioner } from '../workspace/provision';

export interface VerifierParts {
  repository: Repository;
  /** Never the children's pool. */
  pool: WorktreePool;
  shell: Shell;
  provisioner: Provisioner;
}

export interface TrialOptions extends StepOptions {
  owner: string;
  /** The user's HEAD, so that a check which reads history sees theirs. */
  head?: CommitId;
  setup: CommandStep[];
}

export interface Trial {
  worktree: Worktree;
  /** One for each check, unless set-up failed. */
  checks: StepResult[];
  setupFailure?: StepResult;
  notes: string[];
}

/** Runs checks on one tree after another in a single worktree, each time as if it were new. */
export class Trials {
  runs = 0;
  private worktree?: Worktree;

  constructor(
    private readonly parts: VerifierParts,
    private readonly options: TrialOptions,
  ) {}

  /** Goes on past a failure: a check that was already failing must not hide one that the tasks broke. */
  async run(tree: TreeId, checks: CommandStep[]): Promise<Trial> {
    const worktree = await this.checkOut(tree);
    const provision = await this.parts.provisioner.ensure(worktree, this.options);
    const trial: Trial = { worktree, checks: [], notes: provision.notes };
    if (provision.kind === 'failed') return { ...trial, setupFailure: provision.failure };

    this.runs++;
    for (const check of checks) {
      trial.checks.push(
        await runStep(this.parts.shell, worktree, check, { ...this.options, installing: false }),
      );
    }
    return trial;
  }

  release(): Promise<void> {
    return this.parts.pool.release(this.options.owner);
  }

  private async checkOut(tree: TreeId): Promise<Worktree> {
    const { owner, head, signal } = this.options;
    const commit = await commitTree(this.parts.repository, tree, head, 'The files being checked');
    if (this.worktree) {
      await this.worktree.scrub();
      await this.worktree.moveTo(commit, signal);
    } else {
      // The pool would hand back, untouched, a worktree that this owner held when a window died.
      await this.release();
      this.worktree = await this.parts.pool.acquire(owner, commit, signal);
    }
    return this.worktree;
  }
}
