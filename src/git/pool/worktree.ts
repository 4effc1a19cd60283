import { mkdir, readdir } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { DeputyError } from '../../contract/errors';
import { mapInBatches } from '../core/batches';
import { sideOf, type EntryChange } from '../core/changes';
import type { PathEntry } from '../core/entries';
import type { CommitId, RepoPath, TreeId } from '../core/ids';
import { parentsOf } from '../core/paths';
import type { Repository } from '../core/repository';
import { removeContents, removeTree } from './removal';
import { findGitFolders } from './walks';
import { hasOnlyFoldersAbove, spellingOnDisk, statIfPresent } from './worktree-disk';
import { WorktreeIndex } from './worktree-index';
import { isAtOrBelow, ProvidedFiles } from './worktree-provided';
import { Registration } from './worktree-registration';
import { WorktreeSubmodules } from './worktree-submodules';

/** The worktree could not be made, or is gone. This ends the task, since the child cannot mend it. */
export class WorktreeFailure extends DeputyError {
  constructor(message: string) {
    super('storage', message);
  }
}

/** A detached checkout and the folders that go with it, all inside one slot of a pool. */
export class Worktree {
  readonly root: string;
  /** The workspace folder's counterpart. */
  readonly folder: string;
  /** Commands may write here. Emptied by `moveTo`. */
  readonly tempDir: string;
  /** Commands may write here. What it held at `setProvided` lasts as long as the provided files. */
  readonly cacheDir: string;
  /** For notes on what was provided, which last as long as it does. Commands may not write here. */
  readonly recordDir: string;
  /** For notes on the present owner's work. Commands may not write here. */
  readonly leaseDir: string;
  private readonly index: WorktreeIndex;
  private readonly provisions: ProvidedFiles;
  private readonly registration: Registration;
  private readonly submodules: WorktreeSubmodules;

  constructor(
    repository: Repository,
    readonly slot: string,
  ) {
    const root = (this.root = join(slot, `deputy-${basename(slot)}`));
    this.folder = resolve(root, repository.prefix);
    this.tempDir = join(slot, 'tmp');
    this.cacheDir = join(slot, 'cache');
    this.recordDir = join(slot, 'record');
    this.leaseDir = join(slot, 'lease');
    this.index = new WorktreeIndex(repository, {
      root,
      indexFile: join(slot, 'index'),
      scratch: this.leaseDir,
    });
    this.provisions = new ProvidedFiles({ root, cacheDir: this.cacheDir, sealFile: join(slot, 'provided') });
    this.registration = new Registration(repository, root);
    this.submodules = new WorktreeSubmodules(repository, {
      root,
      stateDir: join(slot, 'modules'),
      scratch: this.leaseDir,
    });
  }

  async create(commit: CommitId, signal?: AbortSignal): Promise<void> {
    await mkdir(this.slot);
    await this.registration.add(commit);
    await this.moveTo(commit, signal);
  }

  /** False too if a link has taken the root's place. */
  async exists(): Promise<boolean> {
    return (await statIfPresent(this.root))?.isDirectory() ?? false;
  }

  async requirePresent(): Promise<void> {
    if (await this.exists()) return;
    throw new WorktreeFailure(
      `The worktree at ${this.root} was deleted, and with it any change not yet recorded as a result. Your own files are untouched. Run the task again.`,
    );
  }

  /** Leaves exactly the commit's files and the provided ones. */
  async moveTo(commit: CommitId, signal?: AbortSignal): Promise<void> {
    await this.checkOut(commit, signal);
    await this.clean();
    const folders = [this.folder, this.tempDir, this.cacheDir, this.recordDir, this.leaseDir];
    await mapInBatches(folders, (folder) => mkdir(folder, { recursive: true }));
  }

  /** Like `moveTo`, but ignored files and the owner's notes stay. */
  async switchTo(commit: CommitId): Promise<void> {
    await this.restore(await this.changed());
    await this.checkOut(commit);
  }

  /** Files and whole folders that set-up provided. They survive `moveTo` and never enter a tree. */
  provided(): Promise<RepoPath[]> {
    return this.provisions.paths();
  }

  /** Call when set-up has run: it scans these paths and the cache, and takes their present state as clean. */
  setProvided(paths: RepoPath[]): Promise<void> {
    return this.provisions.seal(paths);
  }

  /** Ignored and provided paths too. A folder with nothing tracked in it is given whole, with no slash. */
  untracked(): Promise<RepoPath[]> {
    return this.gather((index) => index.untracked());
  }

  /** Where the files differ from the commit, leaving out ignored and provided ones. */
  async changed(): Promise<RepoPath[]> {
    await this.requirePresent();
    const [modified, missing, added, provided] = await Promise.all([
      this.gather((index) => index.modified()),
      this.submodules.missing(),
      this.gather((index) => index.added()),
      this.provided(),
    ]);
    const skipped = new Set(provided);
    return [...modified, ...missing, ...added.filter((path) => !isAtOrBelow(path, skipped))];
  }

  /**
   * The commit's tree with these paths as they are on disk, ignored or not. By default, all that changed.
   * Paths in a submodule are passed over, unless `flatten` lets a folder of them take its place.
   */
  async captureTree(paths?: RepoPath[], { flatten = false }: { flatten?: boolean } = {}): Promise<TreeId> {
    await this.requirePresent();
    const submodules = new Set(flatten ? [] : (await this.submodules.filled()).map(({ path }) => path));
    const files = (paths ?? (await this.changed())).filter(
      (path) => !path.endsWith('/.git') && !isAtOrBelow(path, submodules),
    );
    const present = await mapInBatches(files, (path) => this.holdsFile(path));
    return this.index.writeTree(
      files.filter((_, position) => present[position]),
      files.filter((_, position) => !present[position]),
    );
  }

  /** Puts the commit's version of each path back, and removes those that it lacks. */
  async restore(paths: RepoPath[]): Promise<void> {
    if (paths.length === 0) return;
    await this.requirePresent();
    const tracked = await this.index.tracked();
    const added = paths.filter((path) => !tracked.has(path));
    await mapInBatches(added, (path) => this.remove(path));
    await this.index.writeFiles(paths.filter((path) => tracked.has(path)));
    await this.submodules.refill(paths);
  }

  /** Writes these versions of files, whatever the commit holds. */
  async put(entries: PathEntry[]): Promise<void> {
    if (entries.length > 0) await this.index.writeEntries(entries);
  }

  /** Makes these changes to the files, and none to the commit. */
  async apply(changes: EntryChange[]): Promise<void> {
    await mapInBatches(changes, async ({ path, to }) => to ?? this.remove(path));
    await this.put(sideOf(changes, 'to'));
  }

  /** Undoes a command's change to the `.git` pointer, which the user's own git would follow. */
  mendPointer(): Promise<void> {
    return this.registration.mendPointer();
  }

  /** The slow part of cleaning between owners, which `moveTo` leaves out. */
  async scrub(): Promise<void> {
    await this.requirePresent();
    await removeTree(this.leaseDir);
    if (!(await this.provisions.revert())) {
      await this.provisions.forget();
      await mapInBatches([this.recordDir, this.cacheDir], removeTree);
    }
    await this.clean();
    const provided = new Set(await this.provided());
    const filled = new Set((await this.submodules.filled()).map(({ path }) => path));
    const unfilled = (await this.gather((index) => index.submodules())).filter((path) => !filled.has(path));
    await mapInBatches(unfilled, (path) => this.removeUnprovided(path, provided));
    await mapInBatches(await findGitFolders(this.root, provided), (path) => this.remove(path));
    await this.index.settle();
  }

  async destroy(): Promise<void> {
    await this.registration.remove();
    await removeTree(this.slot);
  }

  private async checkOut(commit: CommitId, signal?: AbortSignal): Promise<void> {
    await this.requirePresent();
    await this.registration.reset(commit);
    const submodules = await this.submodules.plan(commit, new Set(await this.provided()));
    await this.index.checkOut(commit, signal);
    await this.index.copyTo(join(this.registration.gitDir, 'index'));
    await this.submodules.fill(submodules, signal);
  }

  private async gather(ask: (index: WorktreeIndex) => Promise<RepoPath[]>): Promise<RepoPath[]> {
    return (await Promise.all([ask(this.index), this.submodules.gather(ask)])).flat();
  }

  private async clean(): Promise<void> {
    const provided = new Set(await this.provided());
    await mapInBatches(await this.untracked(), (path) => this.removeUnprovided(path, provided));
    if ((await statIfPresent(this.tempDir))?.isDirectory()) await removeContents(this.tempDir);
    else await removeTree(this.tempDir);
  }

  private async removeUnprovided(path: RepoPath, provided: Set<RepoPath>): Promise<void> {
    if (isAtOrBelow(path, provided)) return;
    const isFolder = (await statIfPresent(this.index.onDisk(path)))?.isDirectory();
    if (!isFolder || ![...provided].some((each) => parentsOf(each).includes(path))) return this.remove(path);
    for (const name of await readdir(join(this.root, path))) {
      await this.removeUnprovided(`${path}/${name}` as RepoPath, provided);
    }
  }

  private async remove(path: RepoPath): Promise<void> {
    if (await hasOnlyFoldersAbove(this.root, this.index.bytesOf(path)))
      await removeTree(this.index.onDisk(path));
  }

  private async holdsFile(path: RepoPath): Promise<boolean> {
    const stats = await statIfPresent(this.index.onDisk(path));
    if (!stats?.isFile() && !stats?.isSymbolicLink()) return false;
    // Another spelling means that a link lies above it, or that only its letter case was changed.
    return (await spellingOnDisk(this.root, path))?.normalize() === path.normalize();
  }
}
