import { DeputyError } from '../contract/errors';
import { changesBetween, commitTree } from '../git/core/changes';
import type { TreeId } from '../git/core/ids';
import { toFolderPath } from '../git/core/paths';
import { pin } from '../git/core/refs';
import type { Repository } from '../git/core/repository';
import { treeOf } from '../git/snapshots/fold';
import { Bounds } from './bounds';
import type { Capture, CaptureSource } from './capture';

/** Keeps one version of a task's result for as long as the task is kept. Versions with the same files share a ref. */
export async function keepVersion(repository: Repository, id: string, { commit }: Capture): Promise<void> {
  const tree = await treeOf(repository, commit);
  await pin(repository, { [`tasks/${id}/versions/${tree.slice(0, 12)}`]: commit });
}

/** A result that was made elsewhere than in the task's worktree. */
export async function versionOf(source: Omit<CaptureSource, 'owner'>, tree: TreeId): Promise<Capture> {
  const { repository, base, scope } = source;
  const bounds = await Bounds.of(source);
  const changes = await changesBetween(repository, base, tree);
  const files = changes.flatMap(({ path }) => (bounds.allows(path) ? [] : toFolderPath(scope.prefix, path)));
  if (files.length > 0) {
    const message = `That would change ${files.slice(0, 10).join(', ')}, outside the task's scope. Widen the scope in a follow-up, or make that change yourself.`;
    throw new DeputyError('out-of-scope', message, { files });
  }
  const commit = changes.length > 0 ? await commitTree(repository, tree, base, "A task's result") : base;
  return { commit, changes, outOfScope: [], base };
}
