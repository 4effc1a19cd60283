import { splitFields } from './command';
import type { PathEntry, TreeEntry } from './entries';
import type { CommitId, RepoPath, TreeId } from './ids';
import type { Repository } from './repository';
import { withEntryIndex } from './scratch';

export interface FileChange {
  path: RepoPath;
  kind: 'added' | 'modified' | 'deleted';
  added: number;
  removed: number;
  binary: boolean;
}

/** One path on which two trees differ. A side that lacks the path is absent. */
export interface EntryChange {
  path: RepoPath;
  from?: TreeEntry;
  to?: TreeEntry;
}

type Revision = TreeId | CommitId;

/** `diff-tree` ignores the user's diff settings, except `ignore` in `.gitmodules`, which the last flag overrides. */
const DIFF = ['diff-tree', '-r', '--no-renames', '--ignore-submodules=none'];
const RAW_RECORD = /:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/y;
/** Windows allows a command line 32,767 characters. */
const PATH_CHARACTERS_A_CALL = 20_000;

export async function changesBetween(
  repository: Repository,
  from: Revision,
  to: Revision,
): Promise<FileChange[]> {
  const { stdout } = await repository.git([...DIFF, '-z', '--raw', '--numstat', from, to, '--']);
  const { changes, end } = parseRaw(stdout, 0);
  const counts = stdout.slice(end).split('\0');
  return changes.map((change, index) => {
    const [added, removed] = counts[index]?.split('\t') ?? [];
    return {
      path: change.path,
      kind: !change.from ? 'added' : change.to ? 'modified' : 'deleted',
      added: Number(added) || 0,
      removed: Number(removed) || 0,
      binary: added === '-',
    };
  });
}

/** Reads no file's contents. */
export async function entriesBetween(
  repository: Repository,
  from: Revision,
  to: Revision,
): Promise<EntryChange[]> {
  return parseRaw((await repository.git([...DIFF, '-z', '--raw', from, to, '--'])).stdout, 0).changes;
}

/** The paths that differ within each pair, from one git process. */
export async function pathsBetweenEach(
  repository: Repository,
  pairs: { from: TreeId; to: TreeId }[],
): Promise<RepoPath[][]> {
  if (pairs.length === 0) return [];
  const lines = pairs.map(({ from, to }) => `${from} ${to}\n`);
  const { stdout } = await repository.git([...DIFF, '-z', '--raw', '--stdin'], { input: lines.join('') });
  let position = 0;
  return lines.map((line) => {
    // Git repeats each line before its answer.
    if (!stdout.startsWith(line, position))
      throw new Error(`Git could not compare the trees ${line.trim()}.`);
    const { changes, end } = parseRaw(stdout, position + line.length);
    position = end;
    return changes.map((change) => change.path);
  });
}

/** With `paths`, only those; so an empty list gives an empty patch. */
export async function patchBetween(
  repository: Repository,
  from: Revision,
  to: Revision,
  paths?: RepoPath[],
): Promise<string> {
  let patch = '';
  for (const group of paths ? commandLines(paths) : [[]]) {
    const pathspecs = group.map((path) => `:(literal)${path}`);
    patch += (await repository.git([...DIFF, '--patch', from, to, '--', ...pathspecs])).stdout;
  }
  return patch;
}

/** Each file of `from` that git takes to have become a file of `to`, with its new path. */
export async function renamesBetween(
  repository: Repository,
  from: Revision,
  to: Revision,
): Promise<Map<RepoPath, RepoPath>> {
  const args = ['diff-tree', '-r', '-z', '--name-status', '-M40%', '--diff-filter=R', from, to, '--'];
  const fields = splitFields((await repository.git(args)).stdout) as RepoPath[];
  return new Map(fields.flatMap((path, at) => (at % 3 === 1 ? [[path, fields[at + 1] ?? path]] : [])));
}

/** A tree of just these entries. A partial clone fetches none of their objects. */
export function treeOfEntries(repository: Repository, entries: PathEntry[]): Promise<TreeId> {
  return withEntryIndex(repository, entries, (indexFile) =>
    repository.gitId<TreeId>(['write-tree', '--missing-ok'], { indexFile }),
  );
}

/** One side of each change that has that side. */
export function sideOf(changes: EntryChange[], side: 'from' | 'to'): PathEntry[] {
  return changes.flatMap(({ path, [side]: entry }) => (entry ? [{ path, ...entry }] : []));
}

export function commitTree(
  repository: Repository,
  tree: TreeId,
  parent: CommitId | undefined,
  message: string,
): Promise<CommitId> {
  return repository.gitId(['commit-tree', ...(parent ? ['-p', parent] : []), tree], {
    input: `${message.replaceAll('\0', '')}\n`,
  });
}

function parseRaw(output: string, start: number): { changes: EntryChange[]; end: number } {
  const side = (mode = '', id = ''): TreeEntry | undefined => (mode === '000000' ? undefined : { mode, id });
  const changes: EntryChange[] = [];
  let end = (RAW_RECORD.lastIndex = start);
  for (let record; (record = RAW_RECORD.exec(output)); end = RAW_RECORD.lastIndex) {
    const [, fromMode, toMode, fromId, toId, path] = record;
    changes.push({ path: path as RepoPath, from: side(fromMode, fromId), to: side(toMode, toId) });
  }
  return { changes, end };
}

function commandLines(paths: RepoPath[]): RepoPath[][] {
  const groups: RepoPath[][] = [];
  let room = 0;
  for (const path of paths) {
    if (room <= 0) {
      groups.push([]);
      room = PATH_CHARACTERS_A_CALL;
    }
    groups.at(-1)?.push(path);
    room -= `":(literal)${path}" `.length;
  }
  return groups;
}
