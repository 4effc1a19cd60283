import type { Group } from '../../contract/group';
import { isSettled } from './record';
import type { TaskRecord } from './record';
import type { State } from './state';

const RECENT_TASKS = 200;
const RECENT_GROUPS = 20;
const RECENT_MERGES = 20;

type Saved = { [Key in keyof State]: State[Key] extends Iterable<infer Item> ? Item[] : State[Key] };

function tasksToKeep(state: State, groups: Set<string>): Set<string> {
  const all = [...state.tasks.values()];
  const live = all.filter((task) => !isSettled(task) || task.worktree);
  const recent = all.toSorted((a, b) => a.createdAt - b.createdAt).slice(-RECENT_TASKS);
  for (const task of [...live, ...recent]) if (task.group) groups.add(task.group);

  const grouped = all.filter((task) => task.group && groups.has(task.group));
  const landing = [...state.landings.values()].flatMap((claim) => claim.tasks);
  const kept = new Set([...landing, ...[...live, ...recent, ...grouped].map((task) => task.id)]);
  // A rival is never known without the others, since one of them may be merged.
  const contests = new Set([...kept].map((id) => state.tasks.get(id)?.contest));
  for (const { id, contest } of all) if (contest && contests.has(contest)) kept.add(id);
  for (const id of kept) {
    const task = state.tasks.get(id);
    for (const other of [task?.after, task?.behind, task?.successor].flat()) if (other) kept.add(other);
  }
  return kept;
}

function isUnfinishedPlan(group: Group, { tasks }: State): boolean {
  if (group.kind !== 'plan' || group.state !== 'approved') return false;
  return group.steps.some(({ id }) => {
    let task = tasks.get(group.tasks[id] ?? '');
    while (task?.successor && tasks.has(task.successor)) task = tasks.get(task.successor);
    return !(id in group.done) && task?.progress.status !== 'completed';
  });
}

/** What a window needs at once, so that opening does not slow down as history grows. */
export function saveWorkingSet(state: State): Saved {
  const groups = new Set([...state.groups.keys()].slice(-RECENT_GROUPS));
  for (const [id, { group }] of state.groups) if (isUnfinishedPlan(group, state)) groups.add(id);
  const kept = tasksToKeep(state, groups);
  const isOpen = (task: TaskRecord | undefined): boolean => task !== undefined && !isSettled(task);
  return {
    ...state,
    tasks: [...state.tasks].filter(([id]) => kept.has(id)),
    groups: [...state.groups].filter(
      ([id, { group }]) => groups.has(id) || (group.kind === 'plan' && group.state === 'draft'),
    ),
    unsettled: [...state.unsettled],
    names: [...state.names],
    dismissals: [...state.dismissals],
    peers: [...state.peers],
    verifications: [...state.verifications].filter(([, { tasks }]) =>
      tasks.some((id) => isOpen(state.tasks.get(id))),
    ),
    merges: state.merges.slice(-RECENT_MERGES),
    landings: [...state.landings],
  };
}

export function loadWorkingSet(json: unknown): State {
  const saved = json as Saved;
  return {
    ...saved,
    tasks: new Map(saved.tasks),
    unsettled: new Set(saved.unsettled),
    names: new Set(saved.names),
    groups: new Map(saved.groups),
    dismissals: new Map(saved.dismissals),
    peers: new Map(saved.peers),
    verifications: new Map(saved.verifications),
    landings: new Map(saved.landings),
  };
}
