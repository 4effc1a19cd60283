import type { CommandStep } from '../../contract/settings';
import { proposeCommands } from '../../verify/proposals';
import type { Uses } from '../parts/parts';
import type { Runs } from '../run/runs';
import type { MergeRecord, StoredVerification } from '../state/events';
import { withPredecessors } from '../state/lineage';
import { holdsScope } from '../state/record';
import type { TaskRecord } from '../state/record';
import { setKey } from '../state/state';
import type { CheckRun, Checks, VerifyOptions } from './checks';
import { discard, restore } from './discard';
import { failurePrompt } from './failure-note';
import { previewOf } from './merge-preview';
import type { MergePreview } from './merge-preview';
import type { MergeOptions, MergeResult, Merges } from './merges';
import { select } from './selection';

/** All that can become of a result: it is verified and merged, or discarded, and either can be taken back. */
export class Gate {
  constructor(
    private readonly parts: Uses<
      | 'audit'
      | 'chores'
      | 'editor'
      | 'ledger'
      | 'place'
      | 'repository'
      | 'settings'
      | 'snapshots'
      | 'worktrees'
    >,
    private readonly checks: Checks,
    private readonly merges: Merges,
    private readonly runs: Pick<Runs, 'followUp' | 'cancel'>,
  ) {}

  async preview(ids: string[]): Promise<MergePreview> {
    return previewOf(this.parts, await select(this.parts, ids));
  }

  /** The newest verdict for these tasks and their predecessors, whether or not it is stale. */
  lastVerification(ids: string[]): StoredVerification | undefined {
    const { ledger } = this.parts;
    const together = withPredecessors(ledger, ids).filter(holdsScope);
    return ledger.state.verifications.get(setKey(together.map((task) => task.id)));
  }

  checkRuns(): CheckRun[] {
    return this.checks.runs();
  }

  stopChecks(ids: string[]): Promise<void> {
    return this.checks.stop(ids);
  }

  async proposals(): Promise<{ checks: CommandStep[]; setup: CommandStep[] }> {
    const { repository, snapshots } = this.parts;
    return proposeCommands(repository.tree((await snapshots.take()).commit), repository.prefix);
  }

  verify(ids: string[], options?: VerifyOptions): Promise<StoredVerification> {
    return this.checks.verify(ids, options);
  }

  merge(ids: string[], options?: MergeOptions): Promise<MergeResult> {
    return this.merges.merge(ids, options);
  }

  /** Edits to other files while the checks run do not block it. They are named and logged. */
  async verifyAndMerge(ids: string[], options: MergeOptions = {}): Promise<MergeResult> {
    await this.checks.verify(ids, { interactive: true });
    return this.merges.merge(ids, { ...options, anyway: true }, true);
  }

  /** `ids` are the tasks that were verified together. */
  async sendFailureBack(id: string, ids: string[] = [id]): Promise<TaskRecord> {
    return this.runs.followUp(id, failurePrompt(this.lastVerification(ids)));
  }

  lastMerge(): MergeRecord | undefined {
    return this.merges.last();
  }

  undo(): Promise<MergeResult> {
    return this.merges.undo();
  }

  async discard(idOrName: string): Promise<void> {
    const { id } = await this.runs.cancel(idOrName);
    await this.checks.stop([id]);
    await discard(this.parts, id);
  }

  restore(id: string): Promise<TaskRecord> {
    return restore(this.parts, id);
  }

  async visitWorktree(id: string): Promise<string> {
    return this.parts.worktrees.visit((await this.parts.ledger.resolve(id)).id);
  }
}
