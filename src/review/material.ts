import { DeputyError } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { mapInBatches } from '../git/core/batches';
import { entriesBetween, patchBetween } from '../git/core/changes';
import type { EntryChange } from '../git/core/changes';
import type { RepoPath } from '../git/core/ids';
import { toFolderPath, toRepoPath } from '../git/core/paths';
import type { Repository } from '../git/core/repository';
import type { Snapshot } from '../git/snapshots/snapshot';
import type { Comparison } from './comparison';
import { saysGenerated, skippedByName } from './skip';

export interface LineRange {
  first: number;
  last: number;
}

/** What a reviewer is shown of one file: hunks, or the file's lines under a hunk header. */
export interface Excerpt {
  path: string;
  note: string;
  lines: string[];
}

/** Each file is in exactly one of the three lists. Paths are relative to the workspace folder. */
export interface Material {
  excerpts: Excerpt[];
  skipped: { path: string; reason: string }[];
  /** Worth reviewing, but past a limit. */
  unread: { path: string; reason: string }[];
}

type Reading = Omit<Excerpt, 'path'> | { skipped: string } | { unread: string };

const TOO_LARGE = { unread: `It is larger than ${LIMITS.reviewFileBytes / 2 ** 20} MB.` };
export const PAST_LIMIT = `It did not fit in one review of at most ${LIMITS.reviewers} reviewers. Review it separately.`;

async function gather(
  repository: Repository,
  paths: RepoPath[],
  skips: Map<RepoPath, string>,
  read: (path: RepoPath) => Promise<Reading>,
): Promise<Material> {
  let room = LIMITS.reviewers * LIMITS.reviewPartFiles;
  const readings = await mapInBatches(paths, async (path): Promise<[RepoPath, Reading]> => {
    const skipped = path.startsWith(repository.prefix) ? skips.get(path) : 'outside the workspace folder';
    if (skipped) return [path, { skipped }];
    return [path, room-- > 0 ? await read(path) : { unread: PAST_LIMIT }];
  });
  const material: Material = { excerpts: [], skipped: [], unread: [] };
  for (const [repoPath, reading] of readings) {
    const path = toFolderPath(repository.prefix, repoPath);
    if ('skipped' in reading) material.skipped.push({ path, reason: reading.skipped });
    else if ('unread' in reading) material.unread.push({ path, reason: reading.unread });
    else material.excerpts.push({ path, ...reading });
  }
  return material;
}

export async function changedMaterial(
  repository: Repository,
  { from, snapshot }: Comparison,
): Promise<Material> {
  const changes = await entriesBetween(repository, from, snapshot.tree);
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const moves = pureMoves(changes);
  const paths = [...byPath.keys()];

  const read = async (path: RepoPath): Promise<Reading> => {
    const change = byPath.get(path);
    const move = moves.get(path);
    if (move) {
      const other = toFolderPath(repository.prefix, move);
      return { note: `moved ${change?.to ? 'from' : 'to'} ${other}, unchanged`, lines: [] };
    }
    const sides = [change?.from, change?.to].flatMap((side) => side ?? []);
    if (sides.some((side) => side.mode === '160000')) return { skipped: 'submodule' };
    const objects = await Promise.all(sides.map((side) => repository.objects.info(side.id)));
    if (objects.some(({ size }) => size > LIMITS.reviewFileBytes)) return TOO_LARGE;
    // Both sides must say so, or an edit could excuse itself by adding the mark.
    const contents = await Promise.all(sides.map((side) => repository.objects.read(side.id)));
    if (contents.every(saysGenerated)) return { skipped: 'generated' };

    const patch = await patchBetween(repository, from, snapshot.tree, [path]);
    if (!patch) return { unread: 'Git gave no diff for it.' };
    if (/^Binary files /m.test(patch)) return { skipped: 'binary' };
    const lines = patch.trimEnd().split(/\r?\n/);
    const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
    return { note: describeChange(change), lines: firstHunk < 0 ? [] : lines.slice(firstHunk) };
  };

  const material = await gather(repository, paths, await skippedByName(repository, paths), read);
  for (const { path, reason } of snapshot.leftOut) {
    material.skipped.push({ path: toFolderPath(repository.prefix, path), reason });
  }
  return material;
}

function describeChange({ from, to }: Partial<EntryChange> = {}): string {
  if (!from || !to) return to ? 'added' : 'deleted';
  return from.mode === to.mode ? 'modified' : `mode changed from ${from.mode} to ${to.mode}`;
}

/** Both ends of each file that moved with its bytes intact, which would otherwise be shown whole, twice. */
function pureMoves(changes: EntryChange[]): Map<RepoPath, RepoPath> {
  const deleted = new Map(
    changes.flatMap(({ path, from, to }) => (from && !to ? [[from.mode + from.id, path]] : [])),
  );
  const moves = new Map<RepoPath, RepoPath>();
  for (const { path, from, to } of changes) {
    const origin = to && !from ? deleted.get(to.mode + to.id) : undefined;
    if (origin && !moves.has(origin)) moves.set(origin, path).set(path, origin);
  }
  return moves;
}

/** Whole files and folders, or some lines of one file. A file that is named itself is never skipped as generated. */
export async function fileMaterial(
  repository: Repository,
  snapshot: Snapshot,
  chosen: string[],
  range?: LineRange,
): Promise<Material> {
  const tree = repository.tree(snapshot.commit);
  const named = new Set(chosen.map((path) => toRepoPath(repository.prefix, path)));
  const lists = await mapInBatches([...named], async (path) => {
    const entry = await tree.entry(path);
    if (entry?.kind === 'folder')
      return (await tree.list()).filter((file) => !path || file.startsWith(`${path}/`));
    if (entry) return [path];
    const why =
      snapshot.leftOut.find((each) => each.path === path)?.reason ?? 'missing, empty or ignored by git';
    throw new DeputyError(
      'invalid-request',
      `${toFolderPath(repository.prefix, path)} cannot be reviewed: it is ${why}. Save it, or choose another file.`,
    );
  });
  const paths = [...new Set(lists.flat())];
  const withinFolders = paths.filter((path) => !named.has(path));

  return gather(repository, paths, await skippedByName(repository, withinFolders), async (path) => {
    if (((await tree.entry(path))?.size ?? 0) > LIMITS.reviewFileBytes) return TOO_LARGE;
    const content = await tree.read(path);
    if (!content) return { skipped: 'submodule' };
    if (content.includes(0)) return { skipped: 'binary' };
    if (!named.has(path) && saysGenerated(content)) return { skipped: 'generated' };
    const first = range?.first ?? 1;
    const all = new TextDecoder()
      .decode(content)
      .replace(/\r?\n$/, '')
      .split(/\r?\n/);
    const lines = all.slice(first - 1, range?.last).map((line) => ` ${line}`);
    if (lines.length === 0) return { unread: `The saved file has only ${all.length} lines.` };
    const note = range ? `lines ${first} to ${first + lines.length - 1}` : 'whole file';
    return { note, lines: [`@@ +${first} @@`, ...lines] };
  });
}
