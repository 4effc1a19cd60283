import { join, posix } from 'node:path';
import { LIMITS } from '../contract/limits';
import { mapInBatches } from '../git/core/batches';
import { commitTree, entriesBetween, renamesBetween, sideOf, treeOfEntries } from '../git/core/changes';
import type { PathEntry } from '../git/core/entries';
import type { CommitId, RepoPath, TreeId } from '../git/core/ids';
import { pin } from '../git/core/refs';
import type { Repository } from '../git/core/repository';
import type { Worktree } from '../git/pool/worktree';
import { statIfPresent } from '../git/pool/worktree-disk';
import { Bounds } from './bounds';
import type { CaptureSource } from './capture';
import { writtenPaths } from './worktree-files';

/** Restoring a .gitignore, or removing a nested repository, can uncover more strays. */
const SWEEPS = 5;

export interface Strays {
  /** Changed outside the scope, and now pinned. */
  setAside: RepoPath[];
  /** Outside the scope, and too large to pin. */
  deleted: RepoPath[];
  /** In the scope, and back in place after being moved out of it. */
  putBack: RepoPath[];
  /** What is still changed in the worktree, all of it in the scope. */
  remaining: RepoPath[];
}

/** Takes changes outside the scope out of the worktree. A file moved out comes back from the first of `before` with it. */
export async function setStraysAside(
  source: CaptureSource,
  worktree: Worktree,
  before: (CommitId | TreeId)[],
): Promise<Strays> {
  const { repository, owner, base } = source;
  const bounds = await Bounds.of(source);
  const found: Strays = { setAside: [], deleted: [], putBack: [], remaining: [] };
  const seen = new Set<RepoPath>();
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const changed = await worktree.changed();
    found.remaining = changed.filter((path) => bounds.allows(path));
    const strays = changed.filter((path) => !bounds.allows(path) && !seen.has(path));
    if (strays.length === 0) break;

    const stats = await mapInBatches(strays, (path) => statIfPresent(join(worktree.root, path)));
    const fits = (index: number): boolean => (stats[index]?.size ?? 0) <= LIMITS.setAsideFileBytes;
    const kept = strays.filter((_, index) => fits(index));
    const inside = [...found.remaining, ...(await writtenPaths(worktree))];
    const [own, whole] = await Promise.all([
      worktree.captureTree(inside),
      worktree.captureTree([...inside, ...kept], { flatten: true }),
    ]);
    const commit = await commitTree(repository, whole, base, 'Set aside');
    await pin(repository, { [`tasks/${owner}/set-aside-${commit.slice(0, 8)}`]: commit });

    const arrived = {
      entries: sideOf(await entriesBetween(repository, own, whole), 'to'),
      paths: strays.filter((_, index) => stats[index]),
    };
    // The sources come back first, so that a crash cannot leave a file at neither end.
    for (const earlier of before) {
      const moved = await movedOut(repository, earlier, own, arrived);
      const missing = moved.filter(({ path }) => !found.putBack.includes(path));
      await worktree.put(missing);
      found.putBack.push(...missing.map(({ path }) => path));
    }
    await worktree.restore(strays);
    strays.forEach((path, index) => {
      (fits(index) ? found.setAside : found.deleted).push(path);
      seen.add(path);
    });
  }
  return found;
}

/** The files that vanished between two trees and arrived outside the scope, judged by content or by name. */
async function movedOut(
  repository: Repository,
  from: CommitId | TreeId,
  to: TreeId,
  arrived: { entries: PathEntry[]; paths: RepoPath[] },
): Promise<PathEntry[]> {
  const changes = await entriesBetween(repository, from, to);
  const vanished = sideOf(
    changes.filter((change) => !change.to),
    'from',
  );
  if (vanished.length === 0) return [];
  const renames = await renamesBetween(
    repository,
    await treeOfEntries(repository, vanished),
    await treeOfEntries(repository, [...sideOf(changes, 'to'), ...arrived.entries]),
  );
  const outside = new Set(arrived.paths);
  const names = new Set(arrived.paths.map((path) => posix.basename(path)));
  return vanished.filter(({ path }) => {
    const target = renames.get(path);
    return target ? outside.has(target) : names.has(posix.basename(path));
  });
}
