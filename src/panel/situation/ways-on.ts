import { listed } from '../../contract/wording';
import type { Trouble } from '../../models/failures';
import { typedScope } from '../../scope/typed';
import type { Engine } from '../../tasks/engine';
import { endingOf, hasChanges, holdsScope, isMergeable } from '../../tasks/state/record';
import type { Cause, Ending, TaskRecord } from '../../tasks/state/record';
import { inWindow, offer, onTask, primary, restoring, showTask } from '../offers';
import type { Offer } from '../protocol/actions';

const BLAMES_THE_MODEL: (Cause | undefined)[] = ['quota', 'no-model', 'refused', 'child'];
/** The same model would end the same way again. */
const LASTING: (Trouble | undefined)[] = [
  'stale',
  'rejected',
  'overflow',
  'filtered',
  'too-long',
  'malformed',
];

/** The tasks that keep this one from going on. */
export function holdersOf(engine: Engine, task: TaskRecord): TaskRecord[] {
  if (holdsScope(task)) return engine.tasks.waitingBehind(task.id);
  try {
    return engine.tasks.holdersOf(task);
  } catch {
    // Scopes too intricate to compare are refused, with that reason, when the button is pressed.
    return [];
  }
}

/** The result that a Redo left behind. */
export function earlierResult(engine: Engine, task: TaskRecord): Offer[] {
  const [earlier] = engine.gate.earlierResults(task.id);
  return earlier ? [restoring('Restore the Earlier Result', earlier)] : [];
}

export function heldBy(holders: TaskRecord[]): string {
  return `Its scope is held by ${listed(holders.map(({ name }) => name))}.`;
}

/** An offer that takes the task's scope. While that is held, the way leads through the holder. */
export function claiming(engine: Engine, task: TaskRecord, wanted: Offer): Offer[] {
  const holders = holdersOf(engine, task);
  return holders.length === 0
    ? [wanted]
    : [{ ...wanted, disabled: heldBy(holders) }, ...holders.map(showTask)];
}

/** The predecessor, however far back, that has to be dealt with before this task can run. */
export function blockerOf(engine: Engine, task: TaskRecord): TaskRecord | undefined {
  if (task.base) return undefined;
  const dropped = engine.tasks
    .withPredecessors(task.after)
    .find((each) => each.disposition === 'discarded' && hasChanges(each));
  const stopped = task.after
    .flatMap((id) => engine.tasks.latest(id) ?? [])
    .find((each) => {
      const status = endingOf(each)?.status;
      return status && status !== 'completed' && status !== 'partial' && each.disposition !== 'merged';
    });
  const behindIt = stopped && blockerOf(engine, stopped);
  return dropped ?? behindIt ?? stopped;
}

function pastBlocker(engine: Engine, task: TaskRecord, blocker: TaskRecord): Offer[] {
  const { id, name, disposition } = blocker;
  const mend =
    disposition === 'discarded'
      ? [{ ...restoring(`Restore ${name}`, blocker), primary: true }]
      : claiming(engine, blocker, primary(`Resume ${name}`, { kind: 'resume', id }));
  const { prompt, allowExternal = false } = task.request;
  const alone = { ...task, after: [] };
  const scope = typedScope(task.scope);
  const free = !task.group && !task.follows && holdersOf(engine, alone).length === 0;
  const start = offer('Run on Its Own', { kind: 'delegate', prompt, scope, after: [], allowExternal });
  return [...mend, ...(free ? [start] : [])];
}

/** Going on as before, and first whatever has to change for that to help. */
function retrying(engine: Engine, task: TaskRecord, { status, cause, trouble }: Ending): Offer[] {
  const { id } = task;
  const afresh = status === 'failed' && (trouble === undefined || trouble === 'refused');
  const resume = claiming(engine, task, offer(afresh ? 'Try Again' : 'Resume', { kind: 'resume', id }));
  const change =
    trouble || BLAMES_THE_MODEL.includes(cause) ? [offer('Change Model', onTask('changeModel', id))] : [];
  const connect = trouble === 'unauthorized' ? [offer('Connect a Model', inWindow('connectModel'))] : [];
  const offers = LASTING.includes(trouble) ? [...change, ...resume] : [...connect, ...resume, ...change];
  return offers.map((each, index) => ({ ...each, primary: index === 0 }));
}

/** What can be done about a task that did not complete. Nothing is offered that would end the same way again. */
export function waysOn(engine: Engine, task: TaskRecord, ending: Ending): Offer[] {
  const { id } = task;
  const { status, cause, error } = ending;
  const blocker = blockerOf(engine, task);
  if (blocker) return pastBlocker(engine, task, blocker);
  if (cause === 'timeout' && task.scope.length > 0) {
    return [primary('Split It', { kind: 'split', id }), offer('Do It Myself', { kind: 'takeOver', id })];
  }
  const conflicting = engine.tasks
    .withPredecessors(cause === 'predecessor' ? task.after : [])
    .filter((each) => isMergeable(each) && error?.includes(`${each.name} redo`));
  return [
    ...conflicting.flatMap((each) =>
      claiming(engine, each, offer(`Redo ${each.name}`, { kind: 'redo', id: each.id })),
    ),
    ...retrying(engine, task, ending),
    ...(status === 'interrupted' && !holdsScope(task) ? [offer('Dismiss', { kind: 'discard', id })] : []),
  ];
}
