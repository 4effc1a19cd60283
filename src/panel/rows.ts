import type { Group, PlanGroup } from '../contract/group';
import type { Peer } from '../contract/peer';
import { spendingOf } from '../contract/usage';
import { count } from '../contract/wording';
import { planProgress } from '../planning/progress';
import type { PlanProgress } from '../planning/progress';
import { reviewOutcome } from '../review/outcome';
import type { ReviewOutcome } from '../review/outcome';
import type { Engine } from '../tasks/engine';
import { isEditing } from '../tasks/start/rights';
import { workStatus } from '../tasks/state/mailbox';
import { endingOf, isMergeable } from '../tasks/state/record';
import type { TaskRecord } from '../tasks/state/record';
import { decide } from './merge/decision';
import type { Outlooks } from './merge/outlooks';
import type { GroupRow, Section, Situation, TaskRow, Tone } from './protocol/overview';
import { situationOf } from './situation/situation';
import { usageNow } from './spending';

const GIST_CHARACTERS = 200;

/** A situation as a row shows it. */
export interface State {
  section: Section;
  tone: Tone;
  state: string;
}

/** A task that is over and done with is best known by the first line of its answer, or of its error. */
export function stateOf(task: TaskRecord, { section, tone, text }: Situation): State {
  const ending = section === 'done' && task.disposition === 'open' ? endingOf(task) : undefined;
  const [line = ''] = (ending?.error ?? ending?.report?.summary ?? '').trim().split('\n', 1);
  const gist = line
    .slice(0, GIST_CHARACTERS)
    .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
    .replace(/^[#>*\s-]+|[*`]/g, '');
  if (!gist) return { section, tone, state: text };
  return { section, tone, state: ending?.status === 'completed' ? gist : `${text}: ${gist}` };
}

export function taskRow(engine: Engine, task: TaskRecord, outlooks?: Outlooks): TaskRow {
  const { id, name, agent, createdAt, startedAt, maxRounds, scope } = task;
  const ending = endingOf(task);
  const usage = usageNow(engine, task);
  const changes = task.result?.changes ?? [];
  const total = (side: 'added' | 'removed'): number => changes.reduce((sum, each) => sum + each[side], 0);
  return {
    id,
    name,
    agent,
    createdAt,
    startedAt,
    maxRounds,
    scope,
    ...stateOf(task, situationOf(engine, task, isMergeable(task) ? outlooks?.of([id]) : undefined)),
    rounds: usage.rounds,
    spending: spendingOf(usage),
    edits: isEditing(task),
    description: task.request.description,
    endedAt: ending?.endedAt,
    changes:
      changes.length > 0
        ? { files: changes.length, added: total('added'), removed: total('removed') }
        : undefined,
    under: task.parent ?? task.contest ?? task.group,
    unlisted: task.disposition === 'superseded' || task.peer !== undefined,
    mergeable: isMergeable(task),
  };
}

const PLAN_STATES: Record<PlanProgress['state'], Omit<State, 'state'>> = {
  draft: { section: 'needs-you', tone: 'asking' },
  'needs-you': { section: 'needs-you', tone: 'asking' },
  stuck: { section: 'needs-you', tone: 'warning' },
  running: { section: 'running', tone: 'busy' },
  dismissed: { section: 'done', tone: 'muted' },
  finished: { section: 'done', tone: 'good' },
};

export function planState({ state, summary, results, verification }: PlanProgress): State {
  if (state !== 'finished' || results.length === 0) return { ...PLAN_STATES[state], state: summary };
  const tone = !verification ? 'idle' : verification.result === 'passed' ? 'good' : 'warning';
  return { section: 'ready', tone, state: summary };
}

export function reviewTone({ finished, notReviewed, findings, unsupported }: ReviewOutcome): Tone {
  if (!finished) return 'busy';
  return notReviewed.length + findings.length + unsupported.length > 0 ? 'warning' : 'good';
}

/** A finished plan is ready to merge only if its results are. */
function planRowState(engine: Engine, plan: PlanGroup, outlooks: Outlooks): State {
  const progress = planProgress(engine, plan);
  const { state, results, steps } = progress;
  if (state !== 'finished' || results.length === 0) return planState(progress);
  const { section, tone, text } = decide(engine, results, outlooks.of(results));
  return { section, tone, state: `${count(steps.length, 'step')} done. ${text}` };
}

export function groupRow(engine: Engine, group: Group, outlooks: Outlooks): GroupRow {
  const { id, kind, title, createdAt } = group;
  if (group.kind === 'plan') return { id, kind, title, createdAt, ...planRowState(engine, group, outlooks) };
  const outcome = reviewOutcome(engine, group);
  const section = outcome.finished ? 'done' : 'running';
  return { id, kind, title, createdAt, section, tone: reviewTone(outcome), state: outcome.summary };
}

export function rowOf(
  { engine, outlooks }: { engine: Engine; outlooks: Outlooks },
  subject: TaskRecord | Group,
): TaskRow | GroupRow {
  return 'kind' in subject ? groupRow(engine, subject, outlooks) : taskRow(engine, subject, outlooks);
}

const PEER_STATES = {
  running: { section: 'running', tone: 'busy', state: 'Working on your message' },
  question: { section: 'needs-you', tone: 'asking', state: 'It has a question' },
  stalled: {
    section: 'needs-you',
    tone: 'warning',
    state: 'It has no result yet. Send another message to go on',
  },
  refused: { section: 'done', tone: 'warning', state: 'It gave no result' },
  completed: { section: 'done', tone: 'good', state: 'Answered' },
} as const;

export function peerRow({ id, agent, messages }: Peer): GroupRow {
  const last = messages.at(-1);
  const state = PEER_STATES[workStatus(messages, last?.work ?? '')];
  return { id, kind: 'peer', title: agent, createdAt: last?.at ?? 0, ...state };
}
