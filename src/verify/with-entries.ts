import { join } from 'node:path';
import type { TreeEntry } from '../git/core/entries';
import type { CommitId, RepoPath, TreeId } from '../git/core/ids';
import type { Repository } from '../git/core/repository';
import { withScratch } from '../git/core/scratch';

/** A tree with these paths replaced. A path with no entry is removed. */
export function withEntries(
  repository: Repository,
  start: CommitId | TreeId,
  entries: [RepoPath, TreeEntry | undefined][],
): Promise<TreeId> {
  const removed = { mode: '0', id: '0'.repeat(start.length) };
  const input = entries.map(([path, { mode, id } = removed]) => `${mode} ${id}\t${path}\0`).join('');
  return withScratch(async (folder) => {
    const indexFile = join(folder, 'index');
    const whole = ['-c', 'core.sparseCheckout=false', '-c', 'index.sparse=false'];
    await repository.git([...whole, 'read-tree', start], { indexFile });
    await repository.git([...whole, 'update-index', '-z', '--index-info'], { indexFile, input });
    return repository.gitId<TreeId>([...whole, 'write-tree', '--missing-ok'], { indexFile });
  });
}
