import { watch } from 'node:fs';
import type { FSWatcher } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { basename } from 'node:path';
import { messageOf } from '../../contract/errors';
import type { Merges } from '../merge/merges';
import type { Uses } from '../parts/parts';
import { journalFile } from '../state/ledger';
import { hasEnded } from '../state/record';
import { cleanUp, diskUse, reclaim } from './clean-up';
import type { CleanUp } from './clean-up';
import { expire, isExpiryDue } from './expiry';
import { recoverTasks } from './recovery';

const PATROL_MS = 3_000;

/** Follows what other windows write, and mends what dead ones leave. It sleeps while nothing is unfinished. */
export class Upkeep {
  private watcher: FSWatcher | undefined;
  private timer: NodeJS.Timeout | undefined;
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

  async follow(): Promise<void> {
    const { parts } = this;
    const { stateDir } = parts.repository;
    await this.guarded(async () => {
      await mkdir(stateDir, { recursive: true });
      const journal = basename(journalFile(stateDir));
      const follow = (_: string, name: string | null): void => {
        if (name === journal) void this.guarded(async () => parts.ledger.refresh());
      };
      this.watcher = watch(stateDir, { persistent: false }, follow).on('error', () => this.watcher?.close());
    });
  }

  async serve(): Promise<void> {
    const { parts } = this;
    parts.ledger.checkpointIfDue();
    parts.ledger.onDidApply(() => this.schedule());
    await this.guarded(() => this.recover());
    this.schedule();
    if (parts.ledger.state.tasks.size > 0) parts.chores.add(this.tidy());
  }

  dispose(): void {
    this.watcher?.close();
    clearTimeout(this.timer);
  }

  private async tidy(): Promise<void> {
    const { parts } = this;
    await reclaim(parts, { visited: false });
    await parts.presence.forgetDead();
    if (!isExpiryDue(parts)) return;
    await Promise.all([parts.worktrees.pool('child').sweep({}), parts.worktrees.pool('verify').sweep({})]);
    await expire(parts);
  }

  private async recover(): Promise<void> {
    const { ledger } = this.parts;
    ledger.refresh();
    if (ledger.state.landings.size > 0) await this.merges.recover();
    await recoverTasks(this.parts, this.closed);
  }

  private schedule(): void {
    if (this.timer || this.closed.aborted) return;
    const { ledger, presence } = this.parts;
    if (ledger.state.landings.size === 0 && ledger.unsettled().every(hasEnded)) return;
    const patrol = async (): Promise<void> => {
      await presence.beat();
      await this.guarded(() => this.recover());
      this.timer = undefined;
      this.schedule();
    };
    this.timer = setTimeout(() => this.parts.chores.add(patrol()), PATROL_MS).unref();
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
