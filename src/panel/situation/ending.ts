import { LIMITS } from '../../contract/limits';
import type { Engine } from '../../tasks/engine';
import { hasChanges, holdsScope } from '../../tasks/state/record';
import type { Ending, TaskRecord } from '../../tasks/state/record';
import { offer, restoring, showTask } from '../offers';
import type { Situation } from '../protocol/overview';
import { earlierResult, waysOn } from './ways-on';

export const ENDINGS = {
  completed: { tone: 'good', state: 'Completed' },
  partial: { tone: 'warning', state: 'Partly done' },
  failed: { tone: 'bad', state: 'Failed' },
  cancelled: { tone: 'muted', state: 'Stopped' },
  interrupted: { tone: 'warning', state: 'Interrupted' },
} as const;

export function merged(engine: Engine, { id, override }: TaskRecord): Situation {
  const undoable = engine.gate.lastMerge()?.tasks.includes(id);
  const offers = undoable ? [offer('Undo Merge', { kind: 'undoMerge' })] : [];
  if (!override) return { section: 'done', tone: 'merged', text: 'Merged', offers };
  return {
    section: 'done',
    tone: 'warning',
    text: 'Merged by override',
    detail: `Your reason: ${override.reason}`,
    offers,
  };
}

function superseded(engine: Engine, task: TaskRecord): Situation {
  const next = engine.tasks.latest(task.id) ?? task;
  const restore = engine.gate.canRestore(task.id) ? [restoring('Restore This Result', task)] : [];
  const offers = [{ ...showTask(next), primary: true }, ...restore];
  return { section: 'done', tone: 'muted', text: `Continued as ${next.name}`, offers };
}

function discarded(engine: Engine, task: TaskRecord): Situation {
  const put = {
    section: 'done',
    tone: 'muted',
    offers: [restoring('Restore', task)],
  } satisfies Partial<Situation>;
  if (!hasChanges(task)) return { ...put, text: 'Dismissed' };
  const winner = engine.tasks.find(task.lostTo ?? '');
  return {
    ...put,
    text: winner ? `Discarded in favour of ${winner.name}` : 'Discarded',
    detail: `A result is kept for ${LIMITS.restoreDays} days.`,
  };
}

/** How a task ended and what became of it, apart from whether its changes can merge. */
export function endingSituation(engine: Engine, task: TaskRecord, ending: Ending): Situation {
  if (task.disposition === 'merged') return merged(engine, task);
  if (task.disposition === 'superseded') return superseded(engine, task);
  if (task.disposition === 'discarded') return discarded(engine, task);

  const { tone, state } = ENDINGS[ending.status];
  if (ending.status === 'completed') return { section: 'done', tone, text: state, offers: [] };
  // A parent or a peer deals with its own task's failure.
  const users = !task.parent && !task.peer;
  const open = holdsScope(task);
  return {
    section: open || (users && ending.status === 'interrupted') ? 'needs-you' : 'done',
    tone,
    text: open ? `${state}, with changes` : state,
    detail: ending.error === ending.report?.summary ? undefined : ending.error,
    offers: users ? [...waysOn(engine, task, ending), ...earlierResult(engine, task)] : [],
  };
}
