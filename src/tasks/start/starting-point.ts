import { commitTree } from '../../git/core/changes';
import type { CommitId } from '../../git/core/ids';
import { toFolderPath } from '../../git/core/paths';
import { pin } from '../../git/core/refs';
import { fold } from '../../git/snapshots/fold';
import type { Result } from '../../git/snapshots/fold';
import type { Snapshot } from '../../git/snapshots/snapshot';
import type { Uses } from '../parts/parts';
import { latest, withPredecessors } from '../state/lineage';
import { endingOf, hasChanges, hasEnded, holdsScope } from '../state/record';
import type { Ending, TaskRecord } from '../state/record';
import { until } from '../state/until';
import { reportOf } from './briefing';
import type { Briefing } from './briefing';

function blocked(error: string): Ending {
  return { status: 'failed', cause: 'predecessor', error };
}

function direct(parts: Uses<'ledger'>, task: TaskRecord): TaskRecord[] {
  return task.after.flatMap((id) => latest(parts.ledger, id) ?? []);
}

/** Why a task cannot run on what its predecessors left. */
export function obstacle(parts: Uses<'ledger'>, task: TaskRecord): Ending | undefined {
  for (const predecessor of withPredecessors(parts.ledger, task.after)) {
    if (predecessor.disposition === 'discarded' && hasChanges(predecessor)) {
      return blocked(`It did not run, because ${predecessor.name}, which it comes after, was discarded.`);
    }
  }
  for (const predecessor of direct(parts, task)) {
    const status = endingOf(predecessor)?.status;
    if (!status || status === 'completed' || status === 'partial' || predecessor.disposition === 'merged')
      continue;
    const fate = status === 'failed' ? 'failed' : `was ${status}`;
    return blocked(`It did not run, because ${predecessor.name}, which it comes after, ${fate}.`);
  }
  return undefined;
}

/** Waits for the tasks that this one comes after. If one of them blocks it, returns how it ends. */
export async function awaitPredecessors(
  parts: Uses<'ledger'>,
  task: TaskRecord,
  signal: AbortSignal,
): Promise<Ending | undefined> {
  if (task.base || task.after.length === 0) return undefined;
  const decided = (): boolean => direct(parts, task).every(hasEnded) || obstacle(parts, task) !== undefined;
  await until(parts.ledger, decided, { signal });
  return obstacle(parts, task);
}

export function resultOf({ id, base, snapshot, result }: TaskRecord): Result {
  return { id, base: base ?? snapshot.commit, result: result?.commit ?? base ?? snapshot.commit };
}

/** The user's files, with the results of predecessors that have not landed yet. */
export async function startingPoint(
  parts: Uses<'ledger' | 'repository' | 'snapshots' | 'worktrees'>,
  task: TaskRecord,
): Promise<{ snapshot: Snapshot; base: CommitId } | Ending> {
  const { ledger, repository } = parts;
  if (task.base || task.after.length === 0)
    return { snapshot: task.snapshot, base: task.base ?? task.snapshot.commit };

  const open = withPredecessors(ledger, task.after).filter(holdsScope);
  const earlier = await Promise.all(
    open.map((each) => (hasEnded(each) ? parts.worktrees.recapture(each.id) : each)),
  );
  const snapshot = await parts.snapshots.take();
  const folded = await fold(repository, snapshot.tree, earlier.map(resultOf));
  if (folded.kind === 'conflict') {
    const { name } = ledger.get(folded.id);
    const files = folded.files.map((file) => toFolderPath(task.place.prefix, file)).join(', ');
    return blocked(
      `It did not run, because ${name}'s result conflicts with your files in ${files}. Have ${name} redo it.`,
    );
  }
  const base =
    earlier.length > 0
      ? await commitTree(repository, folded.tree, snapshot.commit, 'Earlier results')
      : snapshot.commit;
  await pin(repository, { [`tasks/${task.id}/base`]: base });
  return { snapshot, base };
}

export function predecessorReports(parts: Uses<'ledger'>, task: TaskRecord): Briefing {
  return direct(parts, task).map((predecessor) => ({
    title: `Report of the earlier task "${predecessor.request.description}"`,
    text: reportOf(predecessor),
  }));
}
