import { entriesBetween } from '../core/changes';
import { runLocking } from '../core/detached';
import { indexInfo, SET_ENTRIES } from '../core/entries';
import type { TreeId } from '../core/ids';
import type { Repository } from '../core/repository';
import { withIndexCopy } from '../core/scratch';

/** What the user has staged. It works on a copy, because `write-tree` writes the index. */
export function stagedTree(repository: Repository): Promise<TreeId> {
  return withIndexCopy(repository, (indexFile) => repository.gitId<TreeId>(['write-tree'], { indexFile }));
}

/** Changes just the entries on which the trees differ, in the user's own index. */
export async function restage(repository: Repository, from: TreeId, to: TreeId): Promise<void> {
  if (from !== to) await runLocking(repository, SET_ENTRIES, await entryChanges(repository, from, to));
}

/** An index that holds `tree`. It starts as the user's, so that git need not read every file again. */
export function withIndexOf<T>(
  repository: Repository,
  tree: TreeId,
  work: (indexFile: string) => Promise<T>,
): Promise<T> {
  return withIndexCopy(repository, async (indexFile) => {
    const staged = await repository.gitId<TreeId>(['write-tree'], { indexFile });
    await repository.git(SET_ENTRIES, { indexFile, input: await entryChanges(repository, staged, tree) });
    return work(indexFile);
  });
}

async function entryChanges(repository: Repository, from: TreeId, to: TreeId): Promise<string> {
  const changes = await entriesBetween(repository, from, to);
  const removal = { mode: '0', id: '0'.repeat(from.length) };
  return indexInfo(changes.map(({ path, to: entry = removal }) => ({ path, ...entry })));
}
