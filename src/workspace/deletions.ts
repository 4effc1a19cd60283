import { join } from 'node:path';
import { mapInBatches } from '../git/core/batches';
import { entriesBetween, sideOf } from '../git/core/changes';
import type { PathEntry } from '../git/core/entries';
import type { RepoPath } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import type { Worktree } from '../git/pool/worktree';
import { statIfPresent } from '../git/pool/worktree-disk';
import type { Capture } from './capture';

const MANY_FILES = 10;

/** Files of a recorded result that are gone from its worktree. */
export interface Deletions {
  inScope: PathEntry[];
  outOfScope: RepoPath[];
}

/** Undefined unless so much is gone that it looks more like tidying up than like an edit. */
export async function massDeletion(
  repository: Repository,
  worktree: Worktree,
  recorded: Capture,
  now: Capture,
): Promise<Deletions | undefined> {
  const changes = await entriesBetween(repository, recorded.commit, now.commit);
  const renamed = new Set(changes.map(({ from, to }) => !from && to?.id));
  const inScope = sideOf(
    changes.filter(({ from, to }) => !to && !renamed.has(from?.id)),
    'from',
  );
  if (inScope.length === 0) return undefined;

  const stats = await mapInBatches(now.outOfScope, (path) => statIfPresent(join(worktree.root, path)));
  const outOfScope = now.outOfScope.filter((_, index) => !stats[index]);
  const gone = new Set([...inScope.map(({ path }) => path), ...outOfScope]);
  const written = recorded.changes.filter(({ kind }) => kind !== 'deleted');
  const isMass =
    gone.size >= MANY_FILES ||
    (gone.size > 1 && written.length > 0 && written.every(({ path }) => gone.has(path))) ||
    gone.size * 2 > (await repository.tree(recorded.commit).list()).length;
  return isMass ? { inScope, outOfScope } : undefined;
}
