import { DeputyError } from '../../contract/errors';
import { Emitter } from '../../contract/events';
import type { Ranked } from '../../contract/rivals';
import type { Verdict } from '../../contract/task';
import { tryRivalTests, untriedRivals } from '../../verify/rival-tests';
import { toVerdict } from '../../verify/verdict';
import type { Uses } from '../parts/parts';
import type { Scheduler } from '../run/scheduler';
import type { DelegateOptions } from '../start/admission';
import { rivalRequests } from '../start/rival-requests';
import { rivalsIn, winnerOf } from '../state/contests';
import type { StoredVerification } from '../state/events';
import { newId } from '../state/names';
import { hasChanges, hasEnded } from '../state/record';
import type { TaskRecord } from '../state/record';
import { requireConsent } from './check-consent';
import type { Checks, VerifyOptions } from './checks';
import { lacksTests } from './further-evidence';
import type { Examiner } from './further-evidence';
import { ranking } from './ranking';
import type { Placed } from './ranking';
import { requireChoosable, requireReady, select } from './selection';

const NO_CHANGE: Verdict = { result: 'no-checks', checks: [], culprits: [], notes: ['It changed no file.'] };

export function toRanked({ task, verification, reasons, lead }: Placed): Ranked {
  return {
    id: task.id,
    verdict: verification ? toVerdict(verification) : structuredClone(NO_CHANGE),
    reasons: [...reasons.map(({ text }) => text), ...(lead ? [lead] : [])],
  };
}

/** Starts several attempts at one task, and gathers the evidence that ranks them. */
export class Rivals {
  private readonly changed = new Emitter<void>();
  readonly onDidChange = this.changed.event;
  /** By contest. */
  private readonly rankings = new Map<string, Promise<unknown>>();

  constructor(
    private readonly parts: Uses<
      'approvals' | 'ledger' | 'place' | 'repository' | 'settings' | 'snapshots' | 'traffic' | 'worktrees'
    >,
    private readonly scheduler: Pick<Scheduler, 'startAll' | 'closed'>,
    private readonly checks: Checks,
  ) {}

  async compete(request: unknown, rivals: unknown, options: DelegateOptions = {}): Promise<TaskRecord[]> {
    const requests = rivalRequests(request, rivals);
    if (options.origin === 'user') this.parts.traffic.forgetRefusals();
    return this.scheduler.startAll(requests, { ...options, contest: newId() });
  }

  in(contest: string | undefined): TaskRecord[] {
    return rivalsIn(this.parts.ledger, contest);
  }

  winner(contest: string | undefined): TaskRecord | undefined {
    return winnerOf(this.parts.ledger, contest);
  }

  isRanking(contest: string): boolean {
    return this.rankings.has(contest);
  }

  /** Runs only what is not known yet. */
  async rank(ids: string[], options: Pick<VerifyOptions, 'interactive'> = {}): Promise<Placed[]> {
    const { ledger } = this.parts;
    const tasks = await Promise.all(ids.map((id) => ledger.resolve(id)));
    const contest = tasks[0]?.contest;
    if (contest === undefined || tasks.some((task) => task.contest !== contest))
      throw new DeputyError('invalid-request', 'Only attempts that were started together can be ranked.');
    while (this.rankings.has(contest)) await this.rankings.get(contest);

    const placed = this.rankNow([...new Set(tasks.map(({ id }) => id))], options).finally(() => {
      this.rankings.delete(contest);
      this.changed.fire();
    });
    this.rankings.set(
      contest,
      placed.catch(() => undefined),
    );
    this.changed.fire();
    return placed;
  }

  /** Follows the checks that start by themselves, once the last attempt has ended. */
  async rankUnasked(task: TaskRecord): Promise<void> {
    const open = this.in(task.contest).filter(({ disposition }) => disposition === 'open');
    const due = open.length > 1 && open.every(hasEnded);
    if (due && (await this.checks.mayRunUnasked(task))) await this.rank(open.map(({ id }) => id));
  }

  private async rankNow(ids: string[], options: VerifyOptions): Promise<Placed[]> {
    const { ledger, place } = this.parts;
    const { further } = this.checks;
    for (const id of ids) {
      requireChoosable(this.parts, ledger.get(id));
      requireReady(this.parts, ledger.get(id));
    }
    const changing = ids.filter((id) => hasChanges(ledger.get(id)));
    const given: StoredVerification[] = [];
    for (const id of changing) given.push(await this.checks.verify([id], options));
    const informed = (all: StoredVerification[]): Promise<StoredVerification[]> =>
      Promise.all(all.map((each) => further.informed(each)));
    const stopped = new DeputyError('not-verified', 'The checks were stopped before the ranking was whole.');

    const tested = await informed(given);
    if (tested.some(lacksTests)) throw stopped;
    const due = [];
    for (const [index, own] of tested.entries()) {
      const rivals = untriedRivals(place.prefix, own, tested);
      if (rivals.length > 0)
        due.push({ own, rivals, selection: await this.agreed(changing[index], options) });
    }
    for (const { own, rivals, selection } of due) further.gather(selection, own, [examinerOf(rivals)]);
    const verdicts = await informed(tested);
    if (verdicts.some((own) => untriedRivals(place.prefix, own, verdicts).length > 0)) throw stopped;
    return ranking(ids.map((id) => ({ task: ledger.get(id), verification: verdicts[changing.indexOf(id)] })));
  }

  /** Its verdict may be another process's, so the user may have yet to agree here. */
  private async agreed(id: string | undefined, options: VerifyOptions): ReturnType<typeof select> {
    const selection = await select(this.parts, [id], true);
    await requireConsent(this.parts, selection, this.parts.settings(), options, this.scheduler.closed);
    return selection;
  }
}

function examinerOf(rivals: StoredVerification[]): Examiner {
  return {
    isDue: () => true,
    examine: async ({ parts, verification: own }, attempt) => {
      const checks = parts.settings().verify.commands;
      return { against: await tryRivalTests(parts.repository, { own, rivals, checks }, attempt) };
    },
  };
}
