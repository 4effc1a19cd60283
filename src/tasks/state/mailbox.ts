import type { PeerMessage, PeerWork } from '../../contract/peer';
import { endingOf } from './record';
import type { TaskRecord } from './record';

/** How many progress notes in a row a peer may send before it waits to be asked again. */
export const PROGRESS_TURNS = 3;

/** A mailbox, given the present state of a task that answers one of its messages. */
export function applyToMailbox(messages: PeerMessage[], task: TaskRecord): PeerMessage[] {
  const delivery = task.peer;
  const replyId = `reply-${task.id}`;
  if (!delivery || messages.some((message) => message.id === replyId)) return messages;
  const ending = endingOf(task);
  const assigned = (id: string | undefined): PeerMessage[] =>
    messages.map((each) =>
      each.id === delivery.message && each.kind === 'message' ? { ...each, task: id } : each,
    );
  if (!ending) return assigned(task.id);
  // An interrupted delivery goes back into the mailbox.
  if (ending.status === 'interrupted' && ending.cause !== 'quota') {
    return messages.some((each) => each.task === task.id) ? assigned(undefined) : messages;
  }

  const unfinished = ending.status === 'partial' ? 'progress' : 'refusal';
  const claimed = ending.report?.reply ?? 'result';
  const reply: PeerMessage = {
    id: replyId,
    work: delivery.work,
    kind: ending.status === 'completed' || claimed !== 'result' ? claimed : unfinished,
    from: task.agent,
    text: ending.report?.summary ?? ending.error ?? `The task was ${ending.status}.`,
    at: ending.endedAt,
    task: task.id,
  };
  return [...messages, reply];
}

export function workStatus(messages: PeerMessage[], work: string): PeerWork['status'] {
  const thread = messages.filter((message) => message.work === work);
  if (thread.some((message) => message.kind === 'result')) return 'completed';
  const last = thread.at(-1)?.kind;
  if (last === 'question') return 'question';
  if (last === 'refusal') return 'refused';
  const notes = thread.length - 1 - thread.findLastIndex((message) => message.kind !== 'progress');
  return notes >= PROGRESS_TURNS ? 'stalled' : 'running';
}
