import type { RepoPath, TreeId } from '../../git/core/ids';
import type { Worktree } from '../../git/pool/worktree';
import type { StepResult } from '../../shell/step';
import { include } from './include';
import { setupInputsAmong, setupKey } from './inputs';
import { install } from './install';
import { ProvisionRecord } from './record';
import { Supplier, type SupplierParts, type SupplyOptions } from './supplier';

const PACKAGES = /(^|\/)(node_modules|vendor|Pods|venv|\.[^/]+|[^/]+\.egg-info)(\/|$)/;

export interface ProvisionOptions extends SupplyOptions {
  /** Asked only when set-up has to run. The key stands for the steps and their inputs in the tree. */
  approve?: (pending: { tree: TreeId; key: string }) => Promise<boolean>;
  /** The files are somebody else's. They get none of the user's ignored files, and nothing is kept for reuse. */
  foreign?: boolean;
}

export type Provision = { notes: string[] } & (
  { kind: 'ready' } | { kind: 'declined'; key: string } | { kind: 'failed'; key: string; failure: StepResult }
);

/** Gives a worktree what git does not: chosen ignored files, and whatever set-up installs. */
export class Provisioner {
  private readonly supplier: Supplier;

  constructor(private readonly parts: SupplierParts) {
    this.supplier = new Supplier(parts);
  }

  /** Stops a set-up that runs for several worktrees. */
  stop(): Promise<void> {
    return this.supplier.stop();
  }

  /** What set-up made besides packages. It may have come from other files than the worktree now has. */
  async builtOutputs(worktree: Worktree): Promise<RepoPath[]> {
    return (await ProvisionRecord.open(worktree)).outputs.filter((path) => !PACKAGES.test(path));
  }

  /** Call before each command. It does only what is not yet done, and leaves the worktree's own files alone. */
  async ensure(worktree: Worktree, options: ProvisionOptions): Promise<Provision> {
    const record = await ProvisionRecord.open(worktree);
    const provision = await this.provide(worktree, record, options);
    await record.markUsed();
    return provision;
  }

  private async provide(
    worktree: Worktree,
    record: ProvisionRecord,
    options: ProvisionOptions,
  ): Promise<Provision> {
    const { repository } = this.parts;
    const { setup, approve, foreign = false } = options;
    if (setup.length === 0) {
      await this.dropStaleSetup(record);
      return { kind: 'ready', notes: await include(repository, worktree, record, foreign) };
    }

    const changed = await worktree.changed();
    const tree = await worktree.captureTree(changed);
    const key = await setupKey(repository, tree, setup);
    const current = key === record.key;
    if (!current) await this.dropStaleSetup(record);
    const notes = await include(repository, worktree, record, foreign);
    if (current) return { kind: 'ready', notes };
    if (approve && !(await approve({ tree, key }))) return { kind: 'declined', key, notes };

    // Until it has ended well, nothing here is fit for another owner.
    const reusable =
      !foreign && !record.tainted && setupInputsAmong(changed, setup, repository.prefix).length === 0;
    Object.assign(record, { key: undefined, tainted: true });
    await record.save();
    const failure = await this.setUp(worktree, record, { ...options, key, tree }, notes);
    if (!failure) Object.assign(record, { key, tainted: !reusable || record.used });
    await record.save();
    return failure ? { kind: 'failed', key, failure, notes } : { kind: 'ready', notes };
  }

  private async setUp(
    worktree: Worktree,
    record: ProvisionRecord,
    options: ProvisionOptions & { key: string; tree: TreeId },
    notes: string[],
  ): Promise<StepResult | undefined> {
    const { key, tree, own, foreign, signal } = options;
    // Only in the sandbox is all that set-up writes known to be in the worktree and its cache.
    if (!foreign && (await this.parts.shell.confines(options.unsandboxed))) {
      // Whatever keeps a worktree from getting a copy, such as a full disk, its own set-up can still explain.
      const passOver = (): undefined => void signal.throwIfAborted();
      const failure = await this.supplier.prepare(key, options).catch(passOver);
      // A task's changes may be what mends it.
      if (failure && tree === own?.tree) return failure;
      const delivered = await this.supplier.deliver(key, worktree, record, options).catch(passOver);
      if (delivered) return void notes.push(...delivered);
    }
    return install(this.parts, worktree, record, options, notes);
  }

  /** A new owner must not find packages that its own lockfile does not name. */
  private async dropStaleSetup(record: ProvisionRecord): Promise<void> {
    if (record.used || (record.key === undefined && record.outputs.length === 0)) return;
    await record.remove([...record.copies.keys(), ...record.outputs]);
    record.key = undefined;
    await record.seal();
  }
}
