import { watch } from 'node:fs';
import type { FSWatcher } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { basename } from 'node:path';
import { messageOf } from '../../contract/errors';
import { reclaim } from './clean-up';
import type { Context } from '../parts/parts';
import { expire, isExpiryDue } from './expiry';
import { journalFile } from '../state/ledger';
import type { Merges } from '../merge/merges';
import { hasEnded } from '../state/record';
import { recoverTasks } from './recovery';

const PATROL_MS = 3_000;

/** Follows what other windows write, and mends what dead ones leave. It sleeps while nothing is unfinished. */
export class Upkeep {
  private watcher: FSWatcher | undefined;
  private timer: NodeJS.Timeout | undefined;
  private complaint: string | undefined;

  constructor(
    private readonly context: Context,
    private readonly merges: Merges,
    private readonly closed: AbortSignal,
  ) {}

  async start(): Promise<void> {
    const { context } = this;
    const { stateDir } = context.repository;
    await this.guarded(async () => {
      await mkdir(stateDir, { recursive: true });
      const journal = basename(journalFile(stateDir));
      const follow = (_: string, name: string | null): void => {
        if (name === journal) void this.guarded(async () => context.ledger.refresh());
      };
      this.watcher = watch(stateDir, { persistent: false }, follow).on('error', () => this.watcher?.close());
    });
    context.ledger.onDidApply(() => this.schedule());
    await this.guarded(() => this.recover());
    this.schedule();
    if (context.ledger.state.tasks.size > 0) context.inBackground(this.tidy());
  }

  dispose(): void {
    this.watcher?.close();
    clearTimeout(this.timer);
  }

  private async tidy(): Promise<void> {
    const { context } = this;
    await reclaim(context, { visited: false });
    await context.presence.forgetDead();
    if (!isExpiryDue(context)) return;
    await Promise.all([
      context.worktrees.pool('child').sweep({}),
      context.worktrees.pool('verify').sweep({}),
    ]);
    await expire(context);
  }

  private async recover(): Promise<void> {
    const { ledger } = this.context;
    ledger.refresh();
    if (ledger.state.landings.size > 0) await this.merges.recover();
    await recoverTasks(this.context, this.closed);
  }

  private schedule(): void {
    if (this.timer || this.closed.aborted) return;
    const { ledger, presence } = this.context;
    if (ledger.state.landings.size === 0 && ledger.unsettled().every(hasEnded)) return;
    const patrol = async (): Promise<void> => {
      await presence.beat();
      await this.guarded(() => this.recover());
      this.timer = undefined;
      this.schedule();
    };
    this.timer = setTimeout(() => this.context.inBackground(patrol()), PATROL_MS).unref();
  }

  private async guarded(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (messageOf(error) !== this.complaint) this.context.warn(messageOf(error));
      this.complaint = messageOf(error);
    }
  }
}
