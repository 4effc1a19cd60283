import { setImmediate } from 'node:timers/promises';
import { joinFields, splitFields, type GitRunner } from './command';
import type { RepoPath } from './ids';

export interface TreeEntry {
  mode: string;
  id: string;
}

export type PathEntry = TreeEntry & { path: RepoPath };

export const SUBMODULE_MODE = '160000';
export const SET_ENTRIES = ['update-index', '-z', '--index-info'];
const ENTRIES_A_TURN = 2_000;

/** Input for `SET_ENTRIES`. */
export function indexInfo(entries: PathEntry[]): string {
  return joinFields(entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}`));
}

/** Every file, link and submodule of a tree. With `-d`, its folders and submodules. */
export async function listEntries(
  repository: GitRunner,
  tree: string,
  ...flags: string[]
): Promise<PathEntry[]> {
  const { stdout } = await repository.git(['ls-tree', '-r', '-z', ...flags, tree]);
  const entries: PathEntry[] = [];
  for (const [, mode = '', id = '', path] of stdout.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/gy)) {
    if (entries.push({ mode, id, path: path as RepoPath }) % ENTRIES_A_TURN === 0) await setImmediate();
  }
  return entries;
}

/** Only the paths, which take a fraction of the time and memory. */
export async function listPaths(repository: GitRunner, tree: string): Promise<RepoPath[]> {
  return splitFields(
    (await repository.git(['ls-tree', '-r', '-z', '--name-only', tree])).stdout,
  ) as RepoPath[];
}

/** One folder's entries by name. A tree object is a run of `mode name\0id`, with the id in binary. */
export async function parseTree(bytes: Buffer, idLength: number): Promise<Map<string, TreeEntry>> {
  const entries = new Map<string, TreeEntry>();
  for (let start = 0; start < bytes.length;) {
    const space = bytes.indexOf(0x20, start);
    const idStart = bytes.indexOf(0, space) + 1;
    entries.set(bytes.toString('utf8', space + 1, idStart - 1), {
      mode: bytes.toString('latin1', start, space),
      id: bytes.toString('hex', idStart, idStart + idLength),
    });
    start = idStart + idLength;
    if (entries.size % ENTRIES_A_TURN === 0) await setImmediate();
  }
  return entries;
}
