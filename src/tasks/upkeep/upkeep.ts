import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { DeputyError, messageOf } from '../../contract/errors';
import type { Subscription } from '../../contract/events';
import { followFolder } from '../../store/windows/follow-folder';
import type { Merges } from '../merge/merges';
import type { Uses } from '../parts/parts';
import { journalFile } from '../state/ledger';
import { cleanUp, diskUse, reclaim } from './clean-up';
import type { CleanUp } from './clean-up';
import { expire, isExpiryDue } from './expiry';
import { accountOfCut } from './losses';
import { recoverTasks } from './recovery';

/** Follows what other windows write, and mends what dead ones leave. */
export class Upkeep {
  private following: Subscription | undefined;
  private serving = false;
  private patrolling = false;
  private complaint: string | undefined;

  constructor(
    private readonly parts: Uses<
      'audit' | 'chores' | 'editor' | 'ledger' | 'presence' | 'repository' | 'warn' | 'worktrees'
    >,
    private readonly merges: Merges,
    private readonly closed: AbortSignal,
  ) {}

  cleanUp(): Promise<CleanUp> {
    return cleanUp(this.parts);
  }

  diskUse(): Promise<number> {
    return diskUse(this.parts);
  }

  /** Settles a merge that a dead window left half done, and ends its tasks as interrupted. */
  async recover(): Promise<void> {
    const { ledger } = this.parts;
    ledger.refresh();
    if (ledger.state.landings.size > 0) await this.merges.recover();
    await recoverTasks(this.parts, this.closed);
  }

  async follow(): Promise<void> {
    const { parts } = this;
    const { ledger, repository } = parts;
    const journal = journalFile(repository.stateDir);
    for (const problem of ledger.problems) parts.warn(problem);
    ledger.onDidFindProblem((problem) => parts.warn(problem));
    this.following = followFolder(repository.stateDir, (name) => {
      // Mending a deleted journal at once would get in the way of the command that is deleting its folder.
      if (name !== undefined && (name !== basename(journal) || !existsSync(journal))) return;
      void this.guarded(async () => ledger.refresh());
      if (name === undefined) parts.chores.add(this.patrol());
    });
    await this.guarded(async () => {
      const account = await accountOfCut(parts);
      if (account) parts.warn(account);
    });
  }

  async serve(): Promise<void> {
    const { parts } = this;
    this.serving = true;
    parts.ledger.checkpointIfDue();
    await this.patrol();
    if (parts.ledger.state.tasks.size > 0) parts.chores.add(this.tidy());
  }

  dispose(): void {
    this.following?.dispose();
  }

  private async tidy(): Promise<void> {
    const { parts } = this;
    await reclaim(parts, { visited: false });
    await parts.presence.forgetDead();
    if (!isExpiryDue(parts)) return;
    await Promise.all([parts.worktrees.pool('child').sweep({}), parts.worktrees.pool('verify').sweep({})]);
    await expire(parts);
  }

  /** A passive process recovers only while it waits, since a dead window's task would never end otherwise. */
  private async patrol(): Promise<void> {
    const { ledger } = this.parts;
    if (this.patrolling || !(this.serving || ledger.waiters.size > 0)) return;
    this.patrolling = true;
    await this.guarded(() =>
      this.recover().catch((error: unknown) => {
        const why = `The journal cannot be kept up here, so the wait might never end. ${messageOf(error)}`;
        if (!this.serving) ledger.endWaits(new DeputyError('storage', why));
        throw error;
      }),
    );
    this.patrolling = false;
  }

  private async guarded(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (messageOf(error) !== this.complaint) this.parts.warn(messageOf(error));
      this.complaint = messageOf(error);
    }
  }
}
