import * as z from 'zod';
import { APPROVAL_MODES } from '../../contract/agent';
import type { ToolClass } from '../../contract/agent';
import { isFinished } from '../../contract/task';
import type { Task, TaskStatus } from '../../contract/task';
import type { Activity, Usage } from '../../contract/transcript';
import { spendingOf } from '../../contract/usage';
import { toFolderPath } from '../../git/core/paths';
import type { Trouble } from '../../models/failures';
import { runnerIn } from '../../models/runners';
import * as stored from './stored';

/** A workspace folder, named so that the repository can move on disk. */
export const placeSchema = z.object({
  /** Its git directory, relative to the common one: '' unless it is a linked worktree. */
  checkout: z.string(),
  prefix: z.string(),
});
export type Place = z.infer<typeof placeSchema>;

export type WaitReason = 'approval' | 'rate-limit' | 'budget';

/** The most that any agent working on a task may do. */
export const grantSchema = z.object({
  tools: z.array(stored.word<ToolClass>()),
  removedTools: stored.strings,
  /** The strictest that a request, a parent or an earlier agent asked for. */
  approvals: z.enum(APPROVAL_MODES),
  /** Earlier agents whose command patterns and editor tools still bind. */
  boundBy: stored.strings,
});
export type Grant = z.infer<typeof grantSchema>;

/** Starts by a model are counted under a key: all of a turn's, or the unfinished ones. */
const startBudgetSchema = z.object({ key: z.string(), counts: z.enum(['starts', 'unfinished']) });
export type StartBudget = z.infer<typeof startBudgetSchema>;

export const answeredSchema = z.object({
  at: stored.time,
  status: z.enum(['success', 'partial', 'failed']),
  output: z.string(),
  confidence: z.number().optional(),
  recommendations: stored.strings,
});
export type Answered = z.infer<typeof answeredSchema>;

/** One agent's turn at a task: the first, a retry or a hand-over. */
export const delegationSchema = z.object({
  from: z.string(),
  to: z.string(),
  reason: z.string(),
  requirements: stored.requirements,
  at: stored.time,
  answered: answeredSchema.optional(),
});
export type Delegation = z.infer<typeof delegationSchema>;

export type Cause =
  | 'timeout'
  | 'quota'
  | 'refused'
  | 'no-model'
  | 'no-changes'
  | 'predecessor'
  | 'validation'
  | 'needs'
  | 'workspace'
  | 'child';

export const endingSchema = z.object({
  status: z.enum(['completed', 'partial', 'failed', 'cancelled', 'interrupted']),
  report: stored.report.optional(),
  error: z.string().optional(),
  cause: stored.word<Cause>().optional(),
  /** What exactly went wrong, when it was the model. */
  trouble: stored.word<Trouble>().optional(),
});
export type Ending = z.infer<typeof endingSchema>;

const progressSchema = z.discriminatedUnion('status', [
  z.object({ status: z.literal('queued') }),
  z.object({ status: z.literal('running') }),
  z.object({ status: z.literal('waiting'), on: stored.word<WaitReason>() }),
  endingSchema.extend({ endedAt: stored.time, usage: stored.usage, activity: stored.activity }),
]);
export type Progress = z.infer<typeof progressSchema>;

export const taskRecordSchema = z.object({
  id: stored.id,
  name: z.string(),
  place: placeSchema,
  /** The window that runs it. */
  window: stored.id,
  origin: z.enum(['user', 'api', 'chat', 'plan', 'review', 'child', 'validation', 'peer']),
  request: stored.request,
  agent: z.string(),
  model: z.string(),
  scope: stored.strings,
  after: z.array(stored.id),
  grant: grantSchema,
  depth: z.number(),
  maxRounds: z.number(),
  budget: startBudgetSchema.optional(),
  parent: stored.id.optional(),
  group: z.string().optional(),
  /** The same for all the attempts at one task. */
  contest: stored.id.optional(),
  peer: z.object({ id: z.string(), message: z.string(), work: z.string() }).optional(),
  /** The handle whose conversation this one continues. */
  follows: stored.id.optional(),
  successor: stored.id.optional(),
  createdAt: stored.time,
  startedAt: stored.time.optional(),
  snapshot: stored.snapshot,
  /** The commit that its result is compared with. */
  base: stored.commitId.optional(),
  /** Follow-ups share one worktree, held in the name of the first of them. */
  lease: z.object({ owner: stored.id, root: z.string() }),
  worktree: z.string().optional(),
  /** A person has had the worktree open, so only Clean Up takes it back. */
  visited: z.boolean().optional(),
  progress: progressSchema,
  /** As of its latest request. */
  usage: stored.usage.optional(),
  delegations: z.array(delegationSchema),
  notices: stored.strings,
  validation: z
    .object({ state: z.enum(['required', 'approved', 'blocked']), task: stored.id.optional() })
    .optional(),
  result: stored.capture.optional(),
  /** Why the worktree could not be read. It is kept, and so is the scope. */
  uncaptured: z.string().optional(),
  disposition: z.enum(['open', 'merged', 'discarded', 'superseded']),
  disposedAt: stored.time.optional(),
  /** The attempt whose merge discarded it. */
  lostTo: stored.id.optional(),
  /** Why it was merged without passing. */
  override: stored.override.optional(),
  /** Holders of its scope at the time when it was reopened. */
  behind: z.array(stored.id),
  /** Its result is no longer pinned. */
  expired: z.boolean().optional(),
});
export type TaskRecord = z.infer<typeof taskRecordSchema>;
export type Origin = TaskRecord['origin'];

export function statusOf(task: TaskRecord): TaskStatus {
  return task.progress.status;
}

export function endingOf(task: TaskRecord): Extract<Progress, Ending> | undefined {
  return 'endedAt' in task.progress ? task.progress : undefined;
}

export function hasEnded(task: TaskRecord): boolean {
  return isFinished(task.progress.status);
}

export function hasChanges(task: TaskRecord): boolean {
  return Boolean(task.result?.changes.length) || task.uncaptured !== undefined;
}

export function holdsScope(task: TaskRecord): boolean {
  return task.scope.length > 0 && task.disposition === 'open' && (!hasEnded(task) || hasChanges(task));
}

/** Its result waits to be merged or discarded. */
export function isMergeable(task: TaskRecord): boolean {
  return hasEnded(task) && holdsScope(task);
}

/** Nothing is left to run, merge or discard. */
export function isSettled(task: TaskRecord): boolean {
  return hasEnded(task) && !holdsScope(task);
}

export function samePlace(a: Place, b: Place): boolean {
  return a.checkout === b.checkout && a.prefix === b.prefix;
}

export function changedFiles(task: TaskRecord): string[] {
  return task.result?.changes.map((change) => toFolderPath(task.place.prefix, change.path)) ?? [];
}

export function toTask(task: TaskRecord): Task {
  const ending = endingOf(task);
  return {
    id: task.id,
    name: task.name,
    description: task.request.description,
    agent: task.agent,
    runner: runnerIn(task.model),
    parent: task.parent,
    scope: [...task.scope],
    status: task.progress.status,
    disposition: task.disposition,
    summary: ending?.report?.summary,
    confidence: ending?.report?.confidence,
    error: ending?.error,
    changedFiles: changedFiles(task),
    findings: structuredClone(ending?.report?.findings ?? []),
    worktree: task.worktree,
    usage: spendingOf(usageOf(task)),
  };
}

export function usageOf(task: TaskRecord): Usage {
  return endingOf(task)?.usage ?? task.usage ?? noUsage();
}

export function noUsage(): Usage {
  return { rounds: 0, requests: 0, tokens: 0 };
}

export function noActivity(): Activity {
  return { read: [], searched: [], ran: [], fetched: [] };
}
