import { readFile, realpath, stat } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { isInside } from './environment';

/** A grant is a socket file or a folder of them. Those that do not exist are left out. */
export function grantedSockets(typed: string[]): Promise<string[]> {
  const paths = typed.map((path) => path.trim().replace(/^~(?=\/)/, homedir));
  return realPaths(paths.filter((path) => path.startsWith('/')));
}

/**
 * Linux can forbid Unix sockets altogether, but cannot allow one by name. So when any is granted, the others are
 * taken out of sight: the folders where sockets are made, and each socket that is open elsewhere.
 */
export async function placesOfOtherSockets(granted: string[], ownFolders: string[]): Promise<string[]> {
  const folders = await realPaths([
    '/run',
    '/var/run',
    '/tmp',
    tmpdir(),
    process.env.XDG_RUNTIME_DIR ?? '/run',
  ]);
  const table = await readFile('/proc/net/unix', 'utf8');
  const open = await realPaths([...table.matchAll(/^(?:\S+ +){7}(\/.*)$/gm)].map(([, path = '']) => path));
  const stats = await Promise.all(open.map((path) => stat(path).catch(() => undefined)));
  const outside = (places: string[], path: string): boolean => !places.some((place) => isInside(place, path));
  return [
    ...folders.filter((folder) => outside(granted, folder)),
    ...open.filter(
      (path, index) => stats[index]?.isSocket() && outside([...folders, ...granted, ...ownFolders], path),
    ),
  ];
}

export async function realPaths(paths: string[]): Promise<string[]> {
  const found = await Promise.all([...new Set(paths)].map((path) => realpath(path).catch(() => [])));
  return [...new Set(found.flat())];
}
