import { DeputyError } from '../../contract/errors';
import type { CommandStep } from '../../contract/settings';
import { proposeCommands } from '../../verify/proposals';
import { commandsKey } from '../../verify/verdict';
import type { Uses } from '../parts/parts';
import type { Runs } from '../run/runs';
import type { MergeRecord, StoredVerification } from '../state/events';
import { withPredecessors } from '../state/lineage';
import { hasChanges, holdsScope, isMergeable } from '../state/record';
import type { TaskRecord } from '../state/record';
import { verdictFor } from '../state/state';
import { takeCheckChanges } from './check-changes';
import type { CheckRun, Checks, VerifyOptions } from './checks';
import { conflictsOf, resolveConflicts } from './conflicts';
import type { ConflictFile, Resolution } from './conflicts';
import { canRestore, discard, earlierResults, restore } from './discard';
import { failurePrompt } from './failure-note';
import { previewOf } from './merge-preview';
import type { MergePreview } from './merge-preview';
import type { MergeOptions, MergeResult, Merges } from './merges';
import { widenScope } from './revise';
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

  /** `asCaptured` is quicker: it does not look for edits made by hand in the worktrees. */
  async preview(ids: string[], { asCaptured = false } = {}): Promise<MergePreview> {
    return previewOf(this.parts, await select(this.parts, ids, asCaptured));
  }

  /** The newest verdict for these tasks and their predecessors, whether or not it is stale. */
  lastVerification(ids: string[]): StoredVerification | undefined {
    const { ledger } = this.parts;
    const together = withPredecessors(ledger, ids).filter(holdsScope);
    const { verify, worktree } = this.parts.settings();
    return verdictFor(
      ledger.state,
      together.map((task) => task.id),
      commandsKey(verify.commands, worktree.setup),
    );
  }

  /** The newest verdict on any set of tasks that this one was part of. */
  lastVerificationWith(id: string): StoredVerification | undefined {
    return [...this.parts.ledger.state.verifications.values()].findLast(({ tasks }) => tasks.includes(id));
  }

  checkRuns(): CheckRun[] {
    return this.checks.runs();
  }

  /** Whether runs that only inform are under way for the verdict on these tasks. */
  isExamining(ids: string[]): boolean {
    return this.checks.further.pending().some((tasks) => ids.every((id) => tasks.includes(id)));
  }

  /** Waits for the runs that follow a verdict, such as those that give its `tests`. */
  informed(verification: StoredVerification): Promise<StoredVerification> {
    return this.checks.further.informed(verification);
  }

  stopChecks(ids?: string[]): Promise<void> {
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
    await this.checks.verify(ids, { interactive: true, bare: true });
    return this.merges.merge(ids, { ...options, anyway: true }, true);
  }

  /** Takes what the checks changed, such as a formatter's work, into the results, and checks them again. */
  async takeCheckChanges(ids: string[]): Promise<StoredVerification | undefined> {
    await takeCheckChanges(this.parts, await select(this.parts, ids));
    return this.verifyRevised(ids);
  }

  async conflicts(ids: string[]): Promise<ConflictFile[]> {
    return conflictsOf(this.parts, await select(this.parts, ids));
  }

  async resolveConflicts(ids: string[], resolutions: Resolution[]): Promise<StoredVerification | undefined> {
    await resolveConflicts(this.parts, await select(this.parts, ids), resolutions);
    return this.verifyRevised(ids);
  }

  /** Widens a task's scope to where the user has moved its files. */
  async followRename(ids: string[]): Promise<void> {
    const { candidate } = await select(this.parts, ids);
    if (candidate.kind === 'ready' || !candidate.renamed)
      throw new DeputyError('invalid-request', 'No file has been moved out of its scope.');
    await widenScope(this.parts, candidate.id, candidate.files);
  }

  async settleDeletions(id: string, choice: 'take' | 'put-back'): Promise<TaskRecord> {
    return this.parts.worktrees.settleDeletions((await this.parts.ledger.resolve(id)).id, choice);
  }

  /** `ids` are the tasks that are verified together. A failure can go back before its cause has been found. */
  async sendFailureBack(id: string, ids: string[] = [id]): Promise<TaskRecord> {
    const run = this.checkRuns().find(
      ({ tasks, checks }) => tasks.includes(id) && checks.some(({ exitCode }) => exitCode),
    );
    const { checks = [], culprits = [] } = run
      ? { ...run, culprits: [] }
      : (this.lastVerification(ids) ?? this.lastVerificationWith(id) ?? {});
    return this.runs.followUp(id, failurePrompt(checks, culprits));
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

  canRestore(id: string): boolean {
    return canRestore(this.parts, this.parts.ledger.get(id));
  }

  /** The results that a Redo of this task left behind, and that can be restored. */
  earlierResults(id: string): TaskRecord[] {
    return earlierResults(this.parts, this.parts.ledger.get(id));
  }

  /** Discarded results that this task builds on. It cannot merge until they are restored. */
  discardedBefore(id: string): TaskRecord[] {
    const { ledger } = this.parts;
    return withPredecessors(ledger, ledger.get(id).after).filter(
      (task) => task.disposition === 'discarded' && hasChanges(task),
    );
  }

  async visitWorktree(id: string): Promise<string> {
    return this.parts.worktrees.visit((await this.parts.ledger.resolve(id)).id);
  }

  /** Undefined if no change is left, as when the user kept their own side of every file. */
  private async verifyRevised(ids: string[]): Promise<StoredVerification | undefined> {
    const { ledger, chores, worktrees } = this.parts;
    const named = await Promise.all(ids.map((id) => ledger.resolve(id)));
    const together = withPredecessors(
      ledger,
      named.map(({ id }) => id),
    );
    for (const task of together)
      if (task.worktree && !isMergeable(task)) chores.add(worktrees.release(task.id));
    return together.some(isMergeable) ? this.checks.verify(ids, { interactive: true }) : undefined;
  }
}
