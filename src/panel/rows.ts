import type { Group } from '../contract/group';
import type { Peer } from '../contract/peer';
import { planProgress } from '../planning/progress';
import type { PlanProgress } from '../planning/progress';
import { reviewOutcome } from '../review/outcome';
import type { ReviewOutcome } from '../review/outcome';
import type { Engine } from '../tasks/engine';
import { workStatus } from '../tasks/state/mailbox';
import { endingOf, isMergeable, noUsage } from '../tasks/state/record';
import type { TaskRecord } from '../tasks/state/record';
import type { GroupRow, TaskRow, Tone } from './protocol/overview';
import { stateOf } from './task-state';
import type { State } from './task-state';

export function taskRow(engine: Engine, task: TaskRecord): TaskRow {
  const { id, name, agent, createdAt, startedAt, maxRounds, scope } = task;
  const ending = endingOf(task);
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
    ...stateOf(engine, task),
    ...(ending?.usage ?? engine.tasks.live(id)?.usage ?? noUsage()),
    description: task.request.description,
    endedAt: ending?.endedAt,
    changes:
      changes.length > 0
        ? { files: changes.length, added: total('added'), removed: total('removed') }
        : undefined,
    under: task.parent ?? task.group,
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

export function groupRow(engine: Engine, group: Group): GroupRow {
  const { id, kind, title, createdAt } = group;
  if (group.kind === 'plan') return { id, kind, title, createdAt, ...planState(planProgress(engine, group)) };
  const outcome = reviewOutcome(engine, group);
  const section = outcome.finished ? 'done' : 'running';
  return { id, kind, title, createdAt, section, tone: reviewTone(outcome), state: outcome.summary };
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
