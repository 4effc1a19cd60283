import { commitTree } from '../../git/core/changes';
import { fold } from '../../git/snapshots/fold';
import type { Result } from '../../git/snapshots/fold';
import type { CommitId } from '../../git/core/ids';
import { toFolderPath } from '../../git/core/paths';
import { pin } from '../../git/core/refs';
import type { Snapshot } from '../../git/snapshots/snapshot';
import type { Context } from '../parts/parts';
import { latest, withPredecessors } from '../state/lineage';
import { endingOf, hasChanges, hasEnded, holdsScope } from '../state/record';
import type { Ending, TaskRecord } from '../state/record';
import { reportOf } from './briefing';
import type { Briefing } from './briefing';
import { until } from '../state/until';

function blocked(error: string): Ending {
  return { status: 'failed', cause: 'predecessor', error };
}

function direct(context: Context, task: TaskRecord): TaskRecord[] {
  return task.after.flatMap((id) => latest(context.ledger, id) ?? []);
}

function obstacle(context: Context, task: TaskRecord): Ending | undefined {
  for (const predecessor of withPredecessors(context.ledger, task.after)) {
    if (predecessor.disposition === 'discarded' && hasChanges(predecessor)) {
      return blocked(`It did not run, because ${predecessor.name}, which it comes after, was discarded.`);
    }
  }
  for (const predecessor of direct(context, task)) {
    const status = endingOf(predecessor)?.status;
    if (!status || status === 'completed' || status === 'partial' || predecessor.disposition === 'merged')
      continue;
    const fate = status === 'failed' ? 'failed' : `was ${status}`;
    return blocked(`It did not run, because ${predecessor.name}, which it comes after, ${fate}.`);
  }
  return undefined;
}

/** Gives the task's ending if a predecessor's keeps it from running. */
export async function awaitPredecessors(
  context: Context,
  task: TaskRecord,
  signal: AbortSignal,
): Promise<Ending | undefined> {
  if (task.base || task.after.length === 0) return undefined;
  const decided = (): boolean =>
    direct(context, task).every(hasEnded) || obstacle(context, task) !== undefined;
  await until(context.ledger, decided, { signal });
  return obstacle(context, task);
}

export function resultOf({ id, base, snapshot, result }: TaskRecord): Result {
  return { id, base: base ?? snapshot.commit, result: result?.commit ?? base ?? snapshot.commit };
}

/** The user's files, with the results of predecessors that have not landed yet. */
export async function startingPoint(
  context: Context,
  task: TaskRecord,
): Promise<{ snapshot: Snapshot; base: CommitId } | Ending> {
  const { ledger, repository } = context;
  if (task.base || task.after.length === 0)
    return { snapshot: task.snapshot, base: task.base ?? task.snapshot.commit };

  const open = withPredecessors(ledger, task.after).filter(holdsScope);
  const earlier = await Promise.all(
    open.map((each) => (hasEnded(each) ? context.worktrees.recapture(each.id) : each)),
  );
  const snapshot = await context.snapshots.take();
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

export function predecessorReports(context: Context, task: TaskRecord): Briefing {
  return direct(context, task).map((predecessor) => ({
    title: `Report of the earlier task "${predecessor.request.description}"`,
    text: reportOf(predecessor),
  }));
}
