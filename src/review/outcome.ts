import type { ReviewGroup } from '../contract/group';
import type { Dismissal, LeftOut, ReviewFinding } from '../contract/review';
import type { CheckedFinding } from '../contract/task';
import { count } from '../contract/wording';
import type { CommitId } from '../git/core/ids';
import type { Engine } from '../tasks/engine';
import { endingOf, hasEnded } from '../tasks/state/record';
import type { TaskRecord } from '../tasks/state/record';
import { dismissalsOver } from './dismissals';
import { byWeight, isSupported, mergeFindings, withIds } from './findings';
import { challengesToCome, isChallengeable, ruledOn } from './rulings';

export interface ReviewOutcome {
  /** Of the review or the task. */
  id: string;
  title: string;
  finished: boolean;
  /** One line, which calls a review clean only if every part of it was reviewed. */
  summary: string;
  /** The files that the findings' lines refer to, when they were read, and whether they are someone else's. */
  reviewed?: { commit: CommitId; at: number; foreign: boolean };
  /** Those that stand. Each finding is in just one of the four lists. */
  findings: ReviewFinding[];
  dismissed: ReviewFinding[];
  refuted: ReviewFinding[];
  unsupported: ReviewFinding[];
  /** The ids of the findings that wait for a challenger's answer. */
  challenging: string[];
  /** Why a challenger gave none. */
  unanswered: string[];
  covered: string[];
  /** Those of `covered` that an earlier review read. */
  carried: string[];
  /** A reviewer is still at work on these. */
  pending: string[];
  notReviewed: LeftOut[];
  skipped: LeftOut[];
  /** The children's own words. */
  reports: { task: string; name: string; text: string }[];
}

type Progress = Pick<
  ReviewOutcome,
  'finished' | 'challenging' | 'unanswered' | 'covered' | 'carried' | 'pending' | 'notReviewed' | 'skipped'
>;
type Source = Pick<ReviewGroup, 'id' | 'title' | 'createdAt' | 'snapshot' | 'dismissals'>;

export function allFindings({ findings, dismissed, refuted, unsupported }: ReviewOutcome): ReviewFinding[] {
  return [...findings, ...dismissed, ...refuted, ...unsupported];
}

/** A task and its follow-ups: a resumed reviewer completes its part, and a later question loses no finding. */
function handlesOf(engine: Engine, id: string | undefined): TaskRecord[] {
  const task = id === undefined ? undefined : engine.tasks.find(id);
  return task ? [task, ...handlesOf(engine, task.successor)] : [];
}

const findingsIn = (task: TaskRecord): CheckedFinding[] => endingOf(task)?.report?.findings ?? [];

export function findingsBy(engine: Engine, id: string | undefined): CheckedFinding[] {
  return handlesOf(engine, id).flatMap(findingsIn);
}

function whyUnfinished(task: TaskRecord): string {
  const { status, error } = endingOf(task) ?? {};
  const fate = { partial: 'did not finish', failed: 'failed' }[String(status)] ?? `was ${status}`;
  return `${task.name} ${fate}${error ? `: ${error}` : '.'}`;
}

function summaryOf(outcome: Omit<ReviewOutcome, 'summary'>, began: boolean): string {
  const { findings, dismissed, refuted, unsupported, challenging, finished } = outcome;
  const { covered, carried, pending, notReviewed, skipped } = outcome;
  const reproduced = findings.filter(({ standing }) => standing === 'reproduced').length;
  const found = `${count(findings.length, 'finding')}${reproduced > 0 ? ` (${reproduced} reproduced)` : ''}`;
  const clean = finished && notReviewed.length === 0 && unsupported.length === 0 ? 'No findings' : '';
  const facts = [
    findings.length > 0 ? found : began ? clean : 'Nothing reviewed',
    challenging.length > 0 && `${challenging.length} being challenged`,
    refuted.length > 0 && `${refuted.length} refuted`,
    dismissed.length > 0 && `${dismissed.length} dismissed`,
    unsupported.length > 0 && count(unsupported.length, 'unsupported finding'),
    notReviewed.length > 0 && `${count(notReviewed.length, 'file')} not reviewed`,
    pending.length > 0 && `${count(pending.length, 'file')} being reviewed`,
    covered.length > carried.length && `${count(covered.length - carried.length, 'file')} reviewed`,
    carried.length > 0 && `${count(carried.length, 'file')} unchanged since an earlier review`,
    skipped.length > 0 && `${skipped.length} skipped`,
  ];
  return facts.filter(Boolean).join(', ');
}

function sortedInto(
  all: ReviewFinding[],
  isDismissed: (finding: ReviewFinding) => boolean,
): Pick<ReviewOutcome, 'findings' | 'dismissed' | 'refuted' | 'unsupported'> {
  const lists: ReturnType<typeof sortedInto> = { findings: [], dismissed: [], refuted: [], unsupported: [] };
  for (const known of all.toSorted(byWeight)) {
    const { dismissed, ...finding } = known;
    if (!isSupported(finding)) lists.unsupported.push(finding);
    else if (finding.standing === 'refuted') lists.refuted.push(finding);
    else if (isDismissed(known)) lists.dismissed.push({ ...finding, dismissed: true });
    else lists.findings.push(finding);
  }
  return lists;
}

function outcomeOf(
  source: Source,
  tasks: TaskRecord[],
  lists: ReturnType<typeof sortedInto>,
  progress: Progress,
): ReviewOutcome {
  const reports = tasks.flatMap((task) => {
    const text = endingOf(task)?.report?.summary;
    return text ? [{ task: task.id, name: task.name, text }] : [];
  });
  const [first] = tasks;
  const { commit, foreign } = first?.snapshot ?? source.snapshot ?? {};
  const read = first?.result?.commit ?? first?.base ?? (commit as CommitId | undefined);
  const reviewed = read && { commit: read, at: source.createdAt, foreign: foreign !== undefined };
  const outcome = { id: source.id, title: source.title, reviewed, ...lists, ...progress, reports };
  return { ...outcome, summary: summaryOf(outcome, tasks.length + progress.carried.length > 0) };
}

/** A file counts as covered only when every part that holds a piece of it was completed. */
function coverageOf(engine: Engine, group: ReviewGroup): Omit<Progress, 'challenging' | 'unanswered'> {
  const problems = new Map<string, string>();
  const running = new Set<string>();
  for (const part of group.parts) {
    const handles = handlesOf(engine, part.task);
    const last = handles.at(-1);
    if (handles.some((task) => task.progress.status === 'completed')) continue;
    for (const path of part.files) {
      if (last && !hasEnded(last)) running.add(path);
      else
        problems.set(path, last ? whyUnfinished(last) : (part.problem ?? 'Its reviewer is not on record.'));
    }
  }
  const carried = group.carried?.files ?? [];
  const files = [...new Set([...group.parts.flatMap((part) => part.files), ...carried])];
  return {
    finished: running.size === 0,
    covered: files.filter((path) => !problems.has(path) && !running.has(path)),
    carried,
    pending: [...running].filter((path) => !problems.has(path)),
    notReviewed: [...problems].map(([path, reason]) => ({ path, reason })),
    skipped: group.skipped,
  };
}

export function reviewOutcome(engine: Engine, group: ReviewGroup): ReviewOutcome {
  const tasks = group.parts.flatMap((part) => handlesOf(engine, part.task));
  let all = withIds(mergeFindings([...tasks.flatMap(findingsIn), ...(group.carried?.findings ?? [])]));
  const states = new Map<string, 'running' | { why: string }>();
  for (const { task, findings: ids, problem = 'Its challenger is not on record.' } of group.challenges ??
    []) {
    const claims = all.filter(({ id }) => ids.includes(id));
    const answers = findingsBy(engine, task);
    all = all.map((finding) => (claims.includes(finding) ? ruledOn(finding, claims, answers) : finding));
    const last = handlesOf(engine, task).at(-1);
    const silent =
      last?.progress.status === 'completed' && `${last.name} gave no answer that the code bears out.`;
    const state =
      last && !hasEnded(last) ? 'running' : { why: silent || (last ? whyUnfinished(last) : problem) };
    for (const id of ids) states.set(id, state);
  }

  const dismissals = engine.groups.dismissals();
  const lists = sortedInto(all, (finding) => dismissalsOver(dismissals, group, finding).length > 0);
  const open = lists.findings.filter(isChallengeable).map(({ id }) => id);
  const isToCome = challengesToCome.has(group.id) && !group.challenges;
  const challenging = open.filter((id) => isToCome || states.get(id) === 'running');
  const unanswered = open
    .map((id) => states.get(id))
    .flatMap((state) => (typeof state === 'object' ? state.why : []));
  const coverage = coverageOf(engine, group);
  return outcomeOf(group, tasks, lists, {
    ...coverage,
    finished: coverage.finished && challenging.length === 0,
    challenging,
    unanswered: [...new Set(unanswered)],
  });
}

/** The findings of a single task, such as an investigation, in the same shape. */
export function taskOutcome(task: TaskRecord, dismissals: Dismissal[] = []): ReviewOutcome {
  const source = { id: task.id, title: task.request.description, createdAt: task.createdAt };
  // A challenger's findings are answers, which its review shows.
  const all = withIds(mergeFindings(task.request.challenges ? [] : findingsIn(task)));
  const lists = sortedInto(all, (finding) => dismissalsOver(dismissals, source, finding).length > 0);
  const none = {
    challenging: [],
    unanswered: [],
    covered: [],
    carried: [],
    pending: [],
    notReviewed: [],
    skipped: [],
  };
  const outcome = outcomeOf(source, [task], lists, { ...none, finished: hasEnded(task) });
  if (task.progress.status === 'completed' || !hasEnded(task)) return outcome;
  return { ...outcome, summary: whyUnfinished(task) };
}

/** Takes the id of a review, or the id or name of a task. A reviewer's findings stand as they do in its review. */
export async function outcomeNamed(engine: Engine, id: string): Promise<ReviewOutcome> {
  if (id.startsWith('review-') && !engine.groups.find(id)) await engine.tasks.loadHistory();
  const named = engine.groups.find(id);
  if (named?.kind === 'review') return reviewOutcome(engine, named);
  const task = await engine.tasks.resolve(id);
  const own = taskOutcome(task, engine.groups.dismissals());
  const group = engine.groups.find(task.group ?? '');
  if (group?.kind !== 'review') return own;
  const inReview = new Map(allFindings(reviewOutcome(engine, group)).map((finding) => [finding.id, finding]));
  const all = allFindings(own).map((finding) => inReview.get(finding.id) ?? finding);
  return { ...own, ...sortedInto(all, ({ dismissed = false }) => dismissed) };
}
