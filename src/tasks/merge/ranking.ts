import { money, spendingOf } from '../../contract/usage';
import type { Spending } from '../../contract/usage';
import { count, listed } from '../../contract/wording';
import { faringOn, offersTests } from '../../verify/rival-tests';
import { isTest } from '../../verify/sensitive';
import { testsLine } from '../../verify/tests-line';
import type { Faring, Verification } from '../../verify/verdict';
import { hasChanges, statusOf, usageOf } from '../state/record';
import type { TaskRecord } from '../state/record';

export interface Entrant {
  task: TaskRecord;
  /** Absent if it changed nothing, or has yet to be verified. */
  verification?: Verification;
}

export interface Reason {
  tone: 'good' | 'bad' | 'warning' | 'muted';
  text: string;
}

export interface Placed extends Entrant {
  reasons: Reason[];
  /** What puts it above the next. */
  lead?: string;
}

/** Best first. */
const VERDICTS: Record<Verification['result'], Reason> = {
  passed: { tone: 'good', text: 'The checks pass.' },
  'no-checks': { tone: 'warning', text: 'No check ran, so nothing shows that it works.' },
  flaky: { tone: 'warning', text: 'A check failed once and then passed.' },
  failed: { tone: 'bad', text: 'The checks fail.' },
  'setup-failed': { tone: 'bad', text: 'Set-up fails, so no check ran.' },
  conflict: { tone: 'bad', text: 'It conflicts with your files.' },
  'out-of-scope': { tone: 'bad', text: 'It changes files outside its scope.' },
};
const ORDER = Object.keys(VERDICTS);

interface Evidence extends Entrant {
  /** The rivals that have tests, by how this one's code fares on them. */
  fares: Record<Faring, string[]>;
  /** Outside its tests, so that writing tests costs no place. */
  lines: number;
  spending: Spending;
}

/** Lower is better. The first that differs decides. */
type Criterion = [lead: string, score: (each: Evidence) => number];

const tokensOf = ({ inputTokens, outputTokens }: Spending): number => inputTokens + outputTokens;

function criteria(all: Evidence[]): Criterion[] {
  const cheaper: Criterion[] = [];
  if (all.every(({ spending }) => spending.cost !== undefined))
    cheaper.push(['it cost less', ({ spending }) => spending.cost ?? 0]);
  // An outside agent may report no use at all.
  if (all.every(({ spending }) => tokensOf(spending) > 0))
    cheaper.push(['it used fewer tokens', ({ spending }) => tokensOf(spending)]);
  return [
    ['it made a change', ({ task }) => Number(!hasChanges(task))],
    [
      'its verdict is better',
      ({ verification }) => (verification ? ORDER.indexOf(verification.result) : ORDER.length),
    ],
    [
      'it does not break your original tests',
      ({ verification }) =>
        Number(verification?.tests?.original === 'failed' || !!verification?.testsUntried),
    ],
    ["it fails fewer of the others' tests", ({ fares }) => fares.failed.length + fares.untried.length],
    ['it finished its work', ({ task }) => Number(statusOf(task) !== 'completed')],
    ['its tests prove its change', ({ verification }) => Number(verification?.tests?.proof !== 'shown')],
    ['it changes less code', ({ lines }) => lines],
    ...cheaper,
  ];
}

function evidenceOf(entrant: Entrant, all: Entrant[]): Evidence {
  const { task, verification: own } = entrant;
  const { prefix } = task.place;
  const fares: Evidence['fares'] = { passed: [], failed: [], untried: [] };
  for (const { task: rival, verification } of all) {
    if (rival === task || own?.result !== 'passed' || !verification) continue;
    const faring = offersTests(prefix, verification) && faringOn(own, verification);
    if (faring) fares[faring].push(rival.name);
  }
  const code = (task.result?.changes ?? []).filter(({ path }) => !isTest(prefix, path));
  const lines = code.reduce((sum, { added, removed }) => sum + Math.max(1, added + removed), 0);
  return { ...entrant, fares, lines, spending: spendingOf(usageOf(task)) };
}

function reasonsFor({ task, verification, fares, lines, spending }: Evidence): Reason[] {
  const status = statusOf(task);
  if (!hasChanges(task)) return [{ tone: 'bad', text: 'It changed no file.' }];
  const on = (tone: Reason['tone'], does: string, names: string[]): Reason | false =>
    names.length > 0 && { tone, text: `Its code ${does} the tests of ${listed(names)}.` };
  const tokens = tokensOf(spending);
  const spent = spending.cost === undefined ? tokens > 0 && count(tokens, 'token') : money(spending.cost);
  const reasons: (Reason | false | undefined)[] = [
    verification ? VERDICTS[verification.result] : { tone: 'muted', text: 'It is not verified yet.' },
    verification && testsLine(verification),
    on('bad', 'fails', fares.failed),
    on('good', 'passes', fares.passed),
    on('warning', 'could not be run with', fares.untried),
    status !== 'completed' && { tone: 'warning', text: `It did not finish: it ended as ${status}.` },
    {
      tone: 'muted',
      text: `It changes ${count(lines, 'line')} outside tests${spent ? `, for ${spending.estimated ? 'about ' : ''}${spent}` : ''}.`,
    },
  ];
  return reasons.flatMap((reason) => reason || []);
}

/** Orders attempts by what is known of them, best first. Equals keep their order. */
export function ranking(entrants: Entrant[]): Placed[] {
  const all = entrants.map((entrant) => evidenceOf(entrant, entrants));
  const tests = criteria(all.filter(({ task }) => hasChanges(task)));
  const deciding = (a: Evidence, b: Evidence): Criterion | undefined =>
    tests.find(([, score]) => score(a) !== score(b));
  all.sort((a, b) => {
    const [, score = (): number => 0] = deciding(a, b) ?? [];
    return score(a) - score(b);
  });
  return all.map((each, place) => {
    const next = all[place + 1];
    const [why] = (next && deciding(each, next)) ?? [];
    const lead = next && (why ? `Ahead of ${next.task.name}: ${why}.` : `Level with ${next.task.name}.`);
    return { task: each.task, verification: each.verification, reasons: reasonsFor(each), lead };
  });
}
