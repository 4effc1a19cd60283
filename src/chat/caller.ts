import { randomUUID } from 'node:crypto';
import type { StartBudget, TaskRecord } from '../tasks/state/record';

/** The parent behind a tool call. Its budget's key is journalled, so its children are still its own after a reload. */
export interface Caller {
  chat: string;
  budget: StartBudget;
}

/** The editor names a tool call's chat at best, and never its turn, so unfinished children are counted. */
export function outsideCaller(session = ''): Caller {
  const chat = `chat:${encodeURIComponent(session)}/`;
  return { chat, budget: { key: chat, counts: 'unfinished' } };
}

/** One turn of @deputy, in which every start counts. */
export function turnCaller(session?: string): Caller {
  const { chat } = outsideCaller(session);
  return { chat, budget: { key: chat + randomUUID(), counts: 'starts' } };
}

export function startedBy({ chat }: Caller, task: TaskRecord): boolean {
  return task.origin === 'chat' && !task.follows && task.budget?.key.startsWith(chat) === true;
}
