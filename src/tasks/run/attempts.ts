import type { TranscriptEntry } from '../../contract/transcript';
import type { TaskWorkspace } from '../../workspace/task-workspace';
import { requireAgent } from '../start/assign';
import type { Briefing } from '../start/briefing';
import { rightsOf, roundsFor } from '../start/rights';
import { answerOf } from '../state/apply-to-task';
import { ORIGINS } from '../state/origins';
import type { Cause, Ending } from '../state/record';
import { ChildCommands } from './child-commands';
import { describeNeeds, fallBack, handOver } from './hand-over';
import type { NextAttempt } from './hand-over';
import type { RunningTask } from './running-task';
import { work } from './work';
import type { AttemptEnding } from './work';
import type { Attempt } from './worker-host';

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
      return { status: cause === 'quota' ? 'interrupted' : 'failed', cause, error: outcome.message };
    }
    case 'reported': {
      const { report } = outcome;
      if (report.status === 'failed')
        return { status: 'failed', cause: 'child', report, error: report.summary };
      return { status: report.status === 'success' ? 'completed' : 'partial', report };
    }
  }
}

function isWorthRetrying({ task }: Attempt, { status, cause, report }: Ending): boolean {
  const { origin, scope } = task.record;
  if (status !== 'failed' || task.permissions.refused) return false;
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

function pass(
  { task, agent: from }: Attempt,
  ending: Ending,
  { agent, grant, reason, requirements }: NextAttempt,
): void {
  const { parts, id } = task;
  const { request, scope, delegations } = task.record;
  const last = delegations.at(-1);
  const at = Date.now();
  const next = {
    from: agent === from ? (last?.from ?? from.id) : from.id,
    to: agent.id,
    reason,
    requirements: requirements ?? last?.requirements ?? {},
    at,
  };
  const maxRounds = roundsFor(request, agent, scope.length > 0);
  parts.ledger.append([
    { type: 'task-handed-over', id, answered: answerOf(ending, at), next, grant, maxRounds },
  ]);
  void parts.audit.delegation(task.record);
}

/** Runs the first agent, then each retry and hand-over, on the same files. */
export async function attemptUntilDone(
  task: RunningTask,
  workspace: TaskWorkspace,
  start: { briefing: Briefing; history: TranscriptEntry[] },
): Promise<Ending> {
  const { parts, id, permissions } = task;
  const commands = new ChildCommands(parts, { id, workspace, permissions }, task.tell.bind(task));
  const registry = await parts.catalog.current();
  let agent = requireAgent(registry, task.record.agent);
  let earlier: Briefing = [];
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
    const outcome = await work(attempt, [...start.briefing, ...earlier], start.history);
    const ending = endingFor(outcome, task.record.scope.length > 0);
    const next = task.signal.aborted ? ending : await decide(attempt, ending, retries);
    if ('status' in next) return next;

    pass(attempt, ending, next);
    const title = `An earlier attempt by ${agent.id} did not finish this. Any edits that it made are in place`;
    earlier = [{ title, text: ending.error ?? ending.report?.summary ?? '' }];
    retries = next.agent === agent ? retries + 1 : 0;
    agent = next.agent;
  }
}
