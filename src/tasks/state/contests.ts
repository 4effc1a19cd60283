import { DeputyError } from '../../contract/errors';
import type { JournalEvent } from './events';
import type { Ledger } from './ledger';
import { hasEnded } from './record';
import type { TaskRecord } from './record';

// Rivals are attempts at one task. They have the same `contest` and share one claim, and at most one of them lands.

type Member = { id?: string; contest?: string };

const areRivals = (a: Member, b: Member): boolean =>
  a.contest !== undefined && a.contest === b.contest && a.id !== b.id;

/** In the order of their start, without those that a follow-up stands for. */
export function rivalsIn({ state }: Ledger, contest: string | undefined): TaskRecord[] {
  if (contest === undefined) return [];
  return [...state.tasks.values()].filter(
    (task) => task.contest === contest && task.disposition !== 'superseded',
  );
}

export function winnerOf(ledger: Ledger, contest: string | undefined): TaskRecord | undefined {
  return rivalsIn(ledger, contest).find(({ disposition }) => disposition === 'merged');
}

/** Whether two chains of tasks can never both land, so that their scopes may overlap. */
export function areOpposed(ours: Member[], theirs: Member[]): boolean {
  return ours.some((a) => theirs.some((b) => areRivals(a, b)));
}

export function requireNoRivals(tasks: TaskRecord[]): void {
  for (const task of tasks) {
    const other = tasks.find((each) => areRivals(task, each));
    if (!other) continue;
    const message = `${task.name} and ${other.name} are attempts at one task, and only one can land. Choose one.`;
    throw new DeputyError('conflict', message, { tasks: [task.id, other.id] });
  }
}

export function requireUnbeaten(ledger: Ledger, task: TaskRecord): void {
  const winner = winnerOf(ledger, task.contest);
  if (!winner || winner.id === task.id) return;
  const message = `${winner.name}, another attempt at this task, is merged. Undo that merge before you take ${task.name}.`;
  throw new DeputyError('conflict', message, { tasks: [winner.id] });
}

export function losersTo(ledger: Ledger, winner: TaskRecord): TaskRecord[] {
  return rivalsIn(ledger, winner.contest).filter(
    ({ id, disposition }) => id !== winner.id && disposition === 'open',
  );
}

/** One that still runs is stopped by its owner, which keeps its edits. */
export function losing(loser: TaskRecord, winner: string, at: number): JournalEvent[] {
  const { id } = loser;
  const stop: JournalEvent[] = hasEnded(loser) ? [] : [{ type: 'task-stop-requested', id }];
  return [...stop, { type: 'task-discarded', id, at, lostTo: winner }];
}

/** Those that this one's merge discarded. */
export function beatenBy(ledger: Ledger, winner: TaskRecord): TaskRecord[] {
  return rivalsIn(ledger, winner.contest).filter(
    ({ disposition, lostTo, expired }) => disposition === 'discarded' && lostTo === winner.id && !expired,
  );
}
