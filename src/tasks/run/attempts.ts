import type { Trouble } from '../../models/failures';
import type { Assignment } from '../../workers/worker';
import type { TaskWorkspace } from '../../workspace/task-workspace';
import { requireAgent } from '../start/assign';
import type { Briefing } from '../start/briefing';
import { isEditing, rightsOf, roundsFor } from '../start/rights';
import { answerOf } from '../state/apply-to-task';
import { ORIGINS } from '../state/origins';
import type { Cause, Ending } from '../state/record';
import { ChildCommands } from './child-commands';
import { describeNeeds, fallBack, handOver } from './hand-over';
import type { NextAttempt } from './hand-over';
import { withReproductions } from './reproductions';
import { runWorker, type AttemptEnding } from './run-worker';
import type { RunningTask } from './running-task';
import type { Attempt } from './worker-host';

/** Troubles that a retry cannot mend, since it would ask the same model the same thing. */
const LASTING: (Trouble | undefined)[] = ['rejected', 'filtered', 'unreachable'];

function endingFor(outcome: AttemptEnding, editing: boolean): Ending {
  switch (outcome.kind) {
    case 'aborted':
      return { status: 'cancelled' };
    case 'timed-out': {
      const advice = editing
        ? ' Its edits so far are kept. Split the work into smaller tasks, or do it directly.'
        : '';
      return {
        status: 'failed',
        cause: 'timeout',
        error: `It timed out after ${outcome.seconds} s of work.${advice}`,
      };
    }
    case 'failed': {
      const cause: Cause =
        outcome.cause === 'empty' || outcome.cause === 'provider' ? 'child' : outcome.cause;
      return {
        status: cause === 'quota' ? 'interrupted' : 'failed',
        cause,
        trouble: outcome.trouble,
        error: outcome.message,
      };
    }
    case 'reported': {
      const { report } = outcome;
      if (report.status === 'failed')
        return { status: 'failed', cause: 'child', report, error: report.summary };
      return { status: report.status === 'success' ? 'completed' : 'partial', report };
    }
  }
}

function isWorthRetrying({ task }: Attempt, { status, cause, trouble, report }: Ending): boolean {
  const { origin, scope } = task.record;
  if (status !== 'failed' || task.permissions.refused || LASTING.includes(trouble)) return false;
  if (report && ORIGINS[origin].reportIsFinal) return false;
  return cause === 'child' || (cause === 'timeout' && scope.length === 0);
}

async function decide(attempt: Attempt, ending: Ending, retries: number): Promise<NextAttempt | Ending> {
  const { task, agent } = attempt;
  const { origin, grant } = task.record;
  const mayChangeHands = !ORIGINS[origin].reportIsFinal;
  const needs = ending.report?.needs;
  if (mayChangeHands && needs && describeNeeds(needs)) {
    const next = await handOver(attempt, needs);
    if (typeof next !== 'string') return next;
    return { ...ending, status: 'partial', cause: 'needs', error: next };
  }
  if (!isWorthRetrying(attempt, ending)) return ending;
  const { maxRetries } = agent.delegation;
  if (retries < maxRetries) {
    const reason = `Retry ${retries + 1} of ${maxRetries}`;
    task.tell(`${reason}, after: ${ending.error?.slice(0, 300)}`);
    return { agent, grant, reason };
  }
  return (
    (mayChangeHands && (await fallBack(attempt, `${agent.id} failed, and has no retries left.`))) || ending
  );
}

function recordNextAttempt(
  { task, agent: from }: Attempt,
  ending: Ending,
  { agent, grant, reason, requirements }: NextAttempt,
): void {
  const { parts, id } = task;
  const { request, delegations } = task.record;
  const last = delegations.at(-1);
  const at = Date.now();
  const next = {
    from: agent === from ? (last?.from ?? from.id) : from.id,
    to: agent.id,
    reason,
    requirements: requirements ?? last?.requirements ?? {},
    at,
  };
  const maxRounds = roundsFor(request, agent, isEditing(task.record));
  parts.ledger.append([
    { type: 'task-handed-over', id, answered: answerOf(ending, at), next, grant, maxRounds },
  ]);
  void parts.audit.delegation(task.record);
}

function partialIfNeverScoped({ record }: RunningTask, ending: Ending): Ending {
  if (ending.status !== 'completed' || !isEditing(record) || record.scope.length > 0) return ending;
  return {
    ...ending,
    status: 'partial',
    cause: 'no-changes',
    error: 'It got no scope, so it changed no file.',
  };
}

/** Runs the first agent, then each retry and hand-over, on the same files. */
export async function attemptUntilDone(
  task: RunningTask,
  workspace: TaskWorkspace,
  briefing: Briefing,
): Promise<Ending> {
  const { parts, id, permissions } = task;
  const commands = new ChildCommands(parts, { id, workspace, permissions }, task.tell.bind(task));
  try {
    return await attemptEach({ task, workspace, commands }, briefing);
  } finally {
    await commands.close();
  }
}

async function attemptEach(
  { task, workspace, commands }: Pick<Attempt, 'task' | 'workspace' | 'commands'>,
  briefing: Briefing,
): Promise<Ending> {
  const { parts, id } = task;
  const registry = await parts.catalog.current();
  let agent = requireAgent(registry, task.record.agent);
  await commands.prepare(rightsOf(task.record.grant, agent));
  const inherited = parts.conversations.soFar(id).length;
  let earlierAttempt: Assignment['earlierAttempt'];
  let retries = 0;
  for (;;) {
    const attempt: Attempt = {
      task,
      workspace,
      commands,
      registry,
      agent,
      rights: rightsOf(task.record.grant, agent),
    };
    const outcome = await runWorker(attempt, { context: briefing, earlierAttempt });
    const ending = endingFor(outcome, task.record.scope.length > 0);
    const next = task.signal.aborted ? ending : await decide(attempt, ending, retries);
    if ('status' in next) return withReproductions(attempt, partialIfNeverScoped(task, next));

    recordNextAttempt(attempt, ending, next);
    const own = next.agent === agent;
    earlierAttempt = { agent: agent.id, own, ending: ending.error ?? ending.report?.summary ?? '' };
    // The next agent may have fewer rights, so it is not shown what this one's tools gave.
    if (!own) parts.conversations.add(id, { kind: 'hand-over', keeps: inherited });
    retries = own ? retries + 1 : 0;
    agent = next.agent;
  }
}
