import { createHash } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, posix, win32 } from 'node:path';
import { placeKey } from '../core/paths';
import type { Repository } from '../core/repository';
import { WorktreeFailure } from './worktree';

export function defaultWorktreeRoot(
  platform: NodeJS.Platform = process.platform,
  environment: NodeJS.ProcessEnv = process.env,
  home: string = homedir(),
): string {
  if (platform === 'win32') return win32.join(environment.LOCALAPPDATA || `${home}/AppData/Local`, 'deputy');
  if (platform === 'darwin') return posix.join(home, 'Library/Caches/deputy');
  const cache = environment.XDG_CACHE_HOME;
  return posix.join(cache?.startsWith('/') ? cache : `${home}/.cache`, 'deputy');
}

/** The real path of one repository's pool, which need not exist yet. */
export async function poolFolder(repository: Repository, root: string, kind: string): Promise<string> {
  const key = createHash('sha256').update(placeKey(repository.commonDir)).digest('hex').slice(0, 8);
  const expanded = root.trim().replace(/^~(?=$|[\\/])/, () => homedir());
  return join(isAbsolute(expanded) ? await realPathOfPlanned(expanded) : expanded, `${key}-${kind}`);
}

export function requireOutside(repository: Repository, folder: string): void {
  const place = placeKey(folder).replaceAll('\\', '/');
  const inside = [repository.root, repository.commonDir].some((own) =>
    place.startsWith(`${placeKey(own).replaceAll('\\', '/')}/`),
  );
  if (isAbsolute(folder) && !inside) return;
  throw new WorktreeFailure(
    `Worktrees cannot live in ${dirname(folder)}. Set deputy.worktree.root to an absolute path outside the repository.`,
  );
}

function realPathOfPlanned(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await realPathOfPlanned(dirname(path)), basename(path)),
  );
}
