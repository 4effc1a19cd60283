import { listed } from '../../contract/wording';
import type { Engine } from '../../tasks/engine';
import { endingOf, hasEnded, isMergeable } from '../../tasks/state/record';
import type { TaskRecord } from '../../tasks/state/record';
import { decide } from '../merge/decision';
import { readOutlook } from '../merge/outlooks';
import type { Outlook } from '../merge/outlooks';
import { offer } from '../offers';
import type { Situation } from '../protocol/overview';
import { endingSituation } from './ending';

function whileUnfinished(engine: Engine, task: TaskRecord): Situation {
  const { id, progress } = task;
  const offers = [offer('Stop', { kind: 'stop', id })];
  const asking = (text: string): Situation => ({ section: 'needs-you', tone: 'asking', text, offers });
  const idle = (text: string): Situation => ({ section: 'running', tone: 'idle', text, offers });
  if (progress.status === 'waiting') {
    if (progress.on === 'rate-limit') return idle('Waiting out a rate limit');
    if (progress.on === 'budget') return asking('Paused by the budget');
    return asking('Waiting for your answer');
  }
  if (progress.status === 'queued') {
    const earlier = task.after.flatMap((each) => engine.tasks.latest(each) ?? []);
    const awaited = earlier.filter((each) => !hasEnded(each)).map(({ name }) => name);
    return idle(awaited.length > 0 ? `Waiting for ${listed(awaited)}` : 'Queued');
  }
  const action =
    engine.tasks.live(id)?.action ?? (engine.tasks.runsHere(id) ? 'Starting' : 'Running in another process');
  return { section: 'running', tone: 'busy', text: action, offers };
}

/**
 * Where a task stands, and what can be done next. Its row, its page, the badge, the status bar and the command
 * line all come from here. `outlook` is what merging it would do now, which only the user's files can tell.
 */
export function situationOf(engine: Engine, task: TaskRecord, outlook?: Outlook): Situation {
  const ending = endingOf(task);
  if (!ending) return whileUnfinished(engine, task);
  const ended = endingSituation(engine, task, ending);
  if (!isMergeable(task)) return ended;

  const { override, untried, ...merging } = decide(engine, [task.id], outlook);
  if (ending.status === 'completed') return merging;
  // Until its changes have been tried, what matters most about a task that was cut short is just that.
  const [first, second] = untried ? [ended, merging] : [merging, ended];
  return {
    ...first,
    offers: [...first.offers, ...second.offers.map((each) => ({ ...each, primary: false }))],
  };
}

export async function readSituation(engine: Engine, task: TaskRecord): Promise<Situation> {
  return situationOf(engine, task, isMergeable(task) ? await readOutlook(engine, [task.id]) : undefined);
}
