import type { Stats } from 'node:fs';
import { lstat, realpath } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import { codeOf } from '../../contract/errors';
import type { RepoPath } from '../core/ids';
import { pathWithin } from '../core/paths';

/** For `catch`: gives undefined if the path does not exist, and throws any other error again. */
export function ifAbsent(error: unknown): undefined {
  if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
  throw error;
}

export function statIfPresent(path: string | Buffer): Promise<Stats | undefined> {
  return lstat(path).catch(ifAbsent);
}

/** Bytes, because a name need not be UTF-8. */
export function below(folder: string | Buffer, name: string | Buffer): Buffer {
  return Buffer.concat([Buffer.from(folder), Buffer.from(sep), Buffer.from(name)]);
}

/** False if a link or a file stands where a folder above the path should be. */
export async function hasOnlyFoldersAbove(root: string, path: RepoPath | Buffer): Promise<boolean> {
  const bytes = Buffer.from(path);
  for (let slash = bytes.indexOf('/'); slash >= 0; slash = bytes.indexOf('/', slash + 1)) {
    if (!(await statIfPresent(below(root, bytes.subarray(0, slash))))?.isDirectory()) return false;
  }
  return true;
}

/** The path as the disk spells it, which differs where letter case is ignored. A last link is not followed. */
export async function spellingOnDisk(root: string, path: RepoPath): Promise<RepoPath | undefined> {
  const spell = async (absolute: string): Promise<string> => {
    const stats = await statIfPresent(absolute);
    if (stats && !stats.isSymbolicLink()) return realpath(absolute);
    return join(await spell(dirname(absolute)), basename(absolute));
  };
  return pathWithin(root, await spell(join(root, path)));
}
