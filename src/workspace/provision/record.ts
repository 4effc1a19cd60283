import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { RepoPath } from '../../git/core/ids';
import { removeContents } from '../../git/pool/removal';
import type { Worktree } from '../../git/pool/worktree';
import { ifAbsent, statIfPresent } from '../../git/pool/worktree-disk';
import { isAtOrBelow } from '../../git/pool/worktree-provided';

export const storedPath = z.custom<RepoPath>((value) => typeof value === 'string');
const recordSchema = z.object({
  copies: z.array(z.tuple([storedPath, z.string()])).default([]),
  outputs: z.array(storedPath).default([]),
  key: z.string().optional(),
  tainted: z.boolean().default(false),
});

/** What has been provided to one worktree, and whether its next owner may have it. */
export class ProvisionRecord {
  /** Files from `.worktreeinclude`, with the stamps of their sources. */
  readonly copies: Map<RepoPath, string>;
  /** What set-up made. */
  outputs: RepoPath[];
  /** Of the last set-up, if it succeeded. */
  key?: string;
  /** A task may have shaped what is here. */
  tainted: boolean;

  private constructor(
    private readonly worktree: Worktree,
    stored: z.infer<typeof recordSchema>,
    /** The present owner has run a command. */
    readonly used: boolean,
  ) {
    this.copies = new Map(stored.copies);
    this.outputs = stored.outputs;
    this.key = stored.key;
    this.tainted = stored.tainted;
  }

  static async open(worktree: Worktree): Promise<ProvisionRecord> {
    const [text, used] = await Promise.all([
      readFile(join(worktree.recordDir, 'provision.json'), 'utf8').catch(ifAbsent),
      statIfPresent(join(worktree.leaseDir, 'used')),
    ]);
    const record = new ProvisionRecord(
      worktree,
      recordSchema.parse(JSON.parse(text ?? '{}')),
      used !== undefined,
    );
    if (record.tainted && !record.used) await record.startOver();
    return record;
  }

  /** Takes provided paths off the disk, but no tracked file that has since appeared at or below one. */
  async remove(paths: RepoPath[]): Promise<void> {
    if (paths.length === 0) return;
    const untracked = await this.worktree.untracked();
    const [doomed, loose] = [new Set(paths), new Set(untracked)];
    const whole = paths.filter((each) => isAtOrBelow(each, loose));
    await this.worktree.restore([
      ...new Set([...whole, ...untracked.filter((each) => isAtOrBelow(each, doomed))]),
    ]);
    for (const each of paths) this.copies.delete(each);
    this.outputs = this.outputs.filter((each) => !doomed.has(each));
  }

  /** Keeps all that is provided out of results, and takes its present state as clean. */
  async seal(): Promise<void> {
    this.tainted ||= this.used;
    await this.save();
    try {
      await this.worktree.setProvided([...new Set([...this.copies.keys(), ...this.outputs])]);
    } catch (error) {
      // An older seal may still hold, and the next owner would take what that leaves out for present.
      this.tainted = true;
      await this.save();
      throw error;
    }
  }

  async save(): Promise<void> {
    const { outputs, key, tainted } = this;
    const file = join(this.worktree.recordDir, 'provision.json');
    await writeFile(`${file}.new`, JSON.stringify({ copies: [...this.copies], outputs, key, tainted }));
    await rename(`${file}.new`, file);
  }

  async markUsed(): Promise<void> {
    if (!this.used) await writeFile(join(this.worktree.leaseDir, 'used'), '');
  }

  async startOver(): Promise<void> {
    await this.remove([...this.copies.keys(), ...this.outputs]);
    await removeContents(this.worktree.cacheDir);
    this.key = undefined;
    this.tainted = false;
    await this.seal();
  }
}
