import { codeOf, messageOf } from '../contract/errors';
import type { Subscription } from '../contract/events';
import type { PlanGroup } from '../contract/group';
import type { Step } from '../contract/task';
import type { Engine } from '../tasks/engine';
import { hasEnded } from '../tasks/state/record';
import type { TaskRecord } from '../tasks/state/record';
import { ancestorsOf } from './graph';
import { entryFor, hasResult, planProgress, refusalPrefix } from './progress';
import type { PlanProgress, StepStatus } from './progress';
import { requestFor } from './requests';
import { changePlan, planOf } from './stored-plan';

/** One pass over an engine's plans at a time, so that no step starts twice. */
const passes = new WeakMap<Engine, Promise<unknown>>();

/** All the tasks before a step, also those reached only through a step that the user did. */
function predecessors(plan: PlanGroup, { steps }: PlanProgress, step: Step): string[] {
  const ancestors = ancestorsOf(plan.steps, step);
  return steps.flatMap((each) =>
    each.task && ancestors.has(each.step.id) && hasResult(each) ? [each.task.id] : [],
  );
}

/** A task that was accepted just before a crash, and never written into its plan. */
function unrecorded(engine: Engine, plan: PlanGroup, step: Step): TaskRecord | undefined {
  const { description, prompt } = requestFor(plan, step);
  const recorded = Object.values(plan.tasks);
  return engine.tasks
    .list()
    .find(
      ({ id, group, follows, parent, request }) =>
        group === plan.id &&
        !follows &&
        !parent &&
        !recorded.includes(id) &&
        request.description === description &&
        request.prompt === prompt,
    );
}

function withoutRefusal(plan: PlanGroup, step: Step): string[] {
  return plan.notices.filter((notice) => !notice.startsWith(refusalPrefix(step)));
}

async function startStep(engine: Engine, plan: PlanGroup, progress: PlanProgress, step: Step): Promise<void> {
  const request = { ...requestFor(plan, step), after: predecessors(plan, progress, step) };
  let task = unrecorded(engine, plan, step);
  try {
    task ??= await engine.runs.delegate(request, { origin: 'plan', group: plan.id });
  } catch (error) {
    // A closing window refuses everything. The step is still due after the reload.
    if (codeOf(error) === 'in-use') return;
    await changePlan(engine, plan.id, (now) => {
      const refusal = entryFor(now.tasks, step) ? [] : [refusalPrefix(step) + messageOf(error)];
      return { ...now, notices: [...withoutRefusal(now, step), ...refusal] };
    });
    return;
  }
  const { id } = task;
  const saved = await changePlan(engine, plan.id, (now) => ({
    ...now,
    tasks: { [step.id]: id, ...now.tasks },
    notices: withoutRefusal(now, step),
  }));
  // Meanwhile the plan may have been dismissed, or another window may have started the step.
  if (saved.state === 'dismissed' || entryFor(saved.tasks, step) !== id) await engine.runs.cancel(id);
}

/** Starts each step that is due, and with `retry` those that were refused. */
export function advancePlan(engine: Engine, id: string, { retry = false } = {}): Promise<void> {
  const due: StepStatus[] = retry ? ['ready', 'refused'] : ['ready'];
  const pass = Promise.allSettled([passes.get(engine)]).then(async () => {
    const plan = planOf(engine, id);
    const progress = planProgress(engine, plan);
    const steps = progress.steps.filter(({ status }) => due.includes(status));
    await Promise.all(steps.map(({ step }) => startStep(engine, plan, progress, step)));
  });
  passes.set(engine, pass);
  return pass;
}

/** Checks run code that a child wrote, so they start unasked only in a sandbox. */
async function verifyTogether(engine: Engine, id: string): Promise<void> {
  const { steps, results, verification } = planProgress(engine, planOf(engine, id));
  const moreToCome = steps.some(
    ({ step, status, task }) =>
      step.route === 'delegate' &&
      step.scope.length > 0 &&
      (task ? !hasEnded(task) : status === 'pending' || status === 'ready'),
  );
  const { automatic, commands } = engine.settings().verify;
  if (moreToCome || verification || results.length === 0 || !automatic || commands.length === 0) return;
  if ((await engine.shell.sandbox()).active) await engine.gate.verify(results, { interactive: false });
}

/** Runs approved plans as dependency graphs, taking them up again after a reload. */
export function superviseWork(engine: Engine, log: (message: string) => void): Subscription {
  const advance = (id: string, retry: boolean, verify: boolean): void => {
    advancePlan(engine, id, { retry })
      .then(() => (verify ? verifyTogether(engine, id) : undefined))
      .catch((error: unknown) => log(messageOf(error)));
  };
  const approved = (): string[] =>
    engine.groups
      .list()
      .flatMap((group) => (group.kind === 'plan' && group.state === 'approved' ? [group.id] : []));

  for (const id of approved()) advance(id, false, false);
  return engine.onDidChange((change) => {
    const task = change.kind === 'task' ? engine.tasks.find(change.id) : undefined;
    if (!task || !hasEnded(task)) return;
    const freedScope = task.disposition === 'merged' || task.disposition === 'discarded';
    // Every window hears of an ending, and the one that ran the task acts on it.
    if (!freedScope && !engine.tasks.runsHere(task.id)) return;
    for (const id of approved()) advance(id, freedScope, !freedScope && task.group === id);
  });
}

/**
 * Runs one approved plan until it finishes, is stuck, needs the user or the signal fires.
 * It is for a process that serves no other plan, such as the command.
 */
export async function runPlan(engine: Engine, id: string, signal?: AbortSignal): Promise<PlanProgress> {
  const progress = (): PlanProgress => planProgress(engine, planOf(engine, id));
  while (!signal?.aborted) {
    const known = progress().steps.map(({ status }) => status);
    await advancePlan(engine, id);
    const { steps } = progress();
    const running = steps.flatMap(({ task }) => (task && !hasEnded(task) ? [task.id] : []));
    if (running.length > 0) await firstEnding(engine, running, signal);
    else if (steps.every(({ status }, index) => status === known[index])) {
      await verifyTogether(engine, id);
      break;
    }
  }
  return progress();
}

async function firstEnding(engine: Engine, ids: string[], stop?: AbortSignal): Promise<void> {
  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, ...(stop ? [stop] : [])]);
  await Promise.race(ids.map((id) => engine.tasks.wait([id], { signal }))).finally(() => over.abort());
}
