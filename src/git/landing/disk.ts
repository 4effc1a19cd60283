import { createHash } from 'node:crypto';
import { createReadStream, type Stats } from 'node:fs';
import { lstat, readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../../contract/errors';
import type { RepoPath } from '../core/ids';
import { parentsOf } from '../core/paths';

/** A file or link exactly as it is on disk, before git converts anything. */
export interface FileState {
  kind: 'file' | 'link';
  /** The git id of its raw bytes. */
  blob: string;
  /** Its permission bits. */
  mode: number;
}

export async function lstatIfPresent(absolute: string): Promise<Stats | undefined> {
  try {
    return await lstat(absolute);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Those of a path's parents that are real folders, outermost first. It stops at a link. */
export async function foldersAbove(root: string, path: RepoPath): Promise<RepoPath[]> {
  const folders: RepoPath[] = [];
  for (const parent of parentsOf(path)) {
    if (!(await lstatIfPresent(join(root, parent)))?.isDirectory()) break;
    folders.push(parent);
  }
  return folders;
}

/** What is at a path, as git sees it: there is nothing behind a link. */
export async function entryAt(root: string, path: RepoPath): Promise<Stats | undefined> {
  if ((await foldersAbove(root, path)).length < parentsOf(path).length) return undefined;
  return lstatIfPresent(join(root, path));
}

/** Undefined where there is no file or link. */
export async function stateAt(root: string, path: RepoPath, format: string): Promise<FileState | undefined> {
  const stats = await entryAt(root, path);
  const hash = createHash(format);
  if (stats?.isSymbolicLink()) {
    const target = await linkTarget(join(root, path));
    return {
      kind: 'link',
      blob: hash.update(`blob ${target.length}\0`).update(target).digest('hex'),
      mode: 0,
    };
  }
  if (!stats?.isFile()) return undefined;
  hash.update(`blob ${stats.size}\0`);
  for await (const chunk of createReadStream(join(root, path))) hash.update(chunk as Buffer);
  return { kind: 'file', blob: hash.digest('hex'), mode: stats.mode & 0o7777 };
}

export function bytesAt(root: string, path: RepoPath, { kind }: FileState): Promise<Buffer> {
  return kind === 'link' ? linkTarget(join(root, path)) : readFile(join(root, path));
}

/** As git stores it: with forward slashes on Windows too. */
async function linkTarget(absolute: string): Promise<Buffer> {
  if (process.platform !== 'win32') return readlink(absolute, 'buffer');
  return Buffer.from((await readlink(absolute)).replaceAll('\\', '/'));
}

export function sameContent(one: FileState | undefined, other: FileState | undefined): boolean {
  return one?.kind === other?.kind && one?.blob === other?.blob;
}

export function sameState(one: FileState | undefined, other: FileState | undefined): boolean {
  return sameContent(one, other) && one?.mode === other?.mode;
}
