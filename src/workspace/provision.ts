import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { CommandStep } from '../contract/settings';
import { mapInBatches } from '../git/core/batches';
import { entriesBetween } from '../git/core/changes';
import { joinFields } from '../git/core/command';
import type { RepoPath, TreeId } from '../git/core/ids';
import { parentsOf } from '../git/core/paths';
import type { Repository } from '../git/core/repository';
import { withScratch } from '../git/core/scratch';
import type { Worktree } from '../git/pool/worktree';
import { isAtOrBelow } from '../git/pool/worktree-provided';
import type { Shell } from '../shell/shell';
import { runStep, type StepOptions, type StepResult } from '../shell/step';
import { copyIncluded, findIncluded } from './provision-include';
import { setupInputsAmong, setupKey } from './provision-inputs';
import { ProvisionRecord } from './provision-record';
import { withSetupGit } from './task-commands-private-git';
import { writtenPaths } from './worktree-files';

export { setupInputsAmong } from './provision-inputs';

export interface ProvisionOptions extends StepOptions {
  setup: CommandStep[];
  /** Asked only when set-up has to run. The key stands for the steps and their inputs in the tree. */
  approve?: (pending: { tree: TreeId; key: string }) => Promise<boolean>;
  /** Given when a child may write files while set-up runs. It holds those writes back during `work`. */
  betweenWrites?: (work: () => Promise<void>) => Promise<void>;
  /** The files are somebody else's. They get none of the user's ignored files, and nothing is kept for reuse. */
  foreign?: boolean;
}

export type Provision = { notes: string[] } & (
  { kind: 'ready' } | { kind: 'declined'; key: string } | { kind: 'failed'; key: string; failure: StepResult }
);

/** Gives a worktree what git does not: chosen ignored files, and whatever set-up installs. */
export class Provisioner {
  constructor(
    private readonly repository: Repository,
    private readonly shell: Shell,
  ) {}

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
    const { setup, approve, foreign = false } = options;
    if (setup.length === 0) {
      await this.dropStaleSetup(record);
      return { kind: 'ready', notes: await this.include(worktree, record, foreign) };
    }

    const changed = await worktree.changed();
    const tree = await worktree.captureTree(changed);
    const key = await setupKey(this.repository, tree, setup);
    const current = key === record.key;
    if (!current) await this.dropStaleSetup(record);
    const notes = await this.include(worktree, record, foreign);
    if (current) return { kind: 'ready', notes };
    if (approve && !(await approve({ tree, key }))) return { kind: 'declined', key, notes };

    // Until it has ended well, nothing here is fit for another owner.
    const reusable =
      !foreign && !record.tainted && setupInputsAmong(changed, setup, this.repository.prefix).length === 0;
    Object.assign(record, { key: undefined, tainted: true });
    await record.save();
    const failure = await this.setUp(worktree, record, options, notes);
    if (!failure) Object.assign(record, { key, tainted: !reusable || record.used });
    await record.save();
    return failure ? { kind: 'failed', key, failure, notes } : { kind: 'ready', notes };
  }

  /** A new owner must not find packages that its own lockfile does not name. */
  private async dropStaleSetup(record: ProvisionRecord): Promise<void> {
    if (record.used || (record.key === undefined && record.outputs.length === 0)) return;
    await record.remove([...record.copies.keys(), ...record.outputs]);
    record.key = undefined;
    await record.seal();
  }

  private async include(worktree: Worktree, record: ProvisionRecord, foreign: boolean): Promise<string[]> {
    const { stamps, notes } = foreign
      ? { stamps: new Map<RepoPath, string>(), notes: [] }
      : await findIncluded(this.repository);
    const outdated = [...record.copies.keys()].filter((path) => stamps.get(path) !== record.copies.get(path));
    await record.remove(outdated);
    const missing = [...stamps].filter(([path]) => !record.copies.has(path));
    const outcomes = await mapInBatches(missing, async ([path, stamp]) => {
      const outcome = await copyIncluded(this.repository, worktree.root, path, stamps);
      if (outcome.copied) record.copies.set(path, stamp);
      return outcome;
    });
    if (outdated.length > 0 || outcomes.some(({ copied }) => copied)) await record.seal();
    return [...notes, ...outcomes.flatMap(({ note }) => note ?? [])].slice(0, 10);
  }

  /** Runs the steps up to the first that fails. However that ends, none of their work can enter a result. */
  private async setUp(
    worktree: Worktree,
    record: ProvisionRecord,
    options: ProvisionOptions,
    notes: string[],
  ): Promise<StepResult | undefined> {
    // Taken afresh, since the user may have edited the worktree while being asked.
    const [before, untracked] = await Promise.all([worktree.captureTree(), worktree.untracked()]);
    const tidy = async (): Promise<void> => {
      const written = new Set(options.betweenWrites ? await writtenPaths(worktree) : []);
      const known = new Set(untracked);
      const appeared = (await worktree.untracked()).filter((path) => !known.has(path));
      const made = new Set(await apartFrom(written, appeared, worktree));
      const changed = (await worktree.changed()).filter((path) => !isAtOrBelow(path, made));
      const differences = await entriesBetween(this.repository, before, await worktree.captureTree(changed));
      const touched = differences.filter(({ path }) => !written.has(path));
      const rewritten = touched.filter(({ from }) => from).map(({ path }) => path);
      await this.putBack(worktree, before, rewritten);
      if (rewritten.length > 0)
        notes.push(`Set-up changed ${rewritten.slice(0, 10).join(', ')}; that was undone.`);

      const added = touched.filter(({ from }) => !from).map(({ path }) => path);
      record.outputs = [...new Set([...record.outputs, ...made, ...added])];
      await record.seal();
    };
    try {
      return await withSetupGit(this.repository, worktree, async (ownGitDir) => {
        const { root, folder, tempDir, cacheDir } = worktree;
        const place = { root, folder, tempDir, cacheDir, ownGitDir };
        for (const step of options.setup) {
          const result = await runStep(this.shell, place, step, { ...options, installing: true });
          if (result.exitCode !== 0) return result;
        }
        return undefined;
      });
    } finally {
      await (options.betweenWrites?.(tidy) ?? tidy());
    }
  }

  private async putBack(worktree: Worktree, tree: TreeId, paths: RepoPath[]): Promise<void> {
    if (paths.length === 0) return;
    await withScratch(async (folder) => {
      const place = {
        gitDir: this.repository.gitDir,
        workTree: worktree.root,
        indexFile: join(folder, 'index'),
      };
      await this.repository.git(['-c', 'core.sparseCheckout=false', 'read-tree', tree], place);
      await this.repository.git(['checkout-index', '-f', '-z', '--stdin'], {
        ...place,
        input: joinFields(paths),
      });
    });
  }
}

/** The paths without what a child wrote. A folder that holds some of that is replaced by its other contents. */
async function apartFrom(written: Set<RepoPath>, paths: RepoPath[], { root }: Worktree): Promise<RepoPath[]> {
  const shared = new Set([...written].flatMap((path) => parentsOf(path)));
  const split = async (path: RepoPath): Promise<RepoPath[]> => {
    if (written.has(path)) return [];
    if (!shared.has(path)) return [path];
    const names = await readdir(join(root, path));
    return (await Promise.all(names.map((name) => split(`${path}/${name}` as RepoPath)))).flat();
  };
  return (await Promise.all(paths.map(split))).flat();
}
