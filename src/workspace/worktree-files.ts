import {
  appendFile,
  chmod,
  mkdir,
  readFile,
  readdir,
  realpath,
  rename,
  rm,
  unlink,
  writeFile,
} from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { DeputyError } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { size } from '../contract/wording';
import { joinFields, splitFields } from '../git/core/command';
import { requireReadable } from '../git/core/filters';
import { retryWhileHeld } from '../git/core/held-files';
import type { RepoPath } from '../git/core/ids';
import { canHoldPath, parentsOf, pathWithin, spellingAmong, toFolderPath } from '../git/core/paths';
import type { Worktree } from '../git/pool/worktree';
import { ifAbsent, statIfPresent } from '../git/pool/worktree-disk';
import { isAtOrBelow } from '../git/pool/worktree-provided';
import { storageError } from '../store/storage-error';
import type { Bounds } from './bounds';

/** What a child's tools wrote. Git would not list those that are ignored, and they are part of the result too. */
export async function writtenPaths({ leaseDir }: Worktree): Promise<RepoPath[]> {
  const listing = await readFile(join(leaseDir, 'written'), 'utf8').catch(ifAbsent);
  return [...new Set(splitFields(listing ?? ''))] as RepoPath[];
}

export function noteWritten({ leaseDir }: Worktree, paths: RepoPath[]): Promise<void> {
  return appendFile(join(leaseDir, 'written'), joinFields(paths));
}

/** A child's reads and writes in its worktree. Each is judged by the real path that it reaches. */
export class WorktreeFiles {
  constructor(
    private readonly worktree: Worktree,
    private readonly bounds: Bounds,
  ) {}

  async read(path: RepoPath): Promise<Buffer | undefined> {
    const file = this.onDisk(await this.realPath(path, { followLast: true }));
    const stats = await statIfPresent(file);
    if (!stats) return undefined;
    if (!stats.isFile()) this.refuse(path, 'is not a file. Use list_files.');
    requireReadable(this.name(path), stats.size);
    return readFile(file);
  }

  /** A rename keeps a crash from leaving half a file, and never writes through a hard link. */
  async write(path: RepoPath, bytes: Buffer): Promise<void> {
    if (bytes.length > LIMITS.fileWriteBytes) {
      throw new DeputyError(
        'limit-exceeded',
        `A file holds at most ${size(LIMITS.fileWriteBytes)}. Write less.`,
      );
    }
    const real = await this.changeable(path, { followLast: true });
    const before = await statIfPresent(this.onDisk(real));
    if (before && !before.isFile()) this.refuse(path, 'is not a file. Choose another name.');
    const draft = join(this.worktree.leaseDir, 'draft');
    try {
      await rm(draft, { force: true });
      await writeFile(draft, bytes);
      if (before) await chmod(draft, before.mode & 0o7777);
    } catch (error) {
      throw storageError(error, this.onDisk(real));
    }
    await this.place(draft, real);
  }

  async move(from: RepoPath, to: RepoPath): Promise<void> {
    const source = await this.existing(from);
    const target = await this.changeable(to, { followLast: false });
    // Where letter case is ignored, both names find the same file.
    if (target === source ? from === to : await statIfPresent(this.onDisk(target))) {
      this.refuse(to, 'already exists. Delete it first, or choose another name.');
    }
    await noteWritten(this.worktree, [source]);
    await this.place(this.onDisk(source), target === source ? to : target);
  }

  async remove(path: RepoPath): Promise<void> {
    const real = await this.existing(path);
    await noteWritten(this.worktree, [real]);
    await retryWhileHeld(() => unlink(this.onDisk(real)));
  }

  private async place(file: string, path: RepoPath): Promise<void> {
    await noteWritten(this.worktree, [path]);
    await mkdir(dirname(this.onDisk(path)), { recursive: true });
    await retryWhileHeld(() => rename(file, this.onDisk(path)));
  }

  private async existing(path: RepoPath): Promise<RepoPath> {
    const real = await this.changeable(path, { followLast: false });
    const stats = await statIfPresent(this.onDisk(real));
    if (!stats) this.refuse(path, 'does not exist. Check the path with list_files.');
    if (stats.isDirectory()) this.refuse(path, 'is a folder. Take its files one at a time.');
    return real;
  }

  private async changeable(path: RepoPath, options: { followLast: boolean }): Promise<RepoPath> {
    const real = await this.realPath(path, options);
    this.bounds.require(
      real,
      real.normalize() === path.normalize() ? '' : `, where ${this.name(path)} leads,`,
    );
    if (!canHoldPath(real)) this.refuse(path, 'is not a name that this system allows. Choose another.');
    if (isAtOrBelow(real, new Set(await this.worktree.provided()))) {
      this.refuse(path, 'was provided by set-up, and is never part of a result. Leave it as it is.');
    }
    for (const parent of parentsOf(real)) {
      if ((await statIfPresent(this.onDisk(parent)))?.isDirectory() === false) {
        this.refuse(parent, 'is a file, so nothing can be put inside it. Choose another path.');
      }
    }
    return real;
  }

  private async realPath(path: RepoPath, { followLast }: { followLast: boolean }): Promise<RepoPath> {
    await this.worktree.requirePresent();
    const resolve = async (absolute: string, follow: boolean): Promise<string> => {
      const stats = await statIfPresent(absolute);
      if (!stats || (!follow && stats.isSymbolicLink())) {
        const [folder, name] = [await resolve(dirname(absolute), true), basename(absolute)];
        const stored = stats
          ? name
          : spellingAmong((await readdir(folder).catch(ifAbsent)) ?? [], name, false);
        // Another Unicode form of the name, or of a folder above it, may exist where this one does not.
        const respelled = join(folder, stored);
        return !stats && (await statIfPresent(respelled)) ? resolve(respelled, follow) : respelled;
      }
      return realpath(absolute).catch(() => this.refuse(path, 'goes through a broken link. Leave it.'));
    };
    return (
      pathWithin(this.worktree.root, await resolve(this.onDisk(path), followLast)) ??
      this.refuse(path, 'goes through a link that leads out of the project. Leave it.')
    );
  }

  private onDisk(path: RepoPath): string {
    return join(this.worktree.root, path);
  }

  private name(path: RepoPath): string {
    return toFolderPath(this.bounds.scope.prefix, path) || '.';
  }

  private refuse(path: RepoPath, why: string): never {
    throw new DeputyError('invalid-request', `${this.name(path)} ${why}`);
  }
}
