import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, lutimes, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mapInBatches } from '../core/batches';
import { splitFields, STRICT_STAT } from '../core/command';
import { indexInfo, SET_ENTRIES, SUBMODULE_MODE, type PathEntry } from '../core/entries';
import { LFS_OFFLINE } from '../core/filters';
import type { CommitId, RepoPath, TreeId } from '../core/ids';
import { LIST_MARKS, parseMarks } from '../core/marks';
import type { GitOptions, Repository } from '../core/repository';
import { below, statIfPresent } from './worktree-disk';

const FLAGS = [
  'index.sparse=false',
  'core.untrackedCache=false',
  'submodule.recurse=false',
  LFS_OFFLINE,
].flatMap((setting) => ['-c', setting]);
const REFRESH = ['update-index', '-q', '--ignore-submodules', '--refresh'];
const FILTERED = [':(exclude,attr:!filter)', ':(exclude,attr:-filter)'];
const SETTLED_MILLISECONDS = 2_000;

/**
 * Deputy's own index of a worktree, out of a child's reach, so no mark in the worktree's index hides an edit.
 * It always holds the commit that was checked out. Trees are written through a copy, so a killed git
 * leaves no lock on it and `git gc` can prune nothing that it names.
 */
export class WorktreeIndex {
  private readonly notUtf8 = new Map<string, Buffer>();
  /** A file that exists while the checkout keeps to the user's cone. */
  private readonly sparseMark: string;

  constructor(
    private readonly repository: Repository,
    private readonly places: { root: string; indexFile: string; scratch: string },
  ) {
    this.sparseMark = `${places.indexFile}.sparse`;
  }

  async checkOut(commit: CommitId, signal?: AbortSignal): Promise<void> {
    const { indexFile } = this.places;
    const outside = await this.repository.tree(commit).outsideCone();
    await rm(`${indexFile}.lock`, { force: true });
    if (outside.size > 0) await writeFile(this.sparseMark, '');
    else if (existsSync(this.sparseMark))
      for (const file of [indexFile, this.sparseMark]) await rm(file, { force: true });
    const bulk = !existsSync(indexFile) && (await this.repository.isLarge());
    await this.git(['read-tree', '--reset', '-u', commit], { signal, bulk });

    // The cone's patterns also leave out files that the user has, such as untracked ones, and a task's new ones.
    const wanted = (await this.skipped()).filter((path) => !outside.has(path));
    if (wanted.length > 0) {
      const input = this.input(wanted);
      await this.git(['update-index', '--no-skip-worktree', '-z', '--stdin'], { input });
      await this.git(['checkout-index', '-f', '-u', '-z', '--stdin'], { input, signal });
    }
    await this.settleFiltered();
  }

  /** Git reads again every file that is as new as the index. This spares the next checkout that. */
  async settle(): Promise<void> {
    await this.git(REFRESH, { allowExit: [1] });
  }

  /** Tracked files that differ from the commit. Git never enters a submodule, whose config a child could write. */
  async modified(): Promise<RepoPath[]> {
    const args = ['diff-files', '-z', '--name-only', '--ignore-submodules=all'];
    if ((await this.paths(args)).length === 0) return [];
    return this.withCopy(async (indexFile) => {
      // A file that was only touched is listed until its contents have been compared.
      await this.git(REFRESH, {
        indexFile,
        allowExit: [1],
      });
      return this.paths(args, indexFile);
    });
  }

  /** Files that are neither tracked nor ignored. A nested repository is given as its `.git`. */
  async added(): Promise<RepoPath[]> {
    const paths = await this.paths(['ls-files', '-z', '--others', '--exclude-standard']);
    return paths.map((path) => (path.endsWith('/') ? (`${path}.git` as RepoPath) : path));
  }

  /** Ignored or not. A folder with nothing tracked in it is given whole. */
  async untracked(): Promise<RepoPath[]> {
    const paths = await this.paths(['ls-files', '-z', '--others', '--directory']);
    return paths.map((path) => path.replace(/\/$/, '') as RepoPath);
  }

  /** The commit's files, without those outside the cone. */
  async tracked(): Promise<Set<RepoPath>> {
    const skipped = new Set(await this.skipped());
    return new Set((await this.paths(['ls-files', '-z'])).filter((path) => !skipped.has(path)));
  }

  async submodules(): Promise<RepoPath[]> {
    // The modes alone are a tenth of the listing, and most repositories have no submodule.
    if (!(await this.git(['ls-files', '--format=%(objectmode)'])).includes(SUBMODULE_MODE)) return [];
    const listing = `\0${(await this.git(['ls-files', '-z', '--stage'])).toString()}`;
    return [...listing.matchAll(/\0(?:160000) [^\t]+\t([^\0]+)/g)].map(([, path]) => path as RepoPath);
  }

  async writeFiles(paths: RepoPath[]): Promise<void> {
    if (paths.length > 0)
      await this.git(['checkout-index', '-f', '-z', '--stdin'], { input: this.input(paths) });
  }

  /** Writes these versions of files, whatever the commit holds. */
  writeEntries(entries: PathEntry[]): Promise<void> {
    return this.withCopy(async (indexFile) => {
      await this.git(SET_ENTRIES, { indexFile, input: indexInfo(entries) });
      const input = this.input(entries.map(({ path }) => path));
      await this.git(['checkout-index', '-f', '-z', '--stdin'], { indexFile, input });
    });
  }

  /** The commit's tree, with `present` as they are on disk and without `absent`. */
  writeTree(present: RepoPath[], absent: RepoPath[]): Promise<TreeId> {
    return this.withCopy(async (indexFile) => {
      const update = async (flags: string[], paths: RepoPath[]): Promise<void> => {
        if (paths.length === 0) return;
        await this.git(['update-index', ...flags, '-z', '--stdin'], { indexFile, input: this.input(paths) });
      };
      await update(['--force-remove'], absent);
      await update(['--add', '--remove', '--replace'], present);
      // A partial clone would otherwise fetch a file outside the cone, just to see that it exists.
      return (await this.git(['write-tree', '--missing-ok'], { indexFile })).toString().trim() as TreeId;
    });
  }

  async copyTo(copy: string): Promise<void> {
    // With a later time on the copy, git would trust entries made in the same second as an edit.
    const written = Math.floor((await stat(this.places.indexFile)).mtimeMs / 1000);
    await copyFile(this.places.indexFile, copy);
    await utimes(copy, written, written);
  }

  bytesOf(path: RepoPath): Buffer {
    return this.notUtf8.get(path) ?? Buffer.from(path);
  }

  onDisk(path: RepoPath): Buffer {
    return below(this.places.root, this.bytesOf(path));
  }

  private async skipped(): Promise<RepoPath[]> {
    if (!existsSync(this.sparseMark)) return [];
    // With the setting on, git would drop the mark of any file that a command has made.
    return parseMarks(await this.git(['-c', 'core.sparseCheckout=false', ...LIST_MARKS]), 'utf8').skipped;
  }

  /**
   * Git runs the clean filter on each file that is as new as the index, which is slow, and fails in the sandbox if
   * the filter writes in git's directory. So files with a filter are made a little older.
   */
  private async settleFiltered(): Promise<void> {
    const paths = await this.paths(['ls-files', '-z', '--', ...FILTERED]);
    const settled = new Date((await stat(this.places.indexFile)).mtimeMs - SETTLED_MILLISECONDS);
    const aged = await mapInBatches(paths, async (path) => {
      const stats = await statIfPresent(this.onDisk(path));
      return stats && stats.mtime > settled && lutimes(this.onDisk(path), settled, settled).then(() => true);
    });
    if (aged.includes(true)) await this.settle();
  }

  private async withCopy<Value>(work: (indexFile: string) => Promise<Value>): Promise<Value> {
    const copy = join(this.places.scratch, randomUUID());
    try {
      await this.copyTo(copy);
      return await work(copy);
    } finally {
      await rm(copy, { force: true });
    }
  }

  /** Remembers the bytes of a name that is not UTF-8, so that it goes back to git and the disk intact. */
  private async paths(args: string[], indexFile = this.places.indexFile): Promise<RepoPath[]> {
    const listing = await this.git(args, { indexFile });
    const paths = splitFields(listing.toString());
    let exact: string[] | undefined;
    for (const [position, path] of paths.entries()) {
      if (!path.includes('\ufffd')) continue;
      exact ??= splitFields(listing.toString('latin1'));
      const bytes = Buffer.from(exact[position]?.replace(/\/$/, '') ?? '', 'latin1');
      this.notUtf8.set(path.replace(/\/$/, ''), bytes);
    }
    return paths as RepoPath[];
  }

  private input(paths: RepoPath[]): Buffer {
    return Buffer.concat(paths.flatMap((path) => [this.bytesOf(path), Buffer.alloc(1)]));
  }

  /** Names git's directory outright: a child can rewrite the worktree's `.git` pointer. */
  private async git(args: string[], options: GitOptions = {}): Promise<Buffer> {
    const { root: workTree, indexFile } = this.places;
    const place = { gitDir: this.repository.gitDir, workTree, indexFile };
    const sparse = ['-c', `core.sparseCheckout=${existsSync(this.sparseMark)}`];
    return (
      await this.repository.gitBytes([...FLAGS, ...STRICT_STAT, ...sparse, ...args], { ...place, ...options })
    ).bytes;
  }
}
