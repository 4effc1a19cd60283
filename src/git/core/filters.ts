import { join } from 'node:path';
import { DeputyError } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import { size } from '../../contract/wording';
import { joinFields, type GitRunner } from './command';
import type { PathEntry } from './entries';
import type { RepoPath } from './ids';
import { withEntryIndex } from './scratch';

/** Where Git LFS cannot download a file it leaves the pointer, instead of failing the whole command. */
export const LFS_OFFLINE = 'lfs.skipDownloadErrors=true';

/** Those that go through a clean and smudge filter, such as Git LFS. What git stores is not their content. */
export async function filteredAmong(repository: GitRunner, paths: RepoPath[]): Promise<Set<RepoPath>> {
  if (paths.length === 0) return new Set();
  const { stdout } = await repository.git(['check-attr', '-z', '--stdin', 'filter'], {
    input: joinFields(paths),
  });
  const filtered = new Set<RepoPath>();
  for (const [, path, filter] of stdout.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/gy)) {
    if (filter !== 'unspecified' && filter !== 'unset') filtered.add(path as RepoPath);
  }
  return filtered;
}

/** The attributes that can make a file on disk differ from what git stores. Those that are off are left out. */
export type Conversions = Record<string, string | undefined>;
const CONVERSIONS = ['filter', 'ident', 'working-tree-encoding', 'text', 'eol', 'crlf'];

export async function conversionsOf(
  repository: GitRunner,
  paths: RepoPath[],
): Promise<Map<string, Conversions>> {
  const { stdout } = await repository.git(['check-attr', '-z', '--stdin', ...CONVERSIONS], {
    input: joinFields(paths),
  });
  const found = new Map<string, Conversions>();
  for (const [, path = '', name = '', value] of stdout.matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/gy)) {
    if (value !== 'unspecified' && value !== 'unset') found.set(path, { ...found.get(path), [name]: value });
  }
  return found;
}

/** What a checkout would write for a blob at this path. */
export async function smudged(repository: GitRunner, path: RepoPath, blob: string): Promise<Buffer> {
  const args = ['-c', LFS_OFFLINE, 'cat-file', '--filters', `--path=${path}`, blob];
  const { bytes } = await repository.gitBytes(args, { stopPast: { bytes: LIMITS.fileReadBytes } });
  requireReadable(path, bytes.length);
  return bytes;
}

/** Checks the entries out in a scratch folder. Links come out as plain files. */
export function withCheckout<T>(
  repository: GitRunner,
  entries: PathEntry[],
  work: (folder: string) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  return withEntryIndex(repository, entries, async (indexFile, scratch) => {
    const folder = join(scratch, 'files');
    // Attributes come from this index first, then from the working tree.
    const checkout = ['-c', 'core.symlinks=false', 'checkout-index', '--all', '--force'];
    await repository.git([...checkout, `--prefix=${folder}/`], { indexFile, signal });
    return work(folder);
  });
}

export function requireReadable(name: string, bytes: number): void {
  if (bytes <= LIMITS.fileReadBytes) return;
  const message = `${name} is larger than ${size(LIMITS.fileReadBytes)}, the most that can be read. Search it instead.`;
  throw new DeputyError('limit-exceeded', message);
}
