import { listed } from '../../contract/wording';
import type { Engine } from '../../tasks/engine';
import { lacksTests } from '../../tasks/merge/further-evidence';
import { ranking } from '../../tasks/merge/ranking';
import type { Entrant, Placed } from '../../tasks/merge/ranking';
import { hasChanges, hasEnded, isMergeable } from '../../tasks/state/record';
import type { TaskRecord } from '../../tasks/state/record';
import { untriedRivals } from '../../verify/rival-tests';
import type { Outlooks } from '../merge/outlooks';
import { offer, primary } from '../offers';
import type { Offer } from '../protocol/actions';
import type { GroupRow, Situation } from '../protocol/overview';
import type { Attempt, RivalsPage } from '../protocol/rivals';
import { taskRow } from '../rows';
import { merged } from '../situation/ending';
import { situationOf } from '../situation/situation';

/** The rest are on the attempt's own page. */
const OFFERED = ['merge', 'verifyAndMerge', 'stop', 'restore', 'discard'];

interface View {
  engine: Engine;
  outlooks: Outlooks;
}

interface Standings {
  status: Situation;
  /** The open attempts that have ended, best first if `ranked`. */
  placed: Placed[];
  ranked: boolean;
}

function entrantOf({ engine, outlooks }: View, task: TaskRecord): Entrant {
  const outlook = isMergeable(task) ? outlooks.of([task.id]) : undefined;
  if (typeof outlook !== 'object') return { task };
  const { obstacle, standing, verification } = outlook;
  const last = engine.gate.lastVerification([task.id]);
  if (obstacle) return { task, verification: last?.result === obstacle.kind ? last : undefined };
  return { task, verification: standing === 'stale' || last?.at !== verification?.at ? undefined : last };
}

function isWhole(entrants: Entrant[]): boolean {
  const verdicts = entrants.flatMap(({ verification }) => verification ?? []);
  return entrants.every(({ task, verification: own }) =>
    own
      ? !lacksTests(own) && untriedRivals(task.place.prefix, own, verdicts).length === 0
      : !hasChanges(task),
  );
}

function verdictOn([best]: Placed[]): Situation {
  if (!best || !hasChanges(best.task))
    return { section: 'done', tone: 'muted', text: 'No attempt has a change to merge', offers: [] };
  const result = best.verification?.result;
  if (result !== 'passed' && result !== 'no-checks')
    return { section: 'needs-you', tone: 'bad', text: 'No attempt passes the checks', offers: [] };
  const text = `${best.task.name} ranks first${result === 'passed' ? '' : ', but no check ran'}`;
  const detail = 'Merging one discards the others. They can be restored.';
  return { section: 'ready', tone: result === 'passed' ? 'good' : 'warning', text, detail, offers: [] };
}

function standingsOf(view: View, contest: string, tasks: TaskRecord[]): Standings {
  const { engine } = view;
  const open = tasks.filter(({ disposition }) => disposition === 'open');
  const entrants = open.filter(hasEnded).map((task) => entrantOf(view, task));
  const placed = ranking(entrants);
  const unranked = (status: Situation): Standings => ({ status, placed, ranked: false });
  const ids = entrants.map(({ task }) => task.id);

  const winner = engine.rivals.winner(contest);
  if (winner) return unranked({ ...merged(engine, winner), text: `${winner.name} is merged` });
  if (engine.rivals.isRanking(contest)) {
    const offers = [offer('Stop Checks', { kind: 'stopChecks', ids })];
    return unranked({ section: 'running', tone: 'busy', text: 'Running the checks to rank them', offers });
  }
  if (entrants.length < open.length) {
    const text = `Waiting for ${listed(open.filter((task) => !hasEnded(task)).map(({ name }) => name))}`;
    return unranked({ section: 'running', tone: 'busy', text, offers: [] });
  }
  if (isWhole(entrants)) return { status: verdictOn(placed), placed, ranked: true };
  return unranked({
    section: 'ready',
    tone: 'idle',
    text: 'Not ranked yet',
    detail:
      "Ranking runs your checks on each attempt, and on its code with the others' tests. It asks no model.",
    offers: [primary('Rank Them', { kind: 'rank', ids })],
  });
}

export function rivalsRow(view: View, contest: string): GroupRow | undefined {
  const tasks = view.engine.rivals.in(contest);
  const [first] = tasks;
  if (!first) return undefined;
  const { section, tone, text } = standingsOf(view, contest, tasks).status;
  const { createdAt, request } = first;
  return { id: contest, kind: 'rivals', title: request.description, createdAt, section, tone, state: text };
}

function offersFor({ engine, outlooks }: View, task: TaskRecord, leads: boolean): Offer[] {
  const { offers } = situationOf(engine, task, isMergeable(task) ? outlooks.of([task.id]) : undefined);
  const changes = hasChanges(task) && !task.expired;
  return [
    ...offers
      .filter(({ action, disabled }) => OFFERED.includes(action.kind) && !disabled && !('commit' in action))
      .filter(({ action }) => action.kind !== 'restore' || changes)
      .map((each) => ({ ...each, primary: each.primary && leads })),
    ...(changes ? [offer('Open Changes', { kind: 'openChanges', ids: [task.id] })] : []),
  ];
}

export function rivalsPage(view: View, contest: string): RivalsPage | undefined {
  const { engine, outlooks } = view;
  const tasks = engine.rivals.in(contest);
  const [first] = tasks;
  if (!first) return undefined;
  const { status, placed, ranked } = standingsOf(view, contest, tasks);
  const attempts = tasks.map((task): Attempt => {
    const index = placed.findIndex((each) => each.task.id === task.id);
    const { reasons = [], lead } = placed[index] ?? {};
    return {
      row: taskRow(engine, task, outlooks),
      model: task.model,
      reasons,
      ...(ranked && index >= 0 && { place: index + 1, lead }),
      offers: offersFor(view, task, ranked && index === 0 && status.tone === 'good'),
    };
  });
  const { section, ...note } = status;
  attempts.sort((a, b) => (a.place ?? tasks.length) - (b.place ?? tasks.length));
  return { kind: 'rivals', title: first.request.description, status: note, attempts };
}
