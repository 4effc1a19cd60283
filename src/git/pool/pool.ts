import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import AsyncLock from 'async-lock';
import PQueue from 'p-queue';
import { messageOf } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import type { CommitId } from '../core/ids';
import type { Repository } from '../core/repository';
import { Leases, type Lease } from './leases';
import { poolFolder, requireOutside } from './root';
import { bytesBelow } from './walks';
import { Worktree, WorktreeFailure } from './worktree';
import { unregisterMissing } from './worktree-registration';

export { defaultWorktreeRoot } from './root';

const IDLE_MILLISECONDS = LIMITS.idleWorktreeDays * 24 * 3_600_000;
/** A scrub this old belongs to a window that died. */
const ABANDONED_SCRUB_MILLISECONDS = 10 * 60_000;
/** More checkouts at once finish no sooner, and starve the children that are reading. */
const AT_ONCE = Math.max(2, Math.min(4, Math.floor(availableParallelism() / 2)));

type Fill = (worktree: Worktree) => Promise<void>;

interface Order {
  owner: string;
  commit: CommitId;
  signal?: AbortSignal;
  furnish?: Fill;
}

/** Lends worktrees and reuses them. It has no timer: it works only when called, and shortly after. */
export class WorktreePool {
  private readonly folder: Promise<string>;
  private readonly leases: Promise<Leases>;
  private readonly turns = new AsyncLock();
  private readonly scrubs = new Set<Promise<unknown>>();
  private readonly checkouts = new PQueue({ concurrency: AT_ONCE });
  private readonly scrubbing = new PQueue({ concurrency: AT_ONCE });
  private readonly sweeping = new PQueue({ concurrency: 1 });

  constructor(
    private readonly repository: Repository,
    options: { root: string; kind: 'child' | 'verify' },
  ) {
    this.folder = poolFolder(repository, options.root, options.kind);
    this.leases = this.folder.then((folder) => new Leases(folder));
    // Cleaning gives way to checkouts, unless one waits for it.
    this.checkouts.on('active', () => this.scrubbing.pause()).on('idle', () => this.scrubbing.start());
  }

  /**
   * The owner's own worktree, untouched, if it has one. Otherwise a clean one at the commit, which `find`
   * gives to nobody until `furnish` is done with it.
   */
  acquire(owner: string, commit: CommitId, signal?: AbortSignal, furnish?: Fill): Promise<Worktree> {
    return this.turns.acquire(owner, async () => {
      const own = await this.find(owner);
      if (own) return own;
      requireOutside(this.repository, await this.folder);
      try {
        // Any lease left is for a worktree that a crash left half made, or that was deleted by hand.
        for (const lease of await this.leasesOf(owner)) await this.doom(lease);
        const order = { owner, commit, signal, furnish };
        return await this.checkouts.add(async () => (await this.reuse(order)) ?? this.create(order));
      } catch (error) {
        signal?.throwIfAborted();
        throw new WorktreeFailure(
          `A worktree could not be made in ${await this.folder}. ${messageOf(error)}`,
        );
      }
    });
  }

  async find(owner: string): Promise<Worktree | undefined> {
    const lease = (await this.leasesOf(owner)).find(({ state }) => state === 'held');
    const worktree = lease && (await this.worktreeOf(lease));
    return (await worktree?.exists()) ? worktree : undefined;
  }

  /** Also those whose worktree is half made or gone, so that they can be released. */
  async owners(): Promise<string[]> {
    const leases = await (await this.leases).all();
    return [...new Set(leases.map(({ owner }) => owner).filter(Boolean))];
  }

  /** Gives up whatever is in the owner's worktree. Cleaning and deleting go on in the background. */
  release(owner: string): Promise<void> {
    return this.turns.acquire(owner, async () => {
      for (const lease of await this.leasesOf(owner)) {
        if (lease.state !== 'held') await this.doom(lease);
        else this.scrubLater(await (await this.leases).change(lease, 'scrubbing'));
      }
    });
  }

  /** Deletes idle worktrees past the cap or the age limit, or all idle ones. Never one that has an owner. */
  async sweep({ all = false }: { all?: boolean } = {}): Promise<void> {
    await Promise.all(this.scrubs);
    await this.sweeping.add(() => this.deleteSurplus(all));
  }

  async diskUse(): Promise<number> {
    return bytesBelow(await this.folder);
  }

  /** Resolves when the cleaning and deleting in the background are done. */
  async idle(): Promise<void> {
    await Promise.all(this.scrubs);
    await this.sweeping.onIdle();
  }

  private async reuse({ owner, commit, signal, furnish }: Order): Promise<Worktree | undefined> {
    const leases = await this.leases;
    for (;;) {
      signal?.throwIfAborted();
      const scrubs = [...this.scrubs];
      const [idle] = await leases.inState('idle');
      if (!idle && scrubs.length === 0) return undefined;
      const lease = idle ? await leases.change(idle, 'preparing', owner) : await this.hurry(scrubs);
      if (!lease) continue;
      // On failure the caller makes a new worktree, which reports the cause if it lasts.
      return this.prepare(lease, (worktree) => worktree.moveTo(commit, signal), furnish).catch(
        () => undefined,
      );
    }
  }

  private async hurry(scrubs: Promise<unknown>[]): Promise<undefined> {
    this.scrubbing.start();
    await Promise.race(scrubs);
  }

  private async create({ owner, commit, signal, furnish }: Order): Promise<Worktree> {
    signal?.throwIfAborted();
    return this.prepare(
      await (await this.leases).create(owner),
      (worktree) => worktree.create(commit, signal),
      furnish,
    );
  }

  private async prepare(lease: Lease, fill: Fill, furnish?: Fill): Promise<Worktree> {
    const worktree = await this.worktreeOf(lease);
    try {
      await fill(worktree);
      await furnish?.(worktree);
      if (await (await this.leases).change(lease, 'held', lease.owner)) return worktree;
      throw new Error('It was deleted while it was being prepared.');
    } catch (error) {
      await this.doom(lease);
      throw error;
    }
  }

  private scrubLater(lease: Lease | undefined): void {
    if (!lease) return;
    const scrub = this.scrubbing
      .add(async () => {
        const leases = await this.leases;
        if ((await leases.inState('idle')).length >= LIMITS.idleWorktrees) return this.doom(lease);
        await (await this.worktreeOf(lease)).scrub();
        await leases.change(lease, 'idle');
        this.sweepLater();
      })
      .catch(() => this.doom(lease))
      // If even that fails, a later sweep finds the old lease and deletes the worktree.
      .catch(() => undefined)
      .finally(() => this.scrubs.delete(scrub));
    this.scrubs.add(scrub);
  }

  private async doom(lease: Lease): Promise<void> {
    await (await this.leases).change(lease, 'doomed');
    this.sweepLater();
  }

  private sweepLater(): void {
    // What cannot be deleted now stays doomed, and `sweep` reports why.
    if (this.sweeping.size === 0) this.sweeping.add(() => this.deleteSurplus(false)).catch(() => undefined);
  }

  private async deleteSurplus(all: boolean): Promise<void> {
    const leases = await this.leases;
    const now = Date.now();
    const surplus = (await leases.inState('idle')).filter(
      ({ since }, rank) => all || rank >= LIMITS.idleWorktrees || now - since > IDLE_MILLISECONDS,
    );
    const abandoned = (await leases.inState('scrubbing')).filter(
      ({ since }) => all || now - since > ABANDONED_SCRUB_MILLISECONDS,
    );
    for (const lease of [...surplus, ...abandoned]) await leases.change(lease, 'doomed');

    const failures: unknown[] = [];
    for (const lease of await leases.inState('doomed')) {
      await (await this.worktreeOf(lease)).destroy().then(
        () => leases.end(lease),
        (error: unknown) => failures.push(error),
      );
    }
    await unregisterMissing(this.repository, await this.folder);
    if (failures.length > 0)
      throw new WorktreeFailure(`A worktree could not be deleted. ${messageOf(failures[0])}`);
  }

  private async leasesOf(owner: string): Promise<Lease[]> {
    return (await (await this.leases).all()).filter((lease) => lease.owner === owner);
  }

  private async worktreeOf({ slot }: Lease): Promise<Worktree> {
    return new Worktree(this.repository, join(await this.folder, slot));
  }
}
