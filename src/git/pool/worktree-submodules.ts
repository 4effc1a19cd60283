import { createHash } from 'node:crypto';
import { copyFile, mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mapInBatches } from '../core/batches';
import type { CommitId, RepoPath } from '../core/ids';
import type { Repository } from '../core/repository';
import { inside, submodulesOf } from '../core/submodules';
import { removeContents, removeTree } from './removal';
import { hasOnlyFoldersAbove, ifAbsent, statIfPresent } from './worktree-disk';
import { WorktreeIndex } from './worktree-index';
import { isAtOrBelow } from './worktree-provided';

interface Filled {
  path: RepoPath;
  commit: CommitId;
}

/** A worktree's submodules, checked out from the objects of the user's own. Nothing is cloned or fetched. */
export class WorktreeSubmodules {
  private readonly listFile: string;

  constructor(
    private readonly repository: Repository,
    private readonly places: { root: string; stateDir: string; scratch: string },
  ) {
    this.listFile = join(places.stateDir, 'filled.json');
  }

  /** Call before the outer checkout, which may put files where a submodule was. Gives those to `fill` after it. */
  async plan(commit: CommitId, provided: Set<RepoPath>): Promise<Filled[]> {
    const wanted = (await submodulesOf(this.repository, commit)).flatMap(({ path, commit, repository }) =>
      repository && !isAtOrBelow(path, provided) ? [{ path, commit }] : [],
    );
    const earlier = await this.filled();
    for (const { path } of earlier.filter((old) => !wanted.some((each) => each.path === old.path))) {
      if (await this.isFolder(path)) await removeContents(join(this.places.root, path));
    }
    if (wanted.length + earlier.length > 0) {
      await mkdir(this.places.stateDir, { recursive: true });
      await writeFile(`${this.listFile}.new`, JSON.stringify(wanted));
      await rename(`${this.listFile}.new`, this.listFile);
    }
    return wanted;
  }

  /** Outer ones must come before those nested in them. */
  async fill(submodules: Filled[], signal?: AbortSignal): Promise<void> {
    for (const { path, commit } of submodules) {
      const source = await this.repository.submodule(path, commit);
      if (!source || !(await this.isFolder(path))) continue;
      const index = this.indexOf(path, source);
      await this.register(path, commit, source);
      await index.checkOut(commit, signal);
      await index.copyTo(join(this.gitDirOf(path), 'index'));
    }
  }

  async filled(): Promise<Filled[]> {
    return JSON.parse((await readFile(this.listFile, 'utf8').catch(ifAbsent)) ?? '[]') as Filled[];
  }

  /** Asks each submodule's index, and gives the paths from the worktree's root. */
  async gather(ask: (index: WorktreeIndex) => Promise<RepoPath[]>): Promise<RepoPath[]> {
    const found = await mapInBatches(await this.indexes(), async ({ path, index }) =>
      (await ask(index)).map((each) => inside(path, each)),
    );
    return found.flat();
  }

  /** Those whose folder a command has removed or replaced. */
  async missing(): Promise<RepoPath[]> {
    const found = await mapInBatches(await this.filled(), async ({ path }) =>
      (await this.isFolder(path)) ? [] : [path],
    );
    return found.flat();
  }

  /** Checks out afresh each submodule that holds one of the paths. */
  async refill(paths: RepoPath[]): Promise<void> {
    const filled = await this.filled();
    await this.fill(filled.filter(({ path }) => paths.some((each) => isAtOrBelow(each, new Set([path])))));
  }

  private async indexes(): Promise<{ path: RepoPath; index: WorktreeIndex }[]> {
    const found = await mapInBatches(await this.filled(), async ({ path, commit }) => {
      const source = (await this.isFolder(path)) && (await this.repository.submodule(path, commit));
      return source ? [{ path, index: this.indexOf(path, source) }] : [];
    });
    return found.flat();
  }

  /** Gives it a git directory that borrows the user's objects, so that git in a command sees a real submodule. */
  private async register(path: RepoPath, commit: CommitId, source: Repository): Promise<void> {
    const [gitDir, pointer] = [this.gitDirOf(path), join(this.places.root, path, '.git')];
    await Promise.all([removeTree(gitDir), removeTree(pointer)]);
    for (const folder of ['refs', 'objects/info']) await mkdir(join(gitDir, folder), { recursive: true });
    const core = `[core]\nrepositoryFormatVersion = 1\nfileMode = ${process.platform !== 'win32'}\n`;
    await writeFile(join(gitDir, 'config'), `${core}[extensions]\nobjectFormat = ${source.objectFormat}\n`);
    await writeFile(join(gitDir, 'objects/info/alternates'), `${join(source.commonDir, 'objects')}\n`);
    await writeFile(join(gitDir, 'HEAD'), `${commit}\n`);
    await copyFile(join(source.commonDir, 'shallow'), join(gitDir, 'shallow')).catch(ifAbsent);
    await writeFile(pointer, `gitdir: ${gitDir}\n`, { flag: 'wx' });
  }

  private indexOf(path: RepoPath, source: Repository): WorktreeIndex {
    const { root, scratch } = this.places;
    return new WorktreeIndex(source, {
      root: join(root, path),
      indexFile: `${this.gitDirOf(path)}.index`,
      scratch,
    });
  }

  private gitDirOf(path: RepoPath): string {
    return join(this.places.stateDir, createHash('sha256').update(path).digest('hex').slice(0, 8));
  }

  /** False too if a link stands at the path or above it. */
  private async isFolder(path: RepoPath): Promise<boolean> {
    const { root } = this.places;
    return (
      (await hasOnlyFoldersAbove(root, path)) &&
      Boolean((await statIfPresent(join(root, path)))?.isDirectory())
    );
  }
}
