import { setTimeout } from 'node:timers/promises';
import { messageOf } from '../../contract/errors';
import type { Activity, Usage } from '../../contract/transcript';
import type { Capture } from '../../workspace/task-workspace';
import type { Uses } from '../parts/parts';
import type { JournalEvent } from '../state/events';
import { isSettled } from '../state/record';
import type { Ending, TaskRecord } from '../state/record';

const RETRY_MS = 1_000;

export interface Finish {
  ending: Ending;
  usage: Usage;
  activity: Activity;
  /** Reads an editing task's changes. */
  capture?: () => Promise<Capture>;
  /** Gives up on a journal that cannot be written. Recovery then ends the task. */
  closing: AbortSignal;
}

async function resultEvent(
  parts: Uses<'worktrees'>,
  task: TaskRecord,
  capture: () => Promise<Capture>,
): Promise<JournalEvent> {
  try {
    return await parts.worktrees.pinned(task, await capture());
  } catch (error) {
    return { type: 'capture-failed', id: task.id, reason: messageOf(error) };
  }
}

function failed(ending: Ending, error: string): Ending {
  if (ending.status === 'completed' || ending.status === 'partial') {
    return { ...ending, status: 'failed', cause: 'workspace', error };
  }
  return ending.error === error
    ? ending
    : { ...ending, error: [ending.error, error].filter(Boolean).join('\n') };
}

/** Status comes from the diff, whatever the child claims. */
function corrected(ending: Ending, result: JournalEvent | undefined): Ending {
  if (result?.type === 'capture-failed') {
    return failed(ending, `Its changes could not be read, and its worktree is kept: ${result.reason}`);
  }
  const idle = result?.type === 'result-captured' && result.result.changes.length === 0;
  if (!idle || ending.status !== 'completed') return ending;
  return {
    ...ending,
    status: 'partial',
    cause: 'no-changes',
    error: 'It reported success, but changed no file.',
  };
}

/** A full disk delays an ending and does not lose it. */
async function persist(
  parts: Uses<'ledger' | 'warn'>,
  id: string,
  events: JournalEvent[],
  closing: AbortSignal,
): Promise<void> {
  for (let tries = 0; ; tries += 1) {
    try {
      return await parts.ledger.appendDurably(events);
    } catch (error) {
      if (closing.aborted) throw error;
      if (tries === 0) parts.warn(messageOf(error), id);
      await setTimeout(RETRY_MS, undefined, { signal: closing }).catch(() => undefined);
    }
  }
}

/** Pins a task's result, then publishes its ending, then gives back what it no longer needs. */
export async function finish(
  parts: Uses<'audit' | 'chores' | 'ledger' | 'warn' | 'worktrees'>,
  id: string,
  how: Finish,
): Promise<void> {
  const { ledger, worktrees } = parts;
  const { usage, activity, capture, closing } = how;
  const result = capture && (await resultEvent(parts, ledger.get(id), capture));
  // With no worktree there is nothing to read later, so the task must not go on holding its scope.
  const lost = result?.type === 'capture-failed' && !(await worktrees.has(ledger.get(id)).catch(() => true));
  const ending = lost ? failed(how.ending, result.reason) : corrected(how.ending, result);
  const finished: JournalEvent = { type: 'task-finished', id, at: Date.now(), ending, usage, activity };
  await persist(parts, id, result && !lost ? [result, finished] : [finished], closing);

  const task = ledger.get(id);
  if (isSettled(task)) {
    parts.chores.add(worktrees.release(id, { current: true }).then(() => worktrees.unpinUnused(task)));
  }
  await parts.audit.delegation(task);
}
