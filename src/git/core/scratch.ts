import { copyFile, mkdtemp, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../../contract/errors';
import { mapInBatches } from './batches';
import type { GitRunner } from './command';
import { indexInfo, SET_ENTRIES, type PathEntry } from './entries';

/** A private folder outside the repository, so that a killed git leaves none of its locks in the user's way. */
export async function withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'deputy-'));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function withScratchFiles<T>(contents: Buffer[], work: (files: string[]) => Promise<T>): Promise<T> {
  return withScratch(async (folder) => {
    const files = contents.map((bytes, index) => ({ file: join(folder, String(index)), bytes }));
    await mapInBatches(files, ({ file, bytes }) => writeFile(file, bytes));
    return work(files.map(({ file }) => file));
  });
}

export function withIndexCopy<T>(repository: GitRunner, work: (indexFile: string) => Promise<T>): Promise<T> {
  return withScratch(async (folder) => {
    const index = join(repository.gitDir, 'index');
    const copy = join(folder, 'index');
    try {
      // Git rereads files that are as new as the index. A later time on the copy would hide their edits.
      const seconds = Math.floor((await stat(index)).mtimeMs / 1000);
      await copyFile(index, copy);
      await utimes(copy, seconds, seconds);
    } catch (error) {
      // A new repository has no index yet.
      if (codeOf(error) !== 'ENOENT') throw error;
    }
    return work(copy);
  });
}

/** An index of just these entries, in a scratch folder. */
export function withEntryIndex<T>(
  repository: GitRunner,
  entries: PathEntry[],
  work: (indexFile: string, folder: string) => Promise<T>,
): Promise<T> {
  return withScratch(async (folder) => {
    const indexFile = join(folder, 'index');
    await repository.git(SET_ENTRIES, { indexFile, input: indexInfo(entries) });
    return work(indexFile, folder);
  });
}

/** The name of a file that a landing has prepared beside its target. */
export function stagingName(key: string): string {
  return `.deputy-${key}.landing`;
}

export function isStagingPath(path: string): boolean {
  return /(^|\/)\.deputy-[0-9a-f]+\.landing$/.test(path);
}
