import { mkdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { CommandStep } from '../../contract/settings';
import type { RepoPath } from '../../git/core/ids';
import { parentsOf } from '../../git/core/paths';
import type { Repository } from '../../git/core/repository';
import type { WorktreePool } from '../../git/pool/pool';
import { removeTree } from '../../git/pool/removal';
import type { Worktree } from '../../git/pool/worktree';
import { statIfPresent } from '../../git/pool/worktree-disk';
import type { Snapshot } from '../../git/snapshots/snapshot';
import type { Shell } from '../../shell/shell';
import type { StepOptions, StepResult } from '../../shell/step';
import { include } from './include';
import { setupKey } from './inputs';
import { install, type InstallOptions } from './install';
import { ProvisionRecord } from './record';
import { JointSteps } from './joint-steps';
import type { Batch, Stock } from './stock';

export interface SupplierParts {
  repository: Repository;
  shell: Shell;
  stock(): Promise<Stock>;
  /** Set-up runs in one of the checks' worktrees, which is then ready for the first verdict. */
  checksPool(): WorktreePool;
  newOwner(): Promise<string>;
}

export interface SupplyOptions extends InstallOptions {
  /** The user's files, which no task has changed. Without them, only a batch that exists is used. */
  own?: Pick<Snapshot, 'commit' | 'tree'>;
}

/** Whether all that set-up did is in its outputs. It may also have changed included files, or fetched submodules. */
async function isAllInOutputs(
  worktree: Worktree,
  { copies }: ProvisionRecord,
  startedAt: number,
): Promise<boolean> {
  const loose = new Set(await worktree.untracked());
  for (const path of copies.keys()) {
    const stats = loose.has(path) ? await statIfPresent(join(worktree.root, path)) : undefined;
    if (!stats || stats.ctimeMs > startedAt) return false;
  }
  return !(await statIfPresent(join(worktree.recordDir, 'git', 'modules')));
}

async function isVacant({ root }: Worktree, path: RepoPath): Promise<boolean> {
  for (const parent of parentsOf(path))
    if ((await statIfPresent(join(root, parent)))?.isDirectory() === false) return false;
  return !(await statIfPresent(join(root, path)));
}

/** Runs set-up once for each key, on the user's own files, and gives every worktree a copy of what it made. */
export class Supplier {
  private readonly runs = new JointSteps<StepResult | undefined>();

  constructor(private readonly parts: SupplierParts) {}

  /** Makes the batch if there is none. Returns the step that failed, if one did. */
  async prepare(key: string, options: SupplyOptions): Promise<StepResult | undefined> {
    const { repository, stock } = this.parts;
    const { own, setup } = options;
    if (!own || (await (await stock()).find(key))) return undefined;
    if (!this.runs.has(key) && (await setupKey(repository, own.tree, setup)) !== key) return undefined;
    return this.runs.join(key, options, (shared) => this.make(key, own, setup, shared));
  }

  /** Returns the batch's notes, or nothing if the worktree needs a set-up of its own. */
  async deliver(
    key: string,
    worktree: Worktree,
    record: ProvisionRecord,
    options: SupplyOptions,
  ): Promise<Batch['notes'] | undefined> {
    const stock = await this.parts.stock();
    const batch = await stock.find(key);
    if (!batch?.contents) return undefined;
    const { outputs } = batch.contents;
    const fits = async (): Promise<boolean> =>
      (await Promise.all(outputs.map((path) => isVacant(worktree, path)))).every(Boolean);
    if (!(await fits())) return undefined;

    const staged = join(worktree.leaseDir, 'batch');
    let delivered = false;
    const moveIn = async (): Promise<void> => {
      if (!(await fits())) return;
      record.outputs = [...new Set([...record.outputs, ...outputs])];
      await record.save();
      await removeTree(worktree.cacheDir);
      const places = [worktree.cacheDir, ...outputs.map((path) => join(worktree.root, path))];
      for (const [index, place] of places.entries()) {
        await mkdir(dirname(place), { recursive: true });
        await rename(join(staged, `${index}`), place);
      }
      await record.seal();
      delivered = true;
    };
    try {
      await removeTree(staged);
      await stock.copyOut(key, batch, staged, worktree, options.signal);
      await (options.betweenWrites?.(moveIn) ?? moveIn());
    } finally {
      await removeTree(staged);
    }
    return delivered ? batch.notes : undefined;
  }

  stop(): Promise<void> {
    return this.runs.stop();
  }

  private async make(
    key: string,
    own: NonNullable<SupplyOptions['own']>,
    setup: CommandStep[],
    options: StepOptions,
  ): Promise<StepResult | undefined> {
    const { parts } = this;
    const [pool, owner, stock] = await Promise.all([parts.checksPool(), parts.newOwner(), parts.stock()]);
    // Another run may have ended since this one was asked for.
    if (await stock.find(key)) return undefined;
    try {
      const worktree = await pool.acquire(owner, own.commit, options.signal);
      const record = await ProvisionRecord.open(worktree);
      // What is there may have been made from a task's files.
      await record.startOver();
      await include(parts.repository, worktree, record, false);
      record.tainted = true;
      await record.save();
      const [notes, startedAt]: [string[], number] = [[], Date.now()];
      const failure = await install(parts, worktree, record, { ...options, setup }, notes);
      if (failure) return failure;
      await Object.assign(record, { key, tainted: false }).save();
      const whole = await isAllInOutputs(worktree, record, startedAt);
      await stock.add(key, worktree, notes, whole ? record.outputs : undefined);
      await stock.sweep();
      return undefined;
    } finally {
      await pool.release(owner);
    }
  }
}
