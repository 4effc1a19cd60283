import { lstat, readdir } from 'node:fs/promises';
import { posix, sep } from 'node:path';
import { LIMITS } from '../../contract/limits';
import { SharedRuns } from '../../contract/shared-runs';
import { mapInBatches } from '../core/batches';
import { commitTree } from '../core/changes';
import { joinFields, splitFields } from '../core/command';
import { readHead } from '../core/head';
import type { CommitId, RepoPath, TreeId } from '../core/ids';
import { LIST_MARKS, parseMarks } from '../core/marks';
import type { Repository } from '../core/repository';
import { isStagingPath, withIndexCopy } from '../core/scratch';
import { changesInSubmodules, INSIDE_SUBMODULE } from '../core/submodules';

export interface Snapshot {
  commit: CommitId;
  tree: TreeId;
  head?: CommitId;
  branch?: string;
  leftOut: { path: RepoPath; reason: string }[];
  /** Set when the code is not the user's: whose it is, and a snapshot of the user's own files. */
  foreign?: { whose: string; own: CommitId };
}

/** Records the user's files as they are, without writing their index, stash, branches or config. */
export class Snapshots {
  private readonly runs: SharedRuns<void, Snapshot>;

  constructor(repository: Repository) {
    this.runs = new SharedRuns(() =>
      withIndexCopy(repository, (index) => new IndexCopy(repository, index).snapshot()),
    );
  }

  /** Always begun after the call. Calls made together, or while an earlier one runs, share it. */
  take(): Promise<Snapshot> {
    return this.runs.join();
  }
}

/**
 * Does the work of `git add -A` in steps, so that the scans run side by side and large files are never hashed.
 * Paths are held as latin1, a character a byte, so that a name which is not UTF-8 goes back to git intact.
 */
class IndexCopy {
  constructor(
    private readonly repository: Repository,
    private readonly indexFile: string,
  ) {}

  async snapshot(): Promise<Snapshot> {
    // The scan for edits takes every core, which would hold up the start of any process after it.
    const [position, unmasked, untracked, edits] = await Promise.all([
      readHead(this.repository),
      this.unmask(),
      this.untracked(),
      this.edits(),
    ]);
    const { changed, deleted } = unmasked ? await this.edits() : edits;
    // Plain --remove refuses a path whose folder has become a link.
    await this.update(['--force-remove'], deleted);
    // --remove: a file may vanish meanwhile. --replace: a file may have become a folder, or the reverse.
    await this.update(['--add', '--remove', '--replace'], [...changed, ...untracked.paths]);

    const tree = await this.repository.gitId<TreeId>(['write-tree'], { indexFile: this.indexFile });
    const commit = await commitTree(this.repository, tree, position.head, 'Snapshot of the working tree');
    const unrecorded = await changesInSubmodules(this.repository, commit);
    const leftOut = [...untracked.leftOut, ...unrecorded.map((path) => ({ path, reason: INSIDE_SUBMODULE }))];
    return { commit, tree, ...position, leftOut };
  }

  private async edits(): Promise<{ changed: string[]; deleted: string[] }> {
    // Only a submodule's commit is recorded.
    const listing = await this.list(['diff-files', '-z', '--name-status', '--ignore-submodules=dirty']);
    const changed: string[] = [];
    const deleted: string[] = [];
    for (const [, status, path = ''] of listing.matchAll(/(\w)\0([^\0]+)\0/g)) {
      (status === 'D' ? deleted : changed).push(path);
    }
    return { changed, deleted };
  }

  private async untracked(): Promise<{ paths: string[]; leftOut: Snapshot['leftOut'] }> {
    const found = splitFields(await this.list(['ls-files', '-z', '--others', '--exclude-standard']));
    const paths: string[] = [];
    const leftOut: Snapshot['leftOut'] = [];
    const judged = await mapInBatches(found, async (path) => ({ path, reason: await this.whyLeftOut(path) }));
    for (const { path, reason } of judged) {
      if (reason) {
        leftOut.push({ path: Buffer.from(path.replace(/\/$/, ''), 'latin1').toString() as RepoPath, reason });
      } else if (!isStagingPath(path)) {
        paths.push(path);
      }
    }
    return { paths, leftOut };
  }

  private async whyLeftOut(path: string): Promise<string | undefined> {
    // The only folders that git lists without entering are repositories.
    if (path.endsWith('/')) return 'a nested repository';
    const size = (await lstat(this.onDisk(path)).catch(() => undefined))?.size ?? 0;
    if (size <= LIMITS.untrackedFileBytes) return undefined;
    return `untracked and larger than ${LIMITS.untrackedFileBytes / 2 ** 20} MB`;
  }

  /** Clears the marks that make git overlook edits, and says whether there were any. */
  private async unmask(): Promise<boolean> {
    const { bytes } = await this.repository.gitBytes(LIST_MARKS, { indexFile: this.indexFile });
    const { assumed, skipped: marked } = parseMarks(bytes, 'latin1');
    // A skipped file that is not on disk is outside a sparse checkout, not deleted.
    const skipped = await this.present(marked);
    await this.update(['--no-assume-unchanged'], assumed);
    await this.update(['--no-skip-worktree'], skipped);
    return assumed.length + skipped.length > 0;
  }

  /** Lists each folder once, since a sparse checkout can skip most of a large repository. */
  private async present(paths: string[]): Promise<string[]> {
    const folders = [...new Set(paths.map((path) => posix.dirname(path)))];
    const listings = await mapInBatches(folders, async (folder) => {
      const names = await readdir(this.onDisk(folder), 'latin1').catch(() => []);
      return names.map((name) => posix.join(folder, name));
    });
    const onDisk = new Set(listings.flat());
    return paths.filter((path) => onDisk.has(path));
  }

  private onDisk(path: string): Buffer {
    return Buffer.concat([Buffer.from(this.repository.root + sep), Buffer.from(path, 'latin1')]);
  }

  private async list(args: string[]): Promise<string> {
    return (await this.repository.gitBytes(args, { indexFile: this.indexFile })).bytes.toString('latin1');
  }

  private async update(flags: string[], paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    await this.repository.git(['update-index', ...flags, '-z', '--stdin'], {
      indexFile: this.indexFile,
      input: Buffer.from(joinFields(paths), 'latin1'),
    });
  }
}
