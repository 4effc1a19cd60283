import { posix, win32 } from 'node:path';
import { DeputyError } from '../contract/errors';
import type { RepoPath } from './ids';

/** macOS ignores these code points when it compares names. */
const IGNORED_BY_MACOS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;

/** Windows also reaches `.git` by its short name, with trailing dots or spaces, and through a stream name. */
export function isGitFolderName(name: string): boolean {
  return /^(\.git|git~1)[. ]*(:|$)/i.test(name.replace(IGNORED_BY_MACOS, ''));
}

/** The repository's root is ''. */
export function toRepoPath(prefix: string, folderRelative: string): RepoPath {
  const refuse = (why: string): never => {
    throw new DeputyError('invalid-request', `The path ${JSON.stringify(folderRelative)} ${why}`);
  };
  const slashed = folderRelative.replaceAll('\\', '/');
  if (slashed.includes('\0')) refuse('holds a NUL character. Remove it.');
  if (/^(\/|[a-z]:)/i.test(slashed)) refuse('is absolute. Give it relative to the workspace folder.');

  const names = posix
    .normalize(prefix + slashed)
    .split('/')
    .filter((name) => name !== '' && name !== '.');
  if (names[0] === '..') refuse('leaves the repository. Give a path inside it.');
  if (names.some(isGitFolderName)) refuse("is in git's own folder. Give the path of a project file.");
  return names.join('/') as RepoPath;
}

/** May begin with `../`. The workspace folder itself is ''. */
export function toFolderPath(prefix: string, path: RepoPath): string {
  return path.startsWith(prefix) ? path.slice(prefix.length) : posix.relative(`/${prefix}`, `/${path}`);
}

/** The folders above a path, outermost first, without the root. */
export function parentsOf(path: RepoPath): RepoPath[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index) as RepoPath);
}

/** Equal for two spellings that a case-insensitive file system takes for one name. */
export function foldCase(path: string): string {
  return path.normalize('NFC').toLowerCase();
}

/** Equal for two absolute real paths to one place, such as `c:\repo` and `C:/Repo/`. */
export function placeKey(absolute: string, platform: NodeJS.Platform = process.platform): string {
  const spelling = platform === 'win32' ? win32.toNamespacedPath(absolute) : posix.resolve(absolute);
  return (platform === 'win32' || platform === 'darwin' ? foldCase(spelling) : spelling).replace(/[\\/]$/, '');
}

/** Where an absolute real path lies in the repository at `root`; undefined if outside it. */
export function pathWithin(
  root: string,
  absolute: string,
  platform: NodeJS.Platform = process.platform,
): RepoPath | undefined {
  const separator = platform === 'win32' ? '\\' : '/';
  const rootKey = placeKey(root, platform);
  if (!(placeKey(absolute, platform) + separator).startsWith(rootKey + separator)) return undefined;
  const spelling = platform === 'win32' ? win32.toNamespacedPath(absolute) : posix.resolve(absolute);
  const names = spelling.split(separator).slice(rootKey.split(separator).length).filter(Boolean);
  return names.some(isGitFolderName) ? undefined : (names.join('/') as RepoPath);
}
