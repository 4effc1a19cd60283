import * as z from 'zod';
import { DeputyError, parseRequest } from '../../contract/errors';
import type { Snapshot } from '../../git/snapshots/snapshot';
import { buildCandidate } from '../../verify/candidate';
import type { Candidate, ScopedResult } from '../../verify/candidate';
import type { Uses } from '../parts/parts';
import { requireNotBehind } from '../start/follow-up';
import { resultOf } from '../start/starting-point';
import { scopeOf } from '../state/claims';
import { requireNoRivals, requireUnbeaten } from '../state/contests';
import { latest, withPredecessors } from '../state/lineage';
import { hasChanges, hasEnded, holdsScope, samePlace } from '../state/record';
import type { TaskRecord } from '../state/record';

const idsSchema = z.array(z.string()).min(1, 'Name at least one task');

/** Results that would land together, and what they would make of the user's files as they are now. */
export interface Selection {
  /** Predecessors first. */
  tasks: TaskRecord[];
  results: ScopedResult[];
  snapshot: Snapshot;
  candidate: Candidate;
}

export function namesOf(tasks: TaskRecord[]): string {
  return tasks.map((task) => task.name).join(', ');
}

export function requireChoosable(parts: Uses<'ledger' | 'place'>, task: TaskRecord): void {
  const refuse = (why: string): never => {
    throw new DeputyError('invalid-request', `${task.name} ${why}`, { tasks: [task.id] });
  };
  if (!samePlace(task.place, parts.place)) refuse('belongs to another folder. Take one folder at a time.');
  if (task.disposition === 'merged') refuse('is already merged.');
  if (task.disposition === 'discarded') refuse('was discarded. Restore it first.');
  if (task.disposition === 'superseded') {
    refuse(`was continued as ${latest(parts.ledger, task.id)?.name}. Choose that instead.`);
  }
}

export function requireReady(parts: Uses<'ledger'>, task: TaskRecord): void {
  const tasks = [task.id];
  if (!hasEnded(task)) {
    throw new DeputyError('in-use', `${task.name} has not finished. Wait for it, or stop it.`, { tasks });
  }
  if (task.disposition === 'discarded' && hasChanges(task)) {
    const message = `This builds on ${task.name}, which was discarded. Restore that, or discard this too.`;
    throw new DeputyError('conflict', message, { tasks });
  }
  requireNotBehind(parts, task);
}

/** The named tasks that have changes, with the predecessors that they bring along. */
export async function chooseTasks(parts: Uses<'ledger' | 'place'>, ids: unknown): Promise<TaskRecord[]> {
  const { ledger } = parts;
  const named = await Promise.all(
    parseRequest(idsSchema, ids, 'The list of tasks').map((id) => ledger.resolve(id)),
  );
  for (const task of named) requireChoosable(parts, task);
  const chain = withPredecessors(
    ledger,
    named.map((task) => task.id),
  );
  for (const task of chain) requireReady(parts, task);
  const changing = requireChanges(chain, named);
  requireNoRivals(changing);
  for (const task of changing) requireUnbeaten(ledger, task);
  return changing;
}

function requireChanges(tasks: TaskRecord[], named: TaskRecord[]): TaskRecord[] {
  const changing = tasks.filter(holdsScope);
  if (changing.length > 0) return changing;
  throw new DeputyError(
    'invalid-request',
    `${namesOf(named)} changed no file, so there is nothing to verify or merge.`,
  );
}

/** `asCaptured` skips looking for edits made by hand, for a caller that has just looked. */
export async function select(
  parts: Uses<'ledger' | 'place' | 'repository' | 'snapshots' | 'worktrees'>,
  ids: unknown,
  asCaptured = false,
): Promise<Selection> {
  const { ledger, repository, worktrees } = parts;
  const chosen = await chooseTasks(parts, ids);
  const [snapshot, ...current] = await Promise.all([
    parts.snapshots.take(),
    ...chosen.map((task) => (asCaptured ? task : worktrees.recapture(task.id))),
  ]);
  const tasks = requireChanges(current, chosen);
  const results = tasks.map((task) => {
    const earlier = withPredecessors(ledger, task.after).filter(holdsScope);
    return { ...resultOf(task), scope: scopeOf(task), after: earlier.map((each) => each.id) };
  });
  const strayed = tasks.find((task) => task.result?.outOfScope.length);
  const candidate: Candidate = strayed?.result
    ? { kind: 'out-of-scope', id: strayed.id, files: strayed.result.outOfScope }
    : await buildCandidate(repository, snapshot.tree, results);
  return { tasks, results, snapshot, candidate };
}
