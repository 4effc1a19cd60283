import { messageOf } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import { patchBetween } from '../../git/core/changes';
import type { Report } from '../../workers/worker';
import type { TaskWorkspace } from '../../workspace/task-workspace';
import { describeReport } from '../start/briefing';
import type { Briefing } from '../start/briefing';
import { READ_ONLY } from '../start/rights';
import { endingOf } from '../state/record';
import type { Ending, TaskRecord } from '../state/record';
import type { RunningTask } from './running-task';

const JUDGE = `Another agent has done a piece of work that needs a second opinion. Its assignment, its report and any change that it made are given to you, and the files that you read already hold that change. Check the work against the code yourself.

Report "success" only if the work is correct and safe. Otherwise report "failed", say why, and quote the code at fault in findings.`;

async function chooseJudge({ parts, record }: RunningTask): Promise<string> {
  const registry = await parts.catalog.current();
  const exclude = record.delegations.map((delegation) => delegation.to);
  const { domains } = record.delegations[0]?.requirements ?? {};
  const prompt = `Review and validate: ${record.request.description}`;
  const { best } = registry.route({
    prompt,
    requirements: { domains, tools: ['read'] },
    editing: false,
    exclude,
  });
  const judge = [best, 'reviewer', 'explorer', 'investigator'].find((id) => id && !exclude.includes(id));
  return judge ?? 'reviewer';
}

async function evidence(task: RunningTask, workspace: TaskWorkspace, report: Report): Promise<Briefing> {
  const { request, base, scope } = task.record;
  const patch =
    base && scope.length > 0
      ? await patchBetween(task.parts.repository, base, (await workspace.capture()).commit)
      : '';
  return [
    { title: 'The assignment', text: request.prompt },
    { title: 'The report', text: describeReport(report) },
    ...(patch ? [{ title: 'The change', text: patch }] : []),
  ].map(({ title, text }) => ({ title, text: text.slice(0, LIMITS.toolResultCharacters) }));
}

async function judge(task: RunningTask, workspace: TaskWorkspace, report: Report): Promise<TaskRecord> {
  const { name, model, group } = task.record;
  const request = { description: `Validate ${name}`, prompt: JUDGE, agent: await chooseJudge(task), model };
  const briefing = await evidence(task, workspace, report);
  const provenance = { origin: 'validation', ceiling: READ_ONLY, briefing, group } as const;
  task.parts.conversations.update(task.id, { action: `Waiting for ${request.agent}'s judgement` });
  return task.consult(request, provenance, { workspace, signal: task.signal });
}

/** Has a second agent judge work that calls for it. With no judgement, the work does not count as done. */
export async function validate(task: RunningTask, workspace: TaskWorkspace, ending: Ending): Promise<Ending> {
  const { status, report } = ending;
  if (task.record.validation?.state !== 'required' || status !== 'completed' || !report) return ending;
  const unjudged = (why: string): Ending => ({
    status: 'partial',
    cause: 'validation',
    report,
    error: `It needs a second agent's judgement, and got none: ${why}`,
  });
  let validator: TaskRecord;
  try {
    validator = await judge(task, workspace, report);
  } catch (error) {
    return unjudged(messageOf(error));
  }

  const { report: judgement, error } = endingOf(validator) ?? {};
  const faults = judgement?.findings.some(
    (each) => each.severity === 'error' && each.evidence !== 'unsupported',
  );
  const approved = judgement?.status !== 'failed' && !faults;
  if (!judgement || (approved && judgement.status === 'partial')) {
    return unjudged(error ?? `${validator.name} did not finish.`);
  }
  task.parts.ledger.append([{ type: 'task-validated', id: task.id, validator: validator.id, approved }]);
  if (approved) return ending;
  return {
    status: 'failed',
    cause: 'validation',
    report,
    error: `${validator.agent} blocked it: ${judgement.summary}`,
  };
}
