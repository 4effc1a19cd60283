import { DeputyError } from '../../contract/errors';
import { toFolderPath } from '../../git/core/paths';
import { overlap } from '../../scope/overlap';
import { Scope } from '../../scope/scope';
import { areOpposed } from './contests';
import type { JournalEvent } from './events';
import type { Ledger } from './ledger';
import { dependants, withPredecessors } from './lineage';
import { holdsScope } from './record';
import type { TaskRecord } from './record';

export interface Collision {
  holder: TaskRecord;
  /** A path that both could match, relative to the claimant's folder. */
  example: string;
}

interface Claimant {
  id?: string;
  after: string[];
  contest?: string;
}

const parsed = new WeakMap<string[], Scope>();

export function scopeOf(task: TaskRecord): Scope {
  const scope = parsed.get(task.scope) ?? Scope.parse(task.scope, task.place.prefix);
  parsed.set(task.scope, scope);
  return scope;
}

/** Holders that `scope` overlaps, except the claimant's rivals, those that it comes after and those that come after it. */
export function collisions(ledger: Ledger, scope: Scope, claimant: Claimant): Collision[] {
  if (scope.patterns.length === 0) return [];
  const earlier = withPredecessors(ledger, claimant.after);
  const related = [...earlier, ...(claimant.id ? dependants(ledger, claimant.id) : [])].map(({ id }) => id);
  return ledger.unsettled().flatMap((holder) => {
    if (!holdsScope(holder) || holder.id === claimant.id || related.includes(holder.id)) return [];
    if (areOpposed([claimant, ...earlier], withPredecessors(ledger, [holder.id]))) return [];
    const example = overlap(scope, scopeOf(holder));
    return example === undefined ? [] : [{ holder, example: toFolderPath(scope.prefix, example) }];
  });
}

export function describeCollision({ holder, example }: Collision, prefix: string): string {
  const where =
    holder.place.prefix === prefix ? '' : ` in the folder ${holder.place.prefix || 'at the root'}`;
  return `${holder.name} ("${holder.request.description}")${where} holds ${holder.scope.join(', ')}, and both could change ${example}`;
}

export function requireFree(ledger: Ledger, scope: Scope, claimant: Claimant): void {
  const found = collisions(ledger, scope, claimant);
  if (found.length === 0) return;
  const causes = found.slice(0, 3).map((collision) => describeCollision(collision, scope.prefix));
  throw new DeputyError(
    'scope-overlap',
    `The scope is taken: ${causes.join('; ')}. Narrow the scope, run after the holder, or merge or discard it first.`,
    { tasks: found.map(({ holder }) => holder.id), files: found.map(({ example }) => example) },
  );
}

/** A reopened task takes its scope back, or waits behind whoever holds it now. */
export function reopening(ledger: Ledger, task: TaskRecord): JournalEvent[] {
  const behind = collisions(ledger, scopeOf(task), task).map(({ holder }) => holder.id);
  return [
    { type: 'task-recalled', task },
    { type: 'task-reopened', id: task.id, behind },
  ];
}

export function requireNotLanding(ledger: Ledger, task: TaskRecord): void {
  if (![...ledger.state.landings.values()].some((claim) => claim.tasks.includes(task.id))) return;
  throw new DeputyError('in-use', `${task.name} is being merged. Try again in a moment.`);
}
