import type { JournalEvent } from './events';
import { hasEnded } from './record';
import type { TaskRecord } from './record';
import type { State } from './state';

function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** The unsettled tasks, and those that they come after. */
function neededTasks({ tasks, unsettled }: State): Set<string> {
  const needed = new Set(unsettled);
  for (const id of needed) {
    const task = tasks.get(id);
    for (const other of [task?.after, task?.successor].flat()) if (other) needed.add(other);
  }
  return needed;
}

function tasksToRestate(before: State, now: State, window: string, first: boolean): TaskRecord[] {
  const needed = neededTasks(before);
  return [...before.tasks.values()].filter((task) => {
    const recorded = now.tasks.get(task.id);
    if (!recorded) return needed.has(task.id);
    // Once another window has mended the journal, this one knows better only of what it runs.
    return (first || (task.window === window && !hasEnded(recorded))) && !isSame(task, recorded);
  });
}

function landingsToRestate(before: State, now: State): JournalEvent[] {
  const isMerged = (id: string): boolean => before.merges.some((merge) => merge.id === id);
  const ended = [...now.landings]
    .filter(([checkout, { id }]) => before.landings.get(checkout)?.id !== id)
    .map(([checkout, { id, undoes }]): JournalEvent => {
      return { type: 'landing-ended', checkout, landed: undoes ? !isMerged(undoes) : isMerged(id) };
    });
  const started = [...before.landings.values()].map((claim): JournalEvent => ({
    type: 'landing-started',
    claim,
  }));
  return [...ended, ...started];
}

/**
 * What a window writes again when the journal is deleted or cut under it: open work, and corrections to
 * records that the cut left out of date. Settled history that was deleted stays deleted.
 */
export function mending(before: State, now: State, window: string): JournalEvent[] {
  const first = now.mendedAt <= before.mendedAt;
  const tasks = tasksToRestate(before, now, window, first);
  const groups = [...before.groups.values()].filter(({ group }) => {
    const recorded = now.groups.get(group.id)?.group;
    return recorded ? first && !isSame(group, recorded) : tasks.some((task) => task.group === group.id);
  });
  const mail = [...before.peers.values()]
    .filter(({ id }) => now.peers.has(id) || tasks.some((task) => task.peer?.id === id))
    .flatMap(({ id: peer, agent, place, messages }) =>
      messages
        .filter(({ id }) => !now.peers.get(peer)?.messages.some((message) => message.id === id))
        .map((message): JournalEvent => ({ type: 'peer-messaged', peer, agent, place, message })),
    );
  const events: JournalEvent[] = [
    ...mail,
    ...tasks.map((task): JournalEvent => ({ type: 'task-accepted', task })),
    ...groups.map((saved): JournalEvent => ({ type: 'group-saved', ...saved })),
    ...(first ? landingsToRestate(before, now) : []),
  ];
  return events.length > 0 ? [...events, { type: 'journal-mended', at: Date.now() }] : [];
}
