import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { mapInBatches } from '../core/batches';
import type { PathEntry } from '../core/entries';
import { withCheckout } from '../core/filters';
import type { RepoPath } from '../core/ids';
import type { Repository } from '../core/repository';
import { withScratchFiles } from '../core/scratch';

export interface CheckedOut {
  bytes: Buffer;
  /** The permissions that git gives a new file here. */
  mode: number;
}

/** Writes bytes to the object store unconverted, and gives their ids in order. */
export function storeRaw(repository: Repository, contents: Buffer[]): Promise<string[]> {
  return withScratchFiles(contents, (files) => hashFiles(repository, ['-w', '--no-filters'], files));
}

/** With no flags, the ids that `git add` would give the files. */
export async function hashFiles(repository: Repository, flags: string[], files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  // This command has no -z, but it reads C quotation.
  const input = files.map((file) => `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`).join('');
  return (await repository.gitId(['hash-object', ...flags, '--stdin-paths'], { input })).split('\n');
}

/** What git would write for each entry, after filters and line-end conversion. No file of the user's is written. */
export async function checkOut(
  repository: Repository,
  entries: PathEntry[],
): Promise<Map<RepoPath, CheckedOut>> {
  if (entries.length === 0) return new Map();
  return withCheckout(repository, entries, async (folder) => {
    return new Map(
      await mapInBatches(entries, async ({ path }): Promise<[RepoPath, CheckedOut]> => {
        const file = join(folder, path);
        return [path, { bytes: await readFile(file), mode: (await stat(file)).mode & 0o777 }];
      }),
    );
  });
}
