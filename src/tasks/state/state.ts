import type { Group } from '../../contract/group';
import type { Peer } from '../../contract/peer';
import type { Dismissal } from '../../contract/review';
import { applyToTask } from './apply-to-task';
import type { JournalEvent, LandingClaim, MergeRecord, StoredVerification } from './events';
import { applyToMailbox } from './mailbox';
import { isSettled } from './record';
import type { Place, TaskRecord } from './record';

/** What the journal adds up to. The records in it are never changed, only replaced. */
export interface State {
  tasks: Map<string, TaskRecord>;
  /** The tasks that run or hold a scope. */
  unsettled: Set<string>;
  /** Every name that a task has had, however long ago. */
  names: Set<string>;
  groups: Map<string, { place: Place; group: Group }>;
  dismissals: Map<string, { place: Place; dismissal: Dismissal }>;
  peers: Map<string, Peer & { place: Place }>;
  /** The newest for each set of tasks and of commands, oldest first. */
  verifications: Map<string, StoredVerification>;
  /** Those that can be undone, oldest first. */
  merges: MergeRecord[];
  /** By checkout: each has at most one under way. */
  landings: Map<string, LandingClaim>;
  /** Rises whenever Deputy changes the user's files. */
  landed: number;
  expiredAt: number;
  mendedAt: number;
}

export function emptyState(): State {
  return {
    tasks: new Map(),
    unsettled: new Set(),
    names: new Set(),
    groups: new Map(),
    dismissals: new Map(),
    peers: new Map(),
    verifications: new Map(),
    merges: [],
    landings: new Map(),
    landed: 0,
    expiredAt: 0,
    mendedAt: 0,
  };
}

export function setKey(ids: string[]): string {
  return ids.toSorted().join(' ');
}

const verdictKey = (ids: string[], commandsKey: string): string => `${setKey(ids)} ${commandsKey}`;

/** Processes may have different checks. Another's verdict is given only when there is none by these. */
export function verdictFor(state: State, ids: string[], commandsKey: string): StoredVerification | undefined {
  const wanted = setKey(ids);
  return (
    state.verifications.get(verdictKey(ids, commandsKey)) ??
    [...state.verifications.values()].findLast(({ tasks }) => setKey(tasks) === wanted)
  );
}

function endLanding(state: State, checkout: string, landed: boolean): void {
  const claim = state.landings.get(checkout);
  state.landings.delete(checkout);
  if (!claim || !landed) return;
  const { id, place, at, tasks, landing, on, undoes } = claim;
  state.landed += 1;
  state.merges = undoes
    ? state.merges.filter((merge) => merge.id !== undoes)
    : [...state.merges, { id, place, at, tasks, landing, on }];
}

function putTask(state: State, task: TaskRecord): void {
  state.tasks.set(task.id, task);
  state.names.add(task.name);
  if (isSettled(task)) state.unsettled.delete(task.id);
  else state.unsettled.add(task.id);
  const peer = task.peer && state.peers.get(task.peer.id);
  if (peer) state.peers.set(peer.id, { ...peer, messages: applyToMailbox(peer.messages, task) });
}

/** Takes only what the writer changed, since it may know less of the group than this Deputy does. */
function restated(known: Group | undefined, saved: Group, changed: string[] = Object.keys(saved)): Group {
  if (!known) return saved;
  const kept = Object.entries(known).filter(([field]) => !changed.includes(field));
  const taken = Object.entries(saved).filter(([field]) => changed.includes(field));
  return Object.fromEntries([...kept, ...taken]) as Group;
}

export function applyEvent(state: State, event: JournalEvent): void {
  switch (event.type) {
    case 'task-accepted':
      return putTask(state, event.task);
    case 'task-recalled':
      return putTask(state, state.tasks.get(event.task.id) ?? event.task);
    case 'verified': {
      const key = verdictKey(event.verification.tasks, event.verification.commandsKey);
      state.verifications.delete(key);
      return void state.verifications.set(key, event.verification);
    }
    case 'landing-started':
      return void state.landings.set(event.claim.place.checkout, event.claim);
    case 'landing-ended':
      return endLanding(state, event.checkout, event.landed);
    case 'group-saved': {
      const group = restated(state.groups.get(event.group.id)?.group, event.group, event.changed);
      return void state.groups.set(group.id, { place: event.place, group });
    }
    case 'finding-dismissed': {
      const { place, dismissal, undone } = event;
      const key = JSON.stringify([place.checkout, place.prefix, dismissal.id]);
      return void (undone ? state.dismissals.delete(key) : state.dismissals.set(key, { place, dismissal }));
    }
    case 'peer-messaged': {
      const messages = [...(state.peers.get(event.peer)?.messages ?? []), event.message];
      return void state.peers.set(event.peer, {
        id: event.peer,
        agent: event.agent,
        place: event.place,
        messages,
      });
    }
    case 'journal-mended':
      state.mendedAt = event.at;
      return;
    case 'history-expired':
      state.expiredAt = event.at;
      state.merges = state.merges.filter((merge) => merge.at >= event.before);
      return;
    default: {
      const task = state.tasks.get(event.id);
      if (task) putTask(state, applyToTask(task, event));
    }
  }
}
