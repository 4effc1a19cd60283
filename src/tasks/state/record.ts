import type { ApprovalMode, Requirements, ToolClass } from '../../contract/agent';
import { isFinished } from '../../contract/task';
import type { Disposition, FinishedStatus, Task, TaskRequest, TaskStatus } from '../../contract/task';
import type { Activity, Usage } from '../../contract/transcript';
import type { CommitId } from '../../git/core/ids';
import { toFolderPath } from '../../git/core/paths';
import type { Snapshot } from '../../git/snapshots/snapshot';
import type { Report } from '../../workers/worker';
import type { Capture } from '../../workspace/task-workspace';

/** A workspace folder, named so that the repository can move on disk. */
export interface Place {
  /** Its git directory, relative to the common one: '' unless it is a linked worktree. */
  checkout: string;
  prefix: string;
}

export type Origin = 'user' | 'api' | 'chat' | 'plan' | 'review' | 'child' | 'validation' | 'peer';
export type WaitReason = 'approval' | 'rate-limit' | 'budget';

/** The most that any agent working on a task may do. */
export interface Grant {
  tools: ToolClass[];
  removedTools: string[];
  /** The strictest that a request, a parent or an earlier agent asked for. */
  approvals: ApprovalMode;
  /** Earlier agents whose command patterns and editor tools still bind. */
  boundBy: string[];
}

/** Starts by a model are counted under a key: all of a turn's, or the unfinished ones. */
export interface StartBudget {
  key: string;
  counts: 'starts' | 'unfinished';
}

export interface Answered {
  at: number;
  status: 'success' | 'partial' | 'failed';
  output: string;
  confidence?: number;
  recommendations: string[];
}

/** One agent's turn at a task: the first, a retry or a hand-over. */
export interface Delegation {
  from: string;
  to: string;
  reason: string;
  requirements: Requirements;
  at: number;
  answered?: Answered;
}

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

export interface Ending {
  status: FinishedStatus;
  report?: Report;
  error?: string;
  cause?: Cause;
}

export type Progress =
  | { status: 'queued' }
  | { status: 'running' }
  | { status: 'waiting'; on: WaitReason }
  | (Ending & { endedAt: number; usage: Usage; activity: Activity });

export interface TaskRecord {
  id: string;
  name: string;
  place: Place;
  /** The window that runs it. */
  window: string;
  origin: Origin;
  request: TaskRequest;
  agent: string;
  model: string;
  scope: string[];
  after: string[];
  grant: Grant;
  depth: number;
  maxRounds: number;
  budget?: StartBudget;
  parent?: string;
  group?: string;
  peer?: { id: string; message: string; work: string };
  /** The handle whose conversation this one continues. */
  follows?: string;
  successor?: string;
  createdAt: number;
  startedAt?: number;
  snapshot: Snapshot;
  /** The commit that its result is compared with. */
  base?: CommitId;
  /** Follow-ups share one worktree, held in the name of the first of them. */
  lease: { owner: string; root: string };
  worktree?: string;
  /** A person has had the worktree open, so only Clean Up takes it back. */
  visited?: boolean;
  progress: Progress;
  delegations: Delegation[];
  notices: string[];
  validation?: { state: 'required' | 'approved' | 'blocked'; task?: string };
  result?: Capture;
  /** Why the worktree could not be read. It is kept, and so is the scope. */
  uncaptured?: string;
  disposition: Disposition;
  disposedAt?: number;
  /** Holders of its scope at the time when it was reopened. */
  behind: string[];
  /** Its result is no longer pinned. */
  expired?: boolean;
}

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
  };
}

export function noUsage(): Usage {
  return { rounds: 0, requests: 0, tokens: 0 };
}

export function noActivity(): Activity {
  return { read: [], searched: [], ran: [], fetched: [] };
}
