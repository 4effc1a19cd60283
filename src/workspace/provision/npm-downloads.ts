// npm's downloads can be a third of a batch. It names each by its hash, checks that on every read and never
// rewrites one, so worktrees get symbolic links to them in place of copies.
import { rename } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { RepoPath } from '../../git/core/ids';
import { hasOnlyFoldersAbove, statIfPresent } from '../../git/pool/worktree-disk';
import { runProgram } from '../../shell/program';

const IN_CACHE = 'npm/_cacache/content-v2';
const IN_BATCH = 'npm-downloads';

export async function setDownloadsApart(cache: string, batch: string): Promise<void> {
  // On macOS a copy is a clone, and `cp` may be unable to link.
  if (process.platform !== 'linux') return;
  // Set-up made the cache, so a link in it could lead anywhere.
  if (await hasOnlyFoldersAbove(dirname(cache), `${basename(cache)}/${IN_CACHE}/` as RepoPath))
    await rename(join(cache, IN_CACHE), join(batch, IN_BATCH));
}

export async function linkDownloads(batch: string, cache: string, signal: AbortSignal): Promise<void> {
  const downloads = join(batch, IN_BATCH);
  if (await statIfPresent(downloads))
    await runProgram({ file: 'cp', args: ['-Rs', downloads, join(cache, IN_CACHE)] }, signal);
}
