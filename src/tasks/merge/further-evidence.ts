import { Emitter } from '../../contract/events';
import type { CommandStep } from '../../contract/settings';
import { examineTests, type Attempt } from '../../verify/test-changes';
import type { Verification } from '../../verify/verdict';
import { checksFor } from '../../workspace/provision/inputs';
import type { Uses } from '../parts/parts';
import type { StoredVerification } from '../state/events';
import { setKey, verdictFor } from '../state/state';
import type { Selection } from './selection';
import type { SpareRuns } from './spare-runs';

type Needs = Uses<'chores' | 'ledger' | 'repository' | 'settings' | 'shell'>;

/** A verdict that is current, and what it is about. */
export interface Subject {
  parts: Needs;
  selection: Selection;
  verification: StoredVerification;
}

/** Adds to a verdict something that informs, and that its `result` does not depend on. */
export interface Examiner {
  isDue(subject: Subject): boolean;
  examine(subject: Subject, attempt: Attempt): Promise<Partial<Verification>>;
}

export function checksOf({ parts, verification }: Subject): CommandStep[] {
  return checksFor(parts.settings().verify.commands, verification.files, parts.repository.prefix);
}

export function lacksTests({ result, tests, testsUntried }: Verification): boolean {
  return result === 'passed' && !tests && !testsUntried;
}

const testsExaminer: Examiner = {
  isDue: ({ verification }) => lacksTests(verification),
  async examine(subject, attempt) {
    const { userTree, tree = userTree } = subject.verification;
    return examineTests(subject.parts.repository, { userTree, tree, checks: checksOf(subject) }, attempt);
  },
};

const EXAMINERS = [testsExaminer];

function isSame(a: StoredVerification, b: StoredVerification): boolean {
  return a.at === b.at && a.tree === b.tree && setKey(a.tasks) === setKey(b.tasks);
}

interface Examination {
  verification: StoredVerification;
  stop: AbortController;
  done: Promise<void>;
}

/** Gathers what informs a verdict once it has been given, so that neither it nor a merge has to wait. */
export class FurtherEvidence {
  private readonly changed = new Emitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly examinations = new Set<Examination>();

  constructor(
    private readonly parts: Needs,
    private readonly spare: SpareRuns,
    private readonly closed: AbortSignal,
  ) {}

  /** The sets of tasks that are being examined. */
  pending(): string[][] {
    return [...this.examinations].map(({ verification }) => verification.tasks);
  }

  /** False while it is being gathered. */
  isDue(selection: Selection, verification: StoredVerification): boolean {
    const subject = { parts: this.parts, selection, verification };
    return !this.underWay(verification) && EXAMINERS.some((examiner) => examiner.isDue(subject));
  }

  /** The verdict with all that is being gathered for it, or with what there was when that was stopped. */
  async informed(verification: StoredVerification): Promise<StoredVerification> {
    await this.underWay(verification)?.done;
    const stored = verdictFor(this.parts.ledger.state, verification.tasks, verification.commandsKey);
    return stored && isSame(stored, verification) ? { ...stored, notes: verification.notes } : verification;
  }

  /** The user must have agreed to the checks and the set-up. */
  gather(selection: Selection, verification: StoredVerification, examiners = EXAMINERS): void {
    for (const each of this.examinations)
      if (setKey(each.verification.tasks) === setKey(verification.tasks)) each.stop.abort();

    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, this.closed]);
    const subject = { parts: this.parts, selection, verification };
    const work = this.examine(subject, examiners, signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    this.parts.chores.add(work);
    const done = Promise.allSettled([work]).then(() => {
      this.examinations.delete(examination);
      this.changed.fire();
    });
    const examination: Examination = { verification, stop, done };
    this.examinations.add(examination);
    this.changed.fire();
  }

  stop(ids?: string[]): void {
    for (const { verification, stop } of this.examinations)
      if (!ids || verification.tasks.some((id) => ids.includes(id))) stop.abort();
  }

  private underWay(verification: StoredVerification): Examination | undefined {
    return [...this.examinations].find(
      (each) => isSame(each.verification, verification) && !each.stop.signal.aborted,
    );
  }

  private async examine(subject: Subject, examiners: Examiner[], signal: AbortSignal): Promise<void> {
    const attempt: Attempt = (await runsAlike(this.parts, subject.verification))
      ? this.spare.attempts(subject.selection.snapshot.head, signal)
      : async () => undefined;
    for (const examiner of examiners) {
      if (!examiner.isDue(subject)) continue;
      const found = await examiner.examine(subject, attempt);
      subject.verification = { ...subject.verification, ...found };
      addToVerdict(this.parts, subject.verification, found);
    }
  }
}

/** Leave to run once outside the sandbox does not cover further runs, and a failure inside it would say nothing. */
export async function runsAlike(
  { shell }: Uses<'shell'>,
  { runs, sandboxed }: Verification,
): Promise<boolean> {
  return runs === 0 || sandboxed || !(await shell.confines());
}

/** Restates a verdict with more fields, unless a newer one has taken its place. */
export function addToVerdict(
  { ledger }: Uses<'ledger'>,
  verdict: StoredVerification,
  fields: Partial<Verification>,
): void {
  ledger.append((state) => {
    const stored = verdictFor(state, verdict.tasks, verdict.commandsKey);
    if (stored?.commandsKey === verdict.commandsKey && stored.at > verdict.at) return [];
    const same = stored && isSame(stored, verdict);
    return [{ type: 'verified', verification: { ...(same ? stored : verdict), ...fields } }];
  });
}
