import { randomBytes } from 'node:crypto';
import { mkdir, readdir, rename, rm, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifAbsent, statIfPresent } from './worktree-disk';

export type LeaseState = 'preparing' | 'held' | 'scrubbing' | 'idle' | 'doomed';

export interface Lease {
  slot: string;
  state: LeaseState;
  /** Empty unless preparing or held. */
  owner: string;
}

const TOKEN = /^([0-9a-f]{8})\.(preparing|held|scrubbing|idle|doomed)\.([\w-]*)\.lease$/;

/**
 * Each slot has one empty file, whose name is its state. A change of state is a rename: of two windows
 * only one succeeds, and a killed one leaves either state but no lock.
 */
export class Leases {
  constructor(private readonly folder: string) {}

  async all(): Promise<Lease[]> {
    return ((await readdir(this.folder).catch(ifAbsent)) ?? []).flatMap((name) => {
      const [, slot, state, owner = ''] = TOKEN.exec(name) ?? [];
      return slot
        ? [{ slot, state: state as LeaseState, owner: Buffer.from(owner, 'base64url').toString() }]
        : [];
    });
  }

  /** The most recent first. */
  async inState(state: LeaseState): Promise<(Lease & { since: number })[]> {
    const leases = (await this.all()).filter((lease) => lease.state === state);
    const dated = await Promise.all(
      leases.map(async (lease) => ({
        ...lease,
        since: (await statIfPresent(this.token(lease)))?.mtimeMs ?? 0,
      })),
    );
    return dated.sort((a, b) => b.since - a.since);
  }

  async create(owner: string): Promise<Lease> {
    const lease: Lease = { slot: randomBytes(4).toString('hex'), state: 'preparing', owner };
    // Worktrees hold untracked files and secrets, so other users of the machine are kept out.
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await writeFile(this.token(lease), '', { flag: 'wx' });
    return lease;
  }

  /** Undefined if someone else changed it first. */
  async change(lease: Lease, state: LeaseState, owner = ''): Promise<Lease | undefined> {
    const next = { slot: lease.slot, state, owner };
    const now = new Date();
    try {
      await utimes(this.token(lease), now, now);
      await rename(this.token(lease), this.token(next));
      return next;
    } catch (error) {
      return ifAbsent(error);
    }
  }

  end(lease: Lease): Promise<void> {
    return rm(this.token(lease), { force: true });
  }

  private token({ slot, state, owner }: Lease): string {
    return join(this.folder, `${slot}.${state}.${Buffer.from(owner).toString('base64url')}.lease`);
  }
}
