import { toComplexity } from '../../agents/definition/definition';
import { timeoutFor } from '../../agents/rights/timeouts';
import { runnerIn } from '../../models/runners';
import type { Assignment, ChildEnding } from '../../workers/worker';
import { runnerWorker } from './runner-stage';
import { hostFor } from './worker-host';
import type { Attempt } from './worker-host';

const DELEGATES_LISTED = 50;
const SUBJECT_CHARACTERS = 120;

type Background = Pick<Assignment, 'context' | 'earlierAttempt'>;

export type AttemptEnding = ChildEnding | { kind: 'timed-out'; seconds: number };

function delegatesOf({ task, registry, agent, rights }: Attempt): Assignment['delegates'] {
  const { enabled, allowedTargets } = agent.delegation;
  const mayGoDeeper = task.record.depth < task.parts.settings().limits.depth;
  if (!enabled || !mayGoDeeper || !rights.tools.includes('delegate')) return [];
  return registry.agents
    .filter((each) => !each.broken && each.id !== agent.id && (allowedTargets?.includes(each.id) ?? true))
    .slice(0, DELEGATES_LISTED)
    .map(({ id, description }) => ({ id, description }));
}

async function commitSubjects({ task, rights }: Attempt): Promise<string[]> {
  const { head } = task.record.snapshot;
  if (!head || !rights.tools.includes('write')) return [];
  const subjects = await task.parts.repository.tree(head).subjects();
  return subjects.map((subject) => [...subject].slice(0, SUBJECT_CHARACTERS).join(''));
}

/** A limit is stated if a request, an agent file or a setting gives it. An inferred complexity is not. */
function timeLimitOf({ task, agent, registry }: Attempt): { seconds: number; stated: boolean } {
  const { request, delegations } = task.record;
  const complexity = delegations[0]?.requirements.complexity;
  const statement =
    request.timeoutSeconds ??
    agent.delegation.timeoutSeconds ??
    toComplexity(request.requirements?.complexity) ??
    registry.policy.defaultTimeout;
  const seconds = request.timeoutSeconds ?? timeoutFor(complexity, agent, registry.policy);
  return { seconds, stated: statement !== undefined };
}

async function assignmentFor(
  attempt: Attempt,
  background: Background,
  seconds?: number,
): Promise<Assignment> {
  const { task, agent, rights } = attempt;
  const { request, maxRounds, peer } = task.record;
  const { description, prompt, expectedOutput, acceptance, inputs = [], reasoningEffort } = request;
  const delegates = delegatesOf(attempt);
  return {
    description,
    prompt,
    expectedOutput,
    acceptance,
    inputs,
    agent: { id: agent.id, instructions: agent.instructions, limitations: agent.limitations },
    ...background,
    history: task.parts.conversations.soFar(task.id),
    tools: rights.tools.filter((tool) => tool !== 'delegate' || delegates.length > 0),
    removedTools: rights.removedTools,
    maxRounds,
    seconds,
    checks: task.parts
      .settings()
      .verify.commands.map(({ command, cwd }) => (cwd ? `${command} (in ${cwd})` : command)),
    commitSubjects: await commitSubjects(attempt),
    delegates,
    peer: peer !== undefined,
    challenger: request.challenges !== undefined,
    reasoningEffort,
    modelOptions: agent.modelOptions,
    allowPrivateAddresses: task.parts.settings().web.allowPrivateAddresses,
    sandboxed: rights.tools.includes('exec') && (await task.parts.shell.sandbox()).active,
  };
}

/** Lets one agent work on a task until it reports, fails or runs out of time. */
export async function runWorker(attempt: Attempt, background: Background): Promise<AttemptEnding> {
  const { task, commands } = attempt;
  const { seconds, stated } = timeLimitOf(attempt);
  const assignment = await assignmentFor(attempt, background, stated ? seconds : undefined);

  const over = new AbortController();
  task.clock.start(seconds, () => over.abort());
  const runner = runnerIn(task.record.model);
  const worker = runner === undefined ? task.parts.worker : runnerWorker(runner, attempt);
  const outcome = await worker.work(
    assignment,
    hostFor(attempt, AbortSignal.any([task.signal, over.signal]), stated),
  );
  task.clock.stop();
  const timedOut = over.signal.aborted && outcome.kind === 'aborted' && !task.signal.aborted;
  over.abort();
  await commands.idle();
  task.waits.onTraffic(undefined);
  task.addActivity(outcome.activity);
  return timedOut ? { kind: 'timed-out', seconds } : outcome;
}
