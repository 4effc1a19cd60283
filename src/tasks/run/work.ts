import { timeoutFor } from '../../agents/rights/timeouts';
import type { TranscriptEntry } from '../../contract/transcript';
import type { Assignment, ChildEnding } from '../../workers/worker';
import type { Briefing } from '../start/briefing';
import { hostFor } from './worker-host';
import type { Attempt } from './worker-host';

const DELEGATES_LISTED = 50;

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

async function assignmentFor(
  attempt: Attempt,
  briefing: Briefing,
  history: TranscriptEntry[],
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
    context: briefing,
    history,
    tools: rights.tools.filter((tool) => tool !== 'delegate' || delegates.length > 0),
    removedTools: rights.removedTools,
    maxRounds,
    delegates,
    peer: peer !== undefined,
    reasoningEffort,
    modelOptions: agent.modelOptions,
    allowPrivateAddresses: task.parts.settings().web.allowPrivateAddresses,
    sandboxed: rights.tools.includes('exec') && (await task.parts.shell.sandbox()).active,
  };
}

/** Lets one agent work on a task until it reports, fails or runs out of time. */
export async function work(
  attempt: Attempt,
  briefing: Briefing,
  history: TranscriptEntry[],
): Promise<AttemptEnding> {
  const { task, agent, registry, commands } = attempt;
  const { request, delegations } = task.record;
  const complexity = delegations[0]?.requirements.complexity;
  const seconds = request.timeoutSeconds ?? timeoutFor(complexity, agent, registry.policy);
  const assignment = await assignmentFor(attempt, briefing, history);

  const over = new AbortController();
  task.clock.start(seconds, () => over.abort());
  const outcome = await task.parts.worker.work(
    assignment,
    hostFor(attempt, AbortSignal.any([task.signal, over.signal])),
  );
  task.clock.stop();
  const timedOut = over.signal.aborted && outcome.kind === 'aborted' && !task.signal.aborted;
  over.abort();
  await commands.idle();
  task.waits.onTraffic(undefined);
  task.addActivity(outcome.activity);
  return timedOut ? { kind: 'timed-out', seconds } : outcome;
}
