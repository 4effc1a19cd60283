import { commitTree } from '../../git/core/changes';
import type { EntryChange } from '../../git/core/changes';
import type { RepoPath } from '../../git/core/ids';
import { toFolderPath } from '../../git/core/paths';
import { treeOf } from '../../git/snapshots/fold';
import { Scope } from '../../scope/scope';
import { withEntries } from '../../verify/with-entries';
import type { Uses } from '../parts/parts';
import { resultOf } from '../start/starting-point';
import { requireFree, requireNotLanding } from '../state/claims';
import type { TaskRecord } from '../state/record';

/**
 * Gives some files of a result new contents. Each change is `from` what the user has now, so for those files the
 * result's base moves too. Otherwise the edits that the user has made since would be merged in a second time.
 */
export async function reviseResult(
  parts: Uses<'ledger' | 'repository' | 'worktrees'>,
  task: TaskRecord,
  changes: EntryChange[],
  why: string,
): Promise<TaskRecord> {
  const { repository, worktrees } = parts;
  requireNotLanding(parts.ledger, task);
  const { base, result } = resultOf(task);
  const [oldBase, newBase, tree] = await Promise.all([
    treeOf(repository, base),
    withEntries(
      repository,
      base,
      changes.map(({ path, from }) => [path, from]),
    ),
    withEntries(
      repository,
      result,
      changes.map(({ path, to }) => [path, to]),
    ),
  ]);
  const moved =
    newBase === oldBase ? undefined : await commitTree(repository, newBase, base, "The user's later edits");
  return worktrees.recordVersion(task.id, { tree, base: moved, why });
}

/** Only for something that the user has just chosen. Refuses paths that another task holds. */
export async function widenScope(
  { ledger, audit }: Uses<'audit' | 'ledger'>,
  id: string,
  paths: RepoPath[],
): Promise<void> {
  const { prefix } = ledger.get(id).place;
  const wanted = Scope.parse(
    paths.map((path) => toFolderPath(prefix, path)),
    prefix,
  );
  await ledger.appendDurably(() => {
    const task = ledger.get(id);
    requireFree(ledger, wanted, task);
    const { patterns } = Scope.parse([...new Set([...task.scope, ...wanted.patterns])], prefix);
    return [{ type: 'scope-granted', id, scope: patterns }];
  });
  const subject = wanted.patterns.join('\n');
  await audit.record('approval', { tasks: [id], kind: 'scope', subject, answer: 'allow', by: 'user' });
}
