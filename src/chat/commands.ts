import { DeputyError } from '../contract/errors';
import type { ReviewRequest } from '../contract/review';
import { count } from '../contract/wording';
import { draftPlan } from '../planning/plans';
import { planProgress } from '../planning/progress';
import { escapeMarkdown } from '../review/escape';
import { investigate } from '../review/investigate';
import { caveatsFor, coverageMarkdown, findingMarkdown } from '../review/markdown';
import { taskOutcome } from '../review/outcome';
import type { ReviewOutcome } from '../review/outcome';
import { describeCost, prepareReview } from '../review/prepare';
import { startReview, waitForReview } from '../review/review';
import type { Engine } from '../tasks/engine';
import { holdsScope, hasEnded, isSettled } from '../tasks/state/record';
import type { TaskRecord } from '../tasks/state/record';
import { inert } from './inert';
import type { Reply } from './reply';

const FINDINGS_SHOWN = 30;
const SHOW = 'Show in Deputy';

export interface Message {
  prompt: string;
  /** The attached files, relative to the workspace folder. */
  attachments: string[];
  /** Stopping the chat ends the wait. The work goes on in the panel. */
  signal: AbortSignal;
}

type SlashCommand = (engine: Engine, message: Message, reply: Reply) => Promise<void>;

/** `staged`, `uncommitted`, `branch` or `against NAME` says what to review. The rest says what to look for. */
function reviewRequestOf(prompt: string, attachments: string[]): ReviewRequest {
  const [, word = '', base, focus = ''] =
    /^\s*(?:(?:my|the|this)\s+)?(?:(staged|uncommitted|branch)\b(?:\s+changes\b)?)?\s*(?:against\s+(\S+))?[\s,:]*([^]*)/i.exec(
      prompt,
    ) ?? [];
  const kind = word.toLowerCase();
  if (base || kind === 'branch') return { target: 'branch', base: base?.replace(/[,:.]$/, ''), focus };
  if (kind === 'staged' || kind === 'uncommitted') return { target: kind, focus };
  return { target: attachments.length > 0 ? { paths: attachments } : 'uncommitted', focus: prompt };
}

function showFindings(id: string, outcome: ReviewOutcome, reply: Reply): void {
  const { findings, unsupported } = outcome;
  for (const finding of findings.slice(0, FINDINGS_SHOWN)) {
    reply.location(finding);
    reply.markdown(findingMarkdown(finding));
  }
  if (findings.length > FINDINGS_SHOWN)
    reply.markdown(`${findings.length - FINDINGS_SHOWN} more are in the panel.`);
  for (const caveat of caveatsFor(outcome)) reply.markdown(caveat);
  if (unsupported.length > 0) reply.markdown('## Unsupported findings');
  for (const finding of unsupported.slice(0, FINDINGS_SHOWN)) reply.markdown(findingMarkdown(finding));
  if (findings.length + unsupported.length > 0)
    reply.button('Export as Markdown', 'deputy.exportFindings', id);
}

const review: SlashCommand = async (engine, { prompt, attachments, signal }, reply) => {
  const prepared = await prepareReview(engine, reviewRequestOf(prompt, attachments));
  signal.throwIfAborted();
  if (prepared.parts.length > 0)
    reply.markdown(escapeMarkdown(`Reviewing ${prepared.subject}: ${describeCost(prepared)}.`));
  const group = await startReview(engine, prepared);
  reply.button(SHOW, 'deputy.showTask', { group: group.id });
  reply.progress('Reviewing…');
  const outcome = await waitForReview(engine, group, { signal });
  reply.markdown(`**${outcome.summary}**`);
  showFindings(group.id, outcome, reply);
  reply.markdown(coverageMarkdown(outcome));
};

function requireText(prompt: string, example: string): string {
  if (prompt.trim()) return prompt;
  throw new DeputyError('invalid-request', `Say more after the command, as in "${example}".`);
}

const investigation: SlashCommand = async (engine, { prompt, attachments, signal }, reply) => {
  const question = requireText(prompt, '/investigate why is the total rounded twice?');
  const started = await investigate(engine, { kind: 'question', question, inputs: attachments });
  reply.button(SHOW, 'deputy.showTask', started.id);
  reply.progress(`${started.name} is investigating. It asks in the Deputy panel before it runs a command.`);
  const [task = started] = await engine.tasks.wait([started.id], { signal });
  const outcome = taskOutcome(task);
  if (task.progress.status !== 'completed') reply.markdown(`**${escapeMarkdown(outcome.summary)}**`);
  for (const { name, text } of outcome.reports) reply.markdown(`**${name} reports:**\n\n${inert(text)}`);
  showFindings(task.id, outcome, reply);
};

const plan: SlashCommand = async (engine, { prompt, attachments, signal }, reply) => {
  const files = attachments.length > 0 ? `\n\nAttached: ${attachments.join(', ')}` : '';
  reply.progress('Planning…');
  const draft = await draftPlan(engine, requireText(prompt, '/plan find the slow query and fix it') + files, {
    signal,
  });
  const items = draft.steps.map(({ id, description, route, scope, after, corrections }, index) => {
    const facts = [
      id,
      route,
      scope.length > 0 && `in ${scope.join(', ')}`,
      after.length > 0 && `after ${after.join(', ')}`,
    ];
    const details = `(${facts.filter(Boolean).join('; ')}) ${corrections.join(' ')}`;
    return `${index + 1}. **${escapeMarkdown(description)}** ${escapeMarkdown(details)}`;
  });
  reply.markdown(items.join('\n'));
  for (const notice of draft.notices) reply.markdown(escapeMarkdown(notice));
  reply.markdown('Nothing has started. Edit and approve the plan in the panel.');
  reply.button('Open the Plan', 'deputy.showTask', { group: draft.id });
};

function standingOf(task: TaskRecord): string {
  const { progress } = task;
  if (progress.status === 'waiting') return progress.on === 'rate-limit' ? 'rate limited' : 'needs you';
  if (!hasEnded(task) || !holdsScope(task)) return progress.status;
  return `${progress.status}, ${count(task.result?.changes.length ?? 0, 'file')} to merge or discard`;
}

const status: SlashCommand = async (engine, _message, reply) => {
  const tasks = engine.tasks.list().filter((task) => !isSettled(task));
  const plans = engine.groups.list().flatMap((group) => {
    const progress = group.kind === 'plan' ? planProgress(engine, group) : undefined;
    const open =
      progress &&
      progress.state !== 'dismissed' &&
      (progress.state !== 'finished' || progress.results.length > 0);
    return open ? [`- **Plan** ${escapeMarkdown(`${group.title}: ${progress.summary}`)}`] : [];
  });
  const lines = tasks.map(
    (task) => `- **${task.name}** ${escapeMarkdown(`${task.request.description}: ${standingOf(task)}`)}`,
  );
  reply.markdown([...plans, ...lines].join('\n') || 'Nothing is running, and nothing waits for you.');
  reply.button(SHOW, 'deputy.showTask');
};

export const SLASH_COMMANDS = new Map(Object.entries({ review, investigate: investigation, plan, status }));
