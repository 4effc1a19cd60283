import { createHash } from 'node:crypto';
import { mkdir, open, readdir, rename, rm, rmdir, symlink, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { mapInBatches } from '../core/batches';
import { retryWhileHeld } from '../core/held-files';
import type { RepoPath } from '../core/ids';
import type { Repository } from '../core/repository';
import { stagingName } from '../core/scratch';
import { entryAt, foldersAbove, lstatIfPresent, sameState, stateAt } from './disk';
import type { LandingFile } from './landing-record';
import { findObstacle } from './obstacles';

/** Replaces files, each in one rename. `key` names its staged files, so that they can be found after a crash. */
export class FileSwap {
  private readonly staged = new Map<RepoPath, string>();

  constructor(
    private readonly repository: Repository,
    private readonly key: string,
    readonly files: LandingFile[],
  ) {}

  /** Writes each new version in the nearest folder that exists, which is on the target's file system. */
  async stage(): Promise<void> {
    await mapInBatches(this.files, async ({ path, after }) => {
      if (!after) return;
      const staged = (await this.stagingPlaces(path)).at(-1) ?? '';
      const bytes = await this.repository.objects.read(after.blob);
      await rm(staged, { force: true });
      this.staged.set(path, staged);
      if (after.kind === 'link') return symlink(bytes, staged);
      const handle = await open(staged, 'wx', after.mode);
      try {
        await handle.writeFile(bytes);
        // The umask may have taken bits away.
        if (((await handle.stat()).mode & 0o7777) !== after.mode) await handle.chmod(after.mode);
        await handle.sync();
      } finally {
        await handle.close();
      }
    });
  }

  /** Removals come first, since a new file may need their place. */
  inOrder(): LandingFile[] {
    return [...this.files.filter((file) => !file.after), ...this.files.filter((file) => file.after)];
  }

  async isUntouched({ path, before }: LandingFile): Promise<boolean> {
    return sameState(await stateAt(this.repository.root, path, this.repository.objectFormat), before);
  }

  /** Gives false, and does nothing, if the file has been touched or something is in its way. */
  swap(file: LandingFile): Promise<boolean> {
    // Each try looks again, since whoever held the file may have written to it.
    return retryWhileHeld(() => this.swapOnce(file));
  }

  /** Staged files that were never renamed into place, by this process or an earlier one. */
  async leftovers(): Promise<string[]> {
    const found = await mapInBatches(this.files, async ({ path }) => {
      const places = await this.stagingPlaces(path);
      const present = await Promise.all(places.map(lstatIfPresent));
      return places.filter((_, index) => present[index]);
    });
    return found.flat();
  }

  async removeLeftovers(): Promise<void> {
    await mapInBatches(await this.leftovers(), (file) => rm(file, { force: true, maxRetries: 3 }));
  }

  private async swapOnce(file: LandingFile): Promise<boolean> {
    const { root } = this.repository;
    if ((await findObstacle(root, file, new Set())) || !(await this.isUntouched(file))) return false;
    const target = join(root, file.path);
    const staged = this.staged.get(file.path);
    if (!staged) return unlink(target).then(() => true);
    if (!file.before) {
      await mkdir(dirname(target), { recursive: true });
      if ((await lstatIfPresent(target))?.isDirectory()) await removeEmptyTree(target);
    }
    await rename(staged, target);
    return true;
  }

  private async stagingPlaces(path: RepoPath): Promise<string[]> {
    const { root } = this.repository;
    const name = stagingName(createHash('sha256').update(`${this.key}\0${path}`).digest('hex').slice(0, 16));
    return ['', ...(await foldersAbove(root, path))].map((folder) => join(root, folder, name));
  }
}

/** Keeps the workspace folder, and any that holds something. */
export async function removeEmptyFolders({ root, prefix }: Repository, folders: RepoPath[]): Promise<void> {
  for (const folder of [...folders].sort().reverse()) {
    if (`${folder}/` === prefix || !(await entryAt(root, folder))?.isDirectory()) continue;
    await rmdir(join(root, folder)).catch(() => undefined);
  }
}

/** Fails on meeting a file. */
async function removeEmptyTree(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await removeEmptyTree(join(folder, entry.name));
  }
  await rmdir(folder);
}
