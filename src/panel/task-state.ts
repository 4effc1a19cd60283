import { listed } from '../contract/wording';
import type { Engine } from '../tasks/engine';
import { endingOf, hasChanges, holdsScope } from '../tasks/state/record';
import type { TaskRecord } from '../tasks/state/record';
import type { Verification } from '../verify/verdict';
import type { Section, Tone } from './protocol/overview';

export interface State {
  section: Section;
  tone: Tone;
  state: string;
}

const at = (section: Section, tone: Tone, state: string): State => ({ section, tone, state });

/** A row cannot afford to see whether a verdict is stale, so it speaks of the last run. */
const VERDICTS: Record<Verification['result'], State> = {
  passed: at('ready', 'good', 'Passed its last checks'),
  'no-checks': at('ready', 'warning', 'Not verified: no checks'),
  failed: at('needs-you', 'bad', 'Checks failed'),
  flaky: at('needs-you', 'warning', 'A check is flaky'),
  conflict: at('needs-you', 'bad', 'Conflicts with your edits'),
  'out-of-scope': at('needs-you', 'bad', 'Changes outside its scope'),
  'setup-failed': at('needs-you', 'bad', 'Set-up failed'),
};

export const ENDINGS = {
  completed: { tone: 'good', state: 'Completed' },
  partial: { tone: 'warning', state: 'Partly done' },
  failed: { tone: 'bad', state: 'Failed' },
  cancelled: { tone: 'muted', state: 'Stopped' },
  interrupted: { tone: 'warning', state: 'Interrupted' },
} as const;

const names = (tasks: TaskRecord[]): string => listed(tasks.map((task) => task.name));

function whileUnfinished(engine: Engine, task: TaskRecord): State {
  const { progress } = task;
  if (progress.status === 'waiting') {
    if (progress.on === 'rate-limit') return at('running', 'idle', 'Waiting out a rate limit');
    if (progress.on === 'budget') return at('needs-you', 'asking', 'Paused by the request budget');
    return at(
      'needs-you',
      'asking',
      `Waiting for your answer${engine.tasks.runsHere(task.id) ? '' : ' in another window'}`,
    );
  }
  if (progress.status === 'queued') {
    const earlier = task.after
      .flatMap((id) => engine.tasks.latest(id) ?? [])
      .filter((each) => !endingOf(each));
    return at('running', 'idle', earlier.length > 0 ? `Waiting for ${names(earlier)}` : 'Queued');
  }
  const action = engine.tasks.runsHere(task.id)
    ? engine.tasks.live(task.id)?.action
    : 'Running in another window';
  return at('running', 'busy', action ?? 'Starting');
}

function whileOpen(engine: Engine, task: TaskRecord, status: keyof typeof ENDINGS): State {
  if (engine.questions.pending().some(({ tasks }) => tasks.includes(task.id))) {
    return at('needs-you', 'asking', 'Waiting for your answer');
  }
  if (engine.gate.checkRuns().some(({ tasks }) => tasks.includes(task.id))) {
    return at('ready', 'busy', 'Running the checks');
  }
  const holders = engine.tasks.waitingBehind(task.id);
  if (holders.length > 0) return at('ready', 'idle', `Waits behind ${names(holders)}`);
  const verdict = engine.gate.lastVerification([task.id])?.result;
  if (verdict) return VERDICTS[verdict];
  if (status === 'completed') return at('ready', 'idle', 'Not verified yet');
  return at('needs-you', ENDINGS[status].tone, `${ENDINGS[status].state}, with changes`);
}

export function stateOf(engine: Engine, task: TaskRecord): State {
  const ending = endingOf(task);
  if (!ending) return whileUnfinished(engine, task);
  if (holdsScope(task)) return whileOpen(engine, task, ending.status);
  if (task.disposition === 'merged') return at('done', 'merged', 'Merged');
  if (task.disposition === 'superseded') return at('done', 'muted', 'Continued in a follow-up');
  if (task.disposition === 'discarded')
    return at('done', 'muted', hasChanges(task) ? 'Discarded' : 'Dismissed');

  const { tone, state } = ENDINGS[ending.status];
  if (ending.status === 'interrupted' && !task.parent && !task.peer) return at('needs-you', tone, state);
  const words = (ending.error ?? ending.report?.summary ?? '').trim().split('\n', 1)[0]?.slice(0, 200);
  const gist = words?.replace(/^[#>*\s-]+|[*`]/g, '');
  return at(
    'done',
    tone,
    ending.status === 'completed' ? gist || state : [state, gist].filter(Boolean).join(': '),
  );
}
