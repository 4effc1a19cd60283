import { isDeepStrictEqual } from 'node:util';
import type { Registry } from '../agents/registry';
import { asksForChange } from '../agents/routing/intent';
import { DeputyError } from '../contract/errors';
import type { Settings } from '../contract/settings';
import type { Step } from '../contract/task';
import type { RepoPath } from '../git/core/ids';
import { overlap } from '../scope/overlap';
import { Scope } from '../scope/scope';
import { separate } from '../scope/separate';
import type { Engine } from '../tasks/engine';
import { ancestorsOf, graphProblems, inOrder } from './graph';
import { readPlan } from './plan-schema';
import type { ProposedStep } from './plan-schema';

export interface Rules {
  policy: Settings['codingPolicy'];
  registry: Registry;
  /** Relative to the workspace folder. */
  files: string[];
}

/** A plan with problems cannot run. What could be corrected is noted on its step instead. */
export interface GatedPlan {
  steps: Step[];
  problems: string[];
}

export async function rulesOf(engine: Engine): Promise<Rules> {
  const [registry, files] = await Promise.all([engine.catalog.current(), engine.estimates.files()]);
  return { policy: engine.settings().codingPolicy, registry, files };
}

function correct(step: Step, change: Partial<Step>, was: string, why: string): void {
  Object.assign(step, change);
  step.corrections.push(`[FIXED: ${was}] ${why}`);
}

function correctRoute(step: Step, policy: Rules['policy']): void {
  const scoped = step.scope.length > 0;
  const coding = scoped || asksForChange(step.prompt) || asksForChange(step.description);
  if (step.route !== 'delegate' || !coding || (scoped && policy === 'isolated')) return;
  const why =
    policy === 'direct'
      ? 'It changes code, and deputy.codingPolicy is "direct".'
      : 'It changes code but has no scope. Give it one to delegate it.';
  correct(step, { route: 'direct' }, 'was delegate', why);
}

function correctAgent(step: Step, registry: Registry): void {
  if (step.route !== 'delegate') return;
  const editing = step.scope.length > 0;
  const named = step.agent ? registry.get(step.agent) : undefined;
  if (named && (!editing || named.tools.includes('write'))) {
    step.agent = named.id;
    return;
  }
  const { best } = registry.route({ prompt: step.prompt, editing });
  // Left without an agent, the step is routed when it starts, under the user's fallback strategy.
  const agent =
    best ?? (registry.policy.fallbackStrategy === 'best_effort' ? registry.fallback(editing).id : undefined);
  if (!step.agent) step.agent = agent;
  else
    correct(
      step,
      { agent },
      `was agent ${step.agent}`,
      named ? 'It cannot edit files.' : 'There is no such agent.',
    );
}

function sharedPath(a: Step, b: Step): RepoPath | undefined {
  return overlap(Scope.parse(a.scope), Scope.parse(b.scope));
}

/** Lets two steps run side by side if their globs meet only in names that nobody would create. */
function keepApart(steps: [Step, Step], path: RepoPath, files: string[]): boolean {
  const parted = separate(Scope.parse(steps[0].scope), Scope.parse(steps[1].scope), files as RepoPath[]);
  for (const [index, step] of steps.entries()) {
    const scope = parted?.[index];
    if (!scope || isDeepStrictEqual(scope, step.scope)) continue;
    const why = `It met another step's only in names such as ${path}, so it was narrowed and both run at once.`;
    correct(step, { scope }, `was scope ${step.scope.join(', ')}`, why);
  }
  return parted !== undefined;
}

/** New dependencies follow one order of the whole plan, so they cannot close a cycle. */
function orderOverlaps(steps: Step[], files: string[]): void {
  const scoped = inOrder(steps).filter((step) => step.scope.length > 0);
  for (const [index, step] of scoped.entries()) {
    for (const earlier of scoped.slice(0, index).reverse()) {
      const path = ancestorsOf(steps, step).has(earlier.id) ? undefined : sharedPath(earlier, step);
      if (path === undefined || keepApart([earlier, step], path, files)) continue;
      const after = [...step.after, earlier.id];
      correct(
        step,
        { after },
        `was parallel with ${earlier.id}`,
        `Both could change ${path}, so it now comes after.`,
      );
    }
  }
}

function problemsOf(work: () => void, subject: string): string[] {
  try {
    work();
    return [];
  } catch (error) {
    if (error instanceof DeputyError) return [`${subject}: ${error.message}`];
    throw error;
  }
}

/** Deterministic: it calls no model and changes nothing but its copy of the steps. */
export function gate(proposed: ProposedStep[], { policy, registry, files }: Rules): GatedPlan {
  const steps = proposed.map((step): Step => ({ ...step, after: [...new Set(step.after)], corrections: [] }));
  const problems = graphProblems(steps);
  for (const step of steps) {
    problems.push(...problemsOf(() => (step.scope = Scope.parse(step.scope).patterns), `Step "${step.id}"`));
    correctRoute(step, policy);
    correctAgent(step, registry);
  }
  if (problems.length === 0)
    problems.push(...problemsOf(() => orderOverlaps(steps, files), 'The steps cannot be ordered'));
  return { steps, problems };
}

/** Runs the gate alone, on a plan given as a value or as JSON text. Rejects only what is not a plan at all. */
export async function validatePlan(engine: Engine, plan: unknown): Promise<GatedPlan> {
  return gate(readPlan(plan), await rulesOf(engine));
}

export function requireRunnable({ steps, problems }: GatedPlan): Step[] {
  if (problems.length === 0) return steps;
  throw new DeputyError('invalid-request', `The plan cannot run. ${problems.join(' ')}`);
}
