import type { StoredEntry } from '../../contract/conversation';
import { DeputyError, parseRequest } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import { promptSchema, taskRequestSchema } from '../../contract/task';
import type { TaskRequest } from '../../contract/task';
import { patchBetween } from '../../git/core/changes';
import type { Uses } from '../parts/parts';
import { latest, waitingBehind } from '../state/lineage';
import { hasEnded, holdsScope } from '../state/record';
import type { TaskRecord } from '../state/record';
import type { Provenance } from './admission';
import { asksToEdit, isEditing } from './rights';
import { obstacle } from './starting-point';

export type MoreScope = Pick<TaskRequest, 'scope' | 'proposeScope'>;

export type Continuation =
  { kind: 'follow-up'; prompt: unknown; more: MoreScope } | { kind: 'resume' | 'redo' };

interface Continued {
  request: TaskRequest;
  provenance: Provenance;
}

const RESUME =
  'You were stopped before you finished. Look at where things stand, then carry on with the assignment.';
const REDO =
  'The files have changed, and your change no longer applies. None of it is in place now. Read the present files, and make the change again.';

function requireContinuable(parts: Uses<'ledger'>, task: TaskRecord): void {
  if (!hasEnded(task)) {
    throw new DeputyError('in-use', `${task.name} has not finished. Wait for it or stop it, then follow up.`);
  }
  if (task.disposition === 'superseded') {
    const successor = latest(parts.ledger, task.id) ?? task;
    throw new DeputyError(
      'invalid-request',
      `${task.name} was continued as ${successor.name}. Follow up on that.`,
      {
        tasks: [successor.id],
      },
    );
  }
  const blocked = task.base ? undefined : obstacle(parts, task);
  if (blocked) {
    const message = `${task.name} still cannot run. ${blocked.error} Resume or restore that task first.`;
    throw new DeputyError('invalid-request', message, { tasks: task.after });
  }
  requireNotBehind(parts, task);
}

export function requireNotBehind(parts: Uses<'ledger'>, task: TaskRecord): void {
  const holders = holdsScope(task) ? waitingBehind(parts.ledger, task) : [];
  if (holders.length === 0) return;
  const names = holders.map((holder) => holder.name).join(', ');
  throw new DeputyError(
    'scope-overlap',
    `${task.name} waits behind ${names}, which holds its scope. Merge or discard that first.`,
    {
      tasks: holders.map((holder) => holder.id),
    },
  );
}

async function historyOf(parts: Uses<'conversations'>, task: TaskRecord): Promise<StoredEntry[]> {
  const entries = await parts.conversations.stored(task.id);
  const { prompt } = task.request;
  const began = entries.some((entry) => entry.kind === 'prompt' && entry.text.includes(prompt));
  return began ? entries : [...entries, { kind: 'prompt', text: prompt }];
}

async function earlierChange(
  parts: Uses<'repository'>,
  { base, result }: TaskRecord,
): Promise<Provenance['briefing']> {
  if (!base || !result) return [];
  const patch = await patchBetween(parts.repository, base, result.commit);
  return [{ title: 'Your earlier change', text: patch.slice(0, LIMITS.toolResultCharacters) }];
}

/** The request for a new task that inherits a finished one's conversation, scope and changes. */
export async function continuationOf(
  parts: Uses<'catalog' | 'conversations' | 'ledger' | 'repository' | 'worktrees'>,
  id: string,
  how: Continuation,
): Promise<Continued> {
  const stated = how.kind === 'follow-up' ? parseRequest(promptSchema, how.prompt, 'The prompt') : undefined;
  let task = await parts.ledger.resolve(id);
  requireContinuable(parts, task);
  await parts.worktrees.quiet(task);
  if (holdsScope(task)) task = await parts.worktrees.recapture(task.id, { setStraysAside: true });
  else task = parts.ledger.get(task.id);
  const keepsChanges = holdsScope(task) && how.kind !== 'redo';

  const request: TaskRequest = {
    ...task.request,
    ...(stated !== undefined && { expectedOutput: undefined, acceptance: undefined }),
    prompt: stated ?? (how.kind === 'redo' ? REDO : RESUME),
    agent: task.agent,
    from: undefined,
    scope: task.scope,
    after: task.after,
  };
  // What was staged, or is on another branch, is not in the user's files.
  const stillReviews = task.origin === 'review' && (how.kind === 'resume' || task.snapshot.foreign);
  const provenance: Provenance = {
    origin: task.origin === 'peer' ? 'user' : task.origin,
    group: task.group,
    // What builds on a merged attempt is no rival of the others.
    contest: task.disposition === 'merged' ? undefined : task.contest,
    ceiling: task.grant,
    follows: { task, keepsChanges },
    snapshot: keepsChanges || (stillReviews && !request.scope?.length) ? task.snapshot : undefined,
    history: await historyOf(parts, task),
    briefing: how.kind === 'redo' ? await earlierChange(parts, task) : [],
  };
  return how.kind === 'follow-up'
    ? widened(parts, { request, provenance }, task, how.more)
    : { request, provenance };
}

/** Adds to a follow-up's scope. If the task was read-only, an agent that can edit takes the conversation over. */
async function widened(
  parts: Uses<'catalog'>,
  continued: Continued,
  task: TaskRecord,
  asked: MoreScope,
): Promise<Continued> {
  const more = parseRequest(taskRequestSchema.pick({ scope: true, proposeScope: true }), asked, 'The scope');
  const request = {
    ...continued.request,
    ...more,
    scope: [...new Set([...task.scope, ...(more.scope ?? [])])],
  };
  if (isEditing(task))
    return { ...continued, request: { ...request, proposeScope: task.request.proposeScope } };
  if (!asksToEdit(request)) return continued;
  if (task.parent) {
    throw new DeputyError(
      'invalid-request',
      `${task.name} works for another task, and stays read-only. Delegate the change as a new task.`,
    );
  }
  const registry = await parts.catalog.current();
  const agent = registry.get(task.agent)?.tools.includes('write') ? task.agent : registry.fallback(true).id;
  // A fix is no part of the review that led to it.
  const apart = task.origin === 'review' && { origin: 'user' as const, group: undefined };
  const ceiling = {
    ...task.grant,
    tools: [...new Set([...task.grant.tools, 'write' as const, 'exec' as const])],
  };
  return { request: { ...request, agent }, provenance: { ...continued.provenance, ...apart, ceiling } };
}
