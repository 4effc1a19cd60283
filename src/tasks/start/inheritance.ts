import type { AgentDefinition } from '../../agents/definition/definition';
import type { TaskRequest } from '../../contract/task';
import type { ModelWishes } from '../../models/choose-model';
import type { JournalEvent } from '../state/events';
import type { TaskRecord } from '../state/record';

/** The finished task that a follow-up continues. */
export interface Follows {
  task: TaskRecord;
  keepsChanges: boolean;
}

/** What a follow-up takes over from the task that it continues. */
export function inheritance({ task, keepsChanges }: Follows): Partial<TaskRecord> {
  const { id, parent, depth, validation, base, result, lease, worktree, visited, uncaptured } = task;
  const always = { follows: id, parent, depth, validation: validation && { state: 'required' as const } };
  return keepsChanges ? { ...always, base, result, lease, worktree, visited, uncaptured } : always;
}

export function acceptanceEvents(task: TaskRecord, follows: Follows | undefined): JournalEvent[] {
  const accepted: JournalEvent = { type: 'task-accepted', task };
  if (!follows) return [accepted];
  const { id } = follows.task;
  const handedOn: JournalEvent[] = follows.keepsChanges ? [{ type: 'worktree-released', id }] : [];
  return [
    { type: 'task-recalled', task: follows.task },
    accepted,
    { type: 'task-superseded', id, at: task.createdAt, by: task.id },
    ...handedOn,
  ];
}

/** A model that was chosen for a task stays with its follow-ups. Any other gives way to the present default. */
export function modelWishes(
  request: TaskRequest,
  agent: AgentDefinition,
  previous: TaskRecord | undefined,
  configured: string,
): ModelWishes {
  const defaults = { preferred: agent.models, configured };
  if (!previous) return { ...defaults, requested: request.model };
  return request.model || !configured ? { ...defaults, earlier: previous.model } : defaults;
}
