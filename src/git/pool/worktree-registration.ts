import { readFile, readdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { runLocking } from '../core/detached';
import type { CommitId } from '../core/ids';
import { placeKey } from '../core/paths';
import type { Repository } from '../core/repository';
import { removeContents, removeTree } from './removal';
import { ifAbsent, statIfPresent } from './worktree-disk';

const ATTEMPTS = 3;
const RETRY_MILLISECONDS = 50;
/** The rest of a worktree's git directory is state that a command left: a merge, a reflog, a lock. */
const LASTING = ['HEAD', 'commondir', 'gitdir', 'reftable', 'modules'];

/** What makes a folder a worktree to the git that a child or the user runs in it. */
export class Registration {
  readonly gitDir: string;

  /** Git names the directory after the root, so the root's name must be unique in the repository. */
  constructor(
    private readonly repository: Repository,
    private readonly root: string,
  ) {
    this.gitDir = join(repository.commonDir, 'worktrees', basename(root));
  }

  async add(commit: CommitId): Promise<void> {
    const args = ['-c', 'core.sparseCheckout=false', 'worktree', 'add', '-q', '--detach', '--no-checkout'];
    for (let attempt = 1; ; attempt++) {
      try {
        return await runLocking(this.repository, [...args, this.root, commit]);
      } catch (error) {
        // It fails on meeting a worktree that another git is half way through adding.
        if (attempt === ATTEMPTS) throw error;
        await Promise.all([this.remove(), removeTree(this.root)]);
        await setTimeout(RETRY_MILLISECONDS * attempt);
      }
    }
  }

  async reset(commit: CommitId): Promise<void> {
    const reftable = await statIfPresent(join(this.gitDir, 'reftable'));
    await removeContents(this.gitDir, reftable ? [...LASTING, 'refs'] : LASTING);
    await this.mendPointer();
    await this.repository.git(['update-ref', '--no-deref', 'HEAD', commit], {
      gitDir: this.gitDir,
      workTree: this.root,
    });
  }

  async mendPointer(): Promise<void> {
    const pointer = join(this.root, '.git');
    const text = `gitdir: ${this.gitDir}\n`;
    // Replacing it would lift the read-only mount of a sandbox that is still running.
    const stats = await statIfPresent(pointer);
    const mayBeRight = stats?.isFile() && stats.size === Buffer.byteLength(text);
    if (mayBeRight && (await readFile(pointer, 'utf8').catch(() => '')) === text) return;
    await removeTree(pointer);
    await writeFile(pointer, text, { flag: 'wx' });
  }

  async remove(): Promise<void> {
    // Git overlooks a directory without this file, and so never meets one that is half deleted.
    await removeTree(join(this.gitDir, 'gitdir'));
    await removeTree(this.gitDir);
  }
}

/** Forgets the pool's worktrees that were deleted by hand. `git worktree prune` would also take the user's. */
export async function unregisterMissing(repository: Repository, poolFolder: string): Promise<void> {
  const folder = join(repository.commonDir, 'worktrees');
  for (const name of (await readdir(folder).catch(ifAbsent)) ?? []) {
    const pointer = await readFile(join(folder, name, 'gitdir'), 'utf8').catch(ifAbsent);
    if (!pointer) continue;
    const root = dirname(resolve(folder, name, pointer.trim()));
    if (basename(root) !== name || placeKey(dirname(dirname(root))) !== placeKey(poolFolder)) continue;
    if (!(await statIfPresent(dirname(root)))) await new Registration(repository, root).remove();
  }
}
