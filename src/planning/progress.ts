import { isDeepStrictEqual } from 'node:util';
import type { PlanGroup } from '../contract/group';
import type { Step, TaskStatus } from '../contract/task';
import { count } from '../contract/wording';
import type { Engine } from '../tasks/engine';
import { endingOf, hasChanges, hasEnded, holdsScope, isMergeable } from '../tasks/state/record';
import type { TaskRecord } from '../tasks/state/record';
import type { Verification } from '../verify/verdict';
import { ancestorsOf, inOrder } from './graph';
import { stepsNamed, withNumbers } from './numbers';

/**
 * A step that has a task takes the task's status. Otherwise it is `pending` while earlier steps are under way,
 * `blocked` when one of them did not succeed, `ready` when it is due to start, `refused` when it could not,
 * `yours` when the user is due to do it, and `done` once they have.
 */
export type StepStatus =
  TaskStatus | 'pending' | 'blocked' | 'ready' | 'refused' | 'yours' | 'done' | 'discarded';

export interface StepProgress {
  step: Step;
  status: StepStatus;
  /** The newest handle of its task. */
  task?: TaskRecord;
  /** Its report, its failure, the user's answer, or what it waits for. */
  detail?: string;
}

export interface PlanProgress {
  state: 'draft' | 'dismissed' | 'running' | 'needs-you' | 'stuck' | 'finished';
  steps: StepProgress[];
  /** The ids of the unmerged results, to be verified and merged together. */
  results: string[];
  verification?: Verification;
  /** One line for the whole plan. */
  summary: string;
}

const SUCCEEDED: StepStatus[] = ['completed', 'done'];
const UNDER_WAY: StepStatus[] = ['ready', 'queued', 'running', 'waiting'];
const STOPPED: StepStatus[] = ['partial', 'failed', 'cancelled', 'interrupted', 'refused', 'discarded'];

/** Begins the notice that says why a step could not start. */
export function refusalPrefix(step: Step): string {
  return `Step "${step.id}" could not start. `;
}

/** A step may have the id `constructor`, which every object inherits. */
export function entryFor(record: Record<string, string>, step: Step): string | undefined {
  return Object.hasOwn(record, step.id) ? record[step.id] : undefined;
}

/** Later steps build on it: it succeeded, or the user accepted as much as it did. */
export function hasResult({ status, task }: StepProgress): boolean {
  if (status !== 'done') return status === 'completed';
  return task?.progress.status === 'partial' && task.disposition !== 'discarded';
}

/** Later tasks can start only from a result that is complete or partial. */
export function wouldStrandEdits(task: TaskRecord): boolean {
  return holdsScope(task) && task.progress.status !== 'partial';
}

/** The completed handle whose work the newest one has left as it was, as a follow-up question does. */
function stillStanding(engine: Engine, task: TaskRecord): TaskRecord | undefined {
  let earlier = engine.tasks.find(task.follows ?? '');
  while (earlier && earlier.progress.status !== 'completed')
    earlier = engine.tasks.find(earlier.follows ?? '');
  if (!earlier || !hasChanges(earlier)) return hasChanges(task) ? undefined : earlier;
  const same = isDeepStrictEqual(task.result?.changes, earlier.result?.changes);
  return same && hasEnded(task) && task.disposition !== 'discarded' ? earlier : undefined;
}

function progressOfTask(engine: Engine, step: Step, task: TaskRecord): StepProgress {
  const standing = stillStanding(engine, task);
  if (standing) return { step, task, detail: endingOf(standing)?.report?.summary, status: 'completed' };
  const ending = endingOf(task);
  const detail = ending?.error ?? ending?.report?.summary;
  if (task.disposition === 'merged') return { step, task, detail, status: 'completed' };
  const dropped = task.disposition === 'discarded' && task.scope.length > 0;
  return { step, task, detail, status: dropped ? 'discarded' : task.progress.status };
}

function progressOf(engine: Engine, plan: PlanGroup, step: Step, earlier: StepProgress[]): StepProgress {
  const answer = entryFor(plan.done, step);
  const taskId = entryFor(plan.tasks, step);
  const task = taskId === undefined ? undefined : engine.tasks.latest(taskId);
  if (answer !== undefined) return { step, task, status: 'done', detail: answer || undefined };
  if (task) return progressOfTask(engine, step, task);
  if (taskId) return { step, status: 'interrupted', detail: 'Its task is no longer on record.' };

  const names = (steps: StepProgress[]): string =>
    stepsNamed(
      plan.steps,
      steps.map((each) => each.step.id),
    );
  const stopped = earlier.filter((each) => STOPPED.includes(each.status));
  if (stopped.length > 0)
    return { step, status: 'blocked', detail: `It needs ${names(stopped)}, which did not finish.` };
  const awaited = earlier.filter((each) => !SUCCEEDED.includes(each.status));
  if (awaited.length > 0) return { step, status: 'pending', detail: `It waits for ${names(awaited)}.` };
  if (plan.state !== 'approved') return { step, status: 'pending' };

  if (step.route === 'delegate') {
    const refusal = plan.notices.find((notice) => notice.startsWith(refusalPrefix(step)));
    return refusal
      ? { step, status: 'refused', detail: withNumbers(plan.steps, refusal) }
      : { step, status: 'ready' };
  }
  const unmerged = earlier.filter((each) => each.task && holdsScope(each.task));
  if (unmerged.length === 0 || step.route === 'clarify') return { step, status: 'yours' };
  return {
    step,
    status: 'yours',
    detail: `Your files lack the changes of ${names(unmerged)} until you merge them.`,
  };
}

function stateOf(plan: PlanGroup, statuses: StepStatus[]): PlanProgress['state'] {
  if (plan.state !== 'approved') return plan.state;
  if (statuses.includes('yours')) return 'needs-you';
  if (statuses.some((status) => UNDER_WAY.includes(status))) return 'running';
  return statuses.every((status) => SUCCEEDED.includes(status)) ? 'finished' : 'stuck';
}

const VERDICTS: Record<Verification['result'], string> = {
  passed: 'passed the checks',
  failed: 'failed the checks',
  flaky: 'met a flaky check',
  conflict: 'in conflict with your files',
  'out-of-scope': 'out of scope',
  'no-checks': 'not verified, as there are no checks',
  'setup-failed': 'not verified, as set-up failed',
};

function summaryOf({ state, steps, results, verification }: Omit<PlanProgress, 'summary'>): string {
  if (state === 'draft') return `${count(steps.length, 'step')} to approve`;
  const among = (...statuses: StepStatus[]): number =>
    steps.filter((each) => statuses.includes(each.status)).length;
  const verdict = verification ? VERDICTS[verification.result] : 'not verified yet';
  const facts = [
    state === 'dismissed' && 'Dismissed',
    `${among(...SUCCEEDED)} of ${count(steps.length, 'step')} done`,
    among('yours') > 0 && `${among('yours')} left to you`,
    among(...STOPPED) > 0 && `${among(...STOPPED)} did not finish`,
    among('blocked') > 0 && `${among('blocked')} blocked`,
    results.length > 0 && `${count(results.length, 'result')} ${verdict}`,
  ];
  return facts.filter(Boolean).join(', ');
}

/** Worked out from the tasks, so no report can make a plan look further along than it is. */
export function planProgress(engine: Engine, plan: PlanGroup): PlanProgress {
  const known: StepProgress[] = [];
  for (const step of inOrder(plan.steps)) {
    const ancestors = ancestorsOf(plan.steps, step);
    const earlier = known.filter((each) => ancestors.has(each.step.id));
    known.push(progressOf(engine, plan, step, earlier));
  }
  const results = known.filter(hasResult).flatMap(({ task }) => (task && isMergeable(task) ? [task.id] : []));
  const progress = {
    state: stateOf(
      plan,
      known.map((each) => each.status),
    ),
    steps: known,
    results,
    verification: results.length > 0 ? engine.gate.lastVerification(results) : undefined,
  };
  return { ...progress, summary: summaryOf(progress) };
}
