import type { TaskEvent } from './events';
import { hasEnded } from './record';
import type { Answered, Delegation, Ending, TaskRecord } from './record';

export function answerOf({ status, report, error }: Ending, at: number): Answered {
  return {
    at,
    status: status === 'completed' ? 'success' : status === 'partial' ? 'partial' : 'failed',
    output: [report?.summary, error].filter(Boolean).join('\n\n') || status,
    confidence: report?.confidence,
    recommendations: report?.recommendations ?? [],
  };
}

function answerLast(delegations: Delegation[], answered: Answered): Delegation[] {
  return delegations.map((each, index) => (index === delegations.length - 1 ? { ...each, answered } : each));
}

export function applyToTask(task: TaskRecord, event: TaskEvent): TaskRecord {
  switch (event.type) {
    case 'task-started': {
      if (hasEnded(task)) return task;
      const { at: startedAt, snapshot, base } = event;
      return { ...task, startedAt, snapshot, base, progress: { status: 'running' } };
    }
    case 'task-waiting':
      if (hasEnded(task)) return task;
      if (event.on) return { ...task, progress: { status: 'waiting', on: event.on } };
      return { ...task, progress: { status: task.startedAt ? 'running' : 'queued' } };
    case 'task-noticed':
      return { ...task, notices: [...task.notices, event.text] };
    case 'task-handed-over': {
      const delegations = [...answerLast(task.delegations, event.answered), event.next];
      return { ...task, agent: event.next.to, grant: event.grant, maxRounds: event.maxRounds, delegations };
    }
    case 'task-validated':
      return {
        ...task,
        validation: { state: event.approved ? 'approved' : 'blocked', task: event.validator },
      };
    case 'task-adopted':
      return { ...task, window: event.window };
    case 'task-finished':
      if (hasEnded(task)) return task;
      return {
        ...task,
        progress: { ...event.ending, endedAt: event.at, usage: event.usage, activity: event.activity },
        delegations: answerLast(task.delegations, answerOf(event.ending, event.at)),
      };
    case 'task-superseded':
      if (task.disposition !== 'open') return task;
      return { ...task, disposition: 'superseded', disposedAt: event.at, successor: event.by };
    case 'task-merged':
      return { ...task, disposition: 'merged', disposedAt: event.at, override: event.override };
    case 'task-discarded':
      return { ...task, disposition: 'discarded', disposedAt: event.at, lostTo: event.lostTo };
    case 'task-reopened':
      return {
        ...task,
        disposition: 'open',
        disposedAt: undefined,
        override: undefined,
        lostTo: undefined,
        successor: undefined,
        behind: event.behind,
      };
    case 'task-expired':
      return { ...task, expired: true };
    case 'scope-granted':
      return { ...task, scope: event.scope };
    case 'model-changed': {
      const { model, chosen } = event;
      return { ...task, model, request: chosen ? { ...task.request, model } : task.request };
    }
    case 'usage-counted':
      return { ...task, usage: event.usage };
    case 'result-captured':
      return { ...task, result: event.result, base: event.result.base ?? task.base, uncaptured: undefined };
    case 'capture-failed':
      return { ...task, uncaptured: event.reason };
    case 'worktree-opened':
      return { ...task, worktree: event.path, visited: event.visited ?? task.visited };
    case 'worktree-released':
      return { ...task, worktree: undefined, visited: undefined };
    default:
      return task;
  }
}
