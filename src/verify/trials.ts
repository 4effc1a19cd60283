import type { CommandStep } from '../contract/settings';
import { commitTree } from '../git/core/changes';
import type { CommitId, TreeId } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import type { WorktreePool } from '../git/pool/pool';
import type { Worktree } from '../git/pool/worktree';
import type { Company } from '../shell/company';
import type { Shell } from '../shell/shell';
import { runStep, type StepOptions, type StepResult } from '../shell/step';
import type { Provisioner, ProvisionOptions } from '../workspace/provision/provisioner';
import { withPrivateGit } from '../workspace/task-commands-private-git';
import { watchRewrites, type Rewrite } from './rewrites';

export interface VerifierParts {
  repository: Repository;
  /** Never the children's pool. */
  pool: WorktreePool;
  shell: Shell;
  company: Company;
  provisioner: Provisioner;
}

export interface TrialOptions extends StepOptions {
  owner: string;
  /** The user's HEAD, so that a check which reads history sees theirs. */
  head?: CommitId;
  setup: CommandStep[];
  own?: ProvisionOptions['own'];
  /** The files are someone else's, and get none of the user's ignored ones. */
  foreign?: boolean;
  onWait: () => void;
}

export interface Trial {
  worktree: Worktree;
  /** One for each check, unless set-up failed. */
  checks: StepResult[];
  setupFailure?: StepResult;
  rewrite?: Rewrite;
  /** Another command could have taken a port that these checks need. */
  hadCompany?: boolean;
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

  /** The run that the user watches. It may have company. */
  first(tree: TreeId, checks: CommandStep[]): Promise<Trial> {
    return this.run(tree, checks, this.options, false);
  }

  /** A run that can lay blame, and so has no company. Its output would hide the first failure, and is not shown. */
  again(tree: TreeId, checks: CommandStep[]): Promise<Trial> {
    return this.run(tree, checks, { ...this.options, onProgress: undefined }, true);
  }

  release(): Promise<void> {
    return this.parts.pool.release(this.options.owner);
  }

  private async run(
    tree: TreeId,
    checks: CommandStep[],
    options: TrialOptions,
    alone: boolean,
  ): Promise<Trial> {
    const { repository, shell, company, provisioner } = this.parts;
    const worktree = await this.checkOut(tree);
    const provision = await provisioner.ensure(worktree, options);
    const trial: Trial = { worktree, checks: [], notes: provision.notes };
    if (provision.kind === 'failed') return { ...trial, setupFailure: provision.failure };

    this.runs++;
    const rewrites = await watchRewrites(repository, worktree, tree);
    // Goes on past a failure: a check that was already failing must not hide one that the tasks broke.
    const runAll = async (): Promise<void> => {
      for (const check of checks) {
        trial.checks.push(await runStep(shell, worktree, check, { ...options, installing: false }));
        trial.rewrite = (await rewrites()) ?? trial.rewrite;
      }
    };
    const confined = await shell.confines(options.unsandboxed);
    const work = confined ? runAll : () => withPrivateGit(repository, worktree, runAll);
    if (await shell.isolates(options.unsandboxed)) await work();
    else trial.hadCompany = (await company.join({ ...options, alone }, work)).hadCompany;
    return trial;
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
