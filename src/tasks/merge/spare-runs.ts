import PQueue from 'p-queue';
import { abortable } from '../../contract/abortable';
import type { CommandStep } from '../../contract/settings';
import type { CommitId, TreeId } from '../../git/core/ids';
import type { StepResult } from '../../shell/step';
import { hasFailed, type Attempt } from '../../verify/test-changes';
import { Trials, type VerifierParts } from '../../verify/trials';
import type { Uses } from '../parts/parts';

export type TrialNeeds = Uses<
  'chores' | 'company' | 'presence' | 'provisioner' | 'repository' | 'settings' | 'shell' | 'worktrees'
>;

export function verifierParts({
  repository,
  worktrees,
  shell,
  company,
  provisioner,
}: TrialNeeds): VerifierParts {
  return { repository, pool: worktrees.pool('verify'), shell, company, provisioner };
}

/**
 * Runs of the checks that only inform. They go one at a time, and give way to a verdict: it would otherwise have to
 * share the cores, and to set up a second worktree.
 */
export class SpareRuns {
  private readonly queue = new PQueue({ concurrency: 1 });
  private readonly verdicts = new Set<Promise<unknown>>();
  private current?: { yielding: AbortController; ended: Promise<unknown> };

  constructor(private readonly parts: TrialNeeds) {}

  /** The spare run that this interrupts starts again afterwards. */
  giveWayTo<Value>(verdict: () => Promise<Value>): Promise<Value> {
    this.current?.yielding.abort();
    const reached = Promise.resolve(this.current?.ended).then(verdict);
    const ended: Promise<unknown> = reached.catch(() => undefined).finally(() => this.verdicts.delete(ended));
    this.verdicts.add(ended);
    return reached;
  }

  attempts(head: CommitId | undefined, signal: AbortSignal): Attempt {
    const { setup } = this.parts.settings().worktree;
    return (tree, steps) => {
      const run = async (): Promise<StepResult[] | undefined> => {
        for (;;) {
          while (this.verdicts.size > 0) await abortable(Promise.all(this.verdicts), signal);
          signal.throwIfAborted();
          const yielding = new AbortController();
          const results = this.run(tree, steps, {
            head,
            setup,
            signal: AbortSignal.any([signal, yielding.signal]),
          });
          this.current = { yielding, ended: results.catch(() => undefined) };
          await this.current.ended;
          if (!yielding.signal.aborted) return results;
        }
      };
      const results = this.queue.add(run);
      // A run that is stopped still has a worktree to give back.
      this.parts.chores.add(results.catch(() => undefined));
      return abortable(results, signal);
    };
  }

  private async run(
    tree: TreeId,
    steps: CommandStep[],
    options: { head?: CommitId; setup: CommandStep[]; signal: AbortSignal },
  ): Promise<StepResult[] | undefined> {
    const { presence } = this.parts;
    await presence.announce();
    const owner = presence.newLease('verify');
    const trials = new Trials(verifierParts(this.parts), { ...options, owner, onWait: () => undefined });
    try {
      let trial = await trials.first(tree, steps);
      // The other command may have held a port.
      if (trial.hadCompany && trial.checks.some(hasFailed)) trial = await trials.again(tree, steps);
      return trial.setupFailure ? undefined : trial.checks;
    } finally {
      await trials.release();
    }
  }
}
