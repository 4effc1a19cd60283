import { posix, win32 } from 'node:path';
import { DeputyError } from '../../contract/errors';
import type { RepoPath } from './ids';

/** macOS ignores these code points when it compares names. */
const IGNORED_BY_MACOS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
/** Reserved characters, endings that Windows drops, and the names of devices. */
const NOT_ON_WINDOWS =
  /[<>:"\\|?*]|[^ -\uffff]|[. ]$|^(con|prn|aux|nul|com[1-9]|lpt[1-9]|conin\$|conout\$) *(\.|$)/i;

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

/** The one of `names` that differs from `name` only in its Unicode form, or in an ignored case. Otherwise `name`. */
export function spellingAmong(names: Iterable<string>, name: string, ignoreCase: boolean): string {
  if (!ignoreCase && /^\p{ASCII}*$/u.test(name)) return name;
  const fold = ignoreCase ? foldCase : (text: string): string => text.normalize('NFC');
  const wanted = fold(name);
  for (const each of names) if (fold(each) === wanted) return each;
  return name;
}

/** The paths that a case-insensitive file system could not tell from another in the list. */
export function caseTwins(paths: RepoPath[]): RepoPath[] {
  const counts = new Map<string, number>();
  for (const key of paths.map(foldCase)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return paths.filter((path) => counts.get(foldCase(path)) !== 1);
}

/** Whether writing to a path from a git tree would make just that file, inside the checkout. */
export function canHoldPath(path: string, platform: NodeJS.Platform = process.platform): boolean {
  // Node has put U+FFFD in place of bytes that were not UTF-8.
  const unsafe = (name: string): boolean => /^\.{0,2}$|\ufffd/.test(name) || isGitFolderName(name);
  return !path.split('/').some((name) => unsafe(name) || (platform === 'win32' && NOT_ON_WINDOWS.test(name)));
}

/** Equal for two absolute real paths to one place, such as `c:\repo` and `C:/Repo/`. */
export function placeKey(absolute: string, platform: NodeJS.Platform = process.platform): string {
  const spelling = platform === 'win32' ? win32.toNamespacedPath(absolute) : posix.resolve(absolute);
  return (platform === 'win32' || platform === 'darwin' ? foldCase(spelling) : spelling).replace(
    /[\\/]$/,
    '',
  );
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
