import type { PlanGroup, ReviewGroup } from '../../contract/group';
import { money, spendingOf } from '../../contract/usage';
import { patchBetween } from '../../git/core/changes';
import { planProgress } from '../../planning/progress';
import { escapeMarkdown, fenced } from '../../review/escape';
import { coverageMarkdown, findingMarkdown, findingSections } from '../../review/markdown';
import { reviewOutcome } from '../../review/outcome';
import type { Engine } from '../../tasks/engine';
import { changedFiles, endingOf, usageOf } from '../../tasks/state/record';
import type { TaskRecord } from '../../tasks/state/record';
import { readSituation } from '../situation/situation';
import { earlierIn } from '../thread';
import { unframed } from '../unframed';
import { embedded } from './embedded';

type Blocks = string[];

const heading = (level: number, text: string): string => `${'#'.repeat(level)} ${escapeMarkdown(text)}`;
const bullets = (items: string[]): string => items.map((item) => `- ${escapeMarkdown(item)}`).join('\n');
const dated = (at: number, facts: string[]): string =>
  escapeMarkdown([new Date(at).toISOString().slice(0, 10), ...facts].join(' · '));

function section(level: number, title: string, blocks: (string | undefined)[]): Blocks {
  const present = blocks.flatMap((block) => block || []);
  return present.length > 0 ? [heading(level, title), ...present] : [];
}

function answerOf(task: TaskRecord, level: number, { withFindings = true } = {}): Blocks {
  const { report, error } = endingOf(task) ?? {};
  return [
    ...section(level, `Answer of ${task.name}`, [
      report && embedded(report.summary),
      error && error !== report?.summary ? escapeMarkdown(error) : undefined,
    ]),
    ...section(level + 1, 'Findings', withFindings ? (report?.findings.map(findingMarkdown) ?? []) : []),
    ...section(level + 1, 'Recommendations', report?.recommendations.map(embedded) ?? []),
    ...section(level + 1, 'Gaps', [bullets(report?.gaps ?? [])]),
  ];
}

async function changesOf(engine: Engine, task: TaskRecord, level: number): Promise<Blocks> {
  const { base, result, expired } = task;
  if (!base || !result?.changes.length) return [];
  const patch = expired ? '' : await patchBetween(engine.repository, base, result.commit);
  const diff = patch && fenced(patch.trimEnd()).replace('\n', 'diff\n');
  const checks = engine.gate.lastVerification([task.id])?.checks ?? [];
  const ran = checks.flatMap(({ command, exitCode, output }) => [
    bullets([`${command}: ${exitCode === 0 ? 'passed' : 'failed'}`]),
    exitCode === 0 ? '' : fenced(output.trimEnd()),
  ]);
  return [
    ...section(level, 'Changes', [bullets(changedFiles(task)), diff]),
    ...section(level, 'Last checks', ran),
  ];
}

async function threadOf(engine: Engine, task: TaskRecord, level: number): Promise<Blocks> {
  const { text } = await readSituation(engine, task);
  const turns = [...(await earlierIn(engine, task)), task].flatMap((turn, index) => [
    ...section(level, index === 0 ? 'Request' : 'Follow-up', [embedded(unframed(turn.request.prompt))]),
    ...answerOf(turn, level),
  ]);
  const { cost, estimated } = spendingOf(usageOf(task));
  const price = cost === undefined ? [] : [`${money(cost)}${estimated ? ' (estimated)' : ''}`];
  const facts = [task.name, task.agent, task.model, task.scope.join(', ') || 'read-only', text, ...price];
  return [dated(task.createdAt, facts), ...turns, ...(await changesOf(engine, task, level))];
}

function reviewOf(engine: Engine, review: ReviewGroup): Blocks {
  const outcome = reviewOutcome(engine, review);
  const reviewers = outcome.reports.flatMap(({ task }) => engine.tasks.find(task) ?? []);
  return [
    dated(review.createdAt, [review.subject, outcome.summary]),
    ...findingSections(outcome),
    coverageMarkdown(outcome),
    ...reviewers.flatMap((task) => answerOf(task, 2, { withFindings: false })),
  ];
}

async function planOf(engine: Engine, plan: PlanGroup): Promise<Blocks> {
  const { steps, summary } = planProgress(engine, plan);
  const blocks = [dated(plan.createdAt, [summary]), ...section(2, 'Objective', [embedded(plan.objective)])];
  for (const [index, { step, task, detail = '' }] of steps.entries()) {
    const asked = step.route === 'terminal' ? fenced(step.prompt) : embedded(step.prompt);
    const body = task ? await threadOf(engine, task, 3) : [asked, embedded(detail)];
    blocks.push(heading(2, `${index + 1}. ${step.description}`), ...body);
  }
  return blocks;
}

/** A whole task with its thread, a review or a plan, as one document. */
export async function exportMarkdown(engine: Engine, id: string): Promise<string> {
  await engine.tasks.loadHistory();
  const group = engine.groups.find(id);
  const document = (title: string, blocks: Blocks): string =>
    `${[heading(1, title), ...blocks].filter(Boolean).join('\n\n')}\n`;
  if (group?.kind === 'plan') return document(group.title, await planOf(engine, group));
  if (group) return document(group.title, reviewOf(engine, group));
  const task = await engine.tasks.resolve(id);
  return document(task.request.description, await threadOf(engine, task, 2));
}
