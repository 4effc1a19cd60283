import type { ReviewGroup } from '../contract/group';
import type { LeftOut, ReviewFinding } from '../contract/review';
import { count } from '../contract/wording';
import type { CommitId } from '../git/core/ids';
import type { Engine } from '../tasks/engine';
import { endingOf, hasEnded } from '../tasks/state/record';
import type { TaskRecord } from '../tasks/state/record';
import { isSupported, mergeFindings, withIds } from './findings';

export interface ReviewOutcome {
  /** Of the review or the task. */
  id: string;
  title: string;
  finished: boolean;
  /** One line, which calls a review clean only if every part of it was reviewed. */
  summary: string;
  /** The files that the findings' lines refer to, when they were read, and whether they are someone else's. */
  reviewed?: { commit: CommitId; at: number; foreign: boolean };
  findings: ReviewFinding[];
  unsupported: ReviewFinding[];
  covered: string[];
  /** A reviewer is still at work on these. */
  pending: string[];
  notReviewed: LeftOut[];
  skipped: LeftOut[];
  /** The children's own words. */
  reports: { task: string; name: string; text: string }[];
}

type Coverage = Pick<ReviewOutcome, 'covered' | 'pending' | 'notReviewed' | 'skipped'>;

/** A task and its follow-ups: a resumed reviewer completes its part, and a later question loses no finding. */
function handlesOf(engine: Engine, id: string | undefined): TaskRecord[] {
  const task = id === undefined ? undefined : engine.tasks.find(id);
  return task ? [task, ...handlesOf(engine, task.successor)] : [];
}

function whyNotReviewed(task: TaskRecord): string {
  const { status, error } = endingOf(task) ?? {};
  const fate = { partial: 'did not finish', failed: 'failed' }[String(status)] ?? `was ${status}`;
  return `${task.name} ${fate}${error ? `: ${error}` : '.'}`;
}

function outcomeOf(
  { id, title }: Pick<ReviewOutcome, 'id' | 'title'>,
  tasks: TaskRecord[],
  coverage: Coverage,
  finished: boolean,
): ReviewOutcome {
  const all = withIds(mergeFindings(tasks.flatMap((task) => endingOf(task)?.report?.findings ?? [])));
  const findings = all.filter(isSupported);
  const unsupported = all.filter((finding) => !isSupported(finding));
  const { covered, pending, notReviewed, skipped } = coverage;
  const clean = finished && notReviewed.length === 0 && unsupported.length === 0 ? 'No findings' : '';
  const facts = [
    findings.length > 0 ? count(findings.length, 'finding') : tasks.length > 0 ? clean : 'Nothing reviewed',
    unsupported.length > 0 && count(unsupported.length, 'unsupported finding'),
    notReviewed.length > 0 && `${count(notReviewed.length, 'file')} not reviewed`,
    pending.length > 0 && `${count(pending.length, 'file')} being reviewed`,
    covered.length > 0 && `${count(covered.length, 'file')} reviewed`,
    skipped.length > 0 && `${skipped.length} skipped`,
  ];
  const reports = tasks.flatMap((task) => {
    const text = endingOf(task)?.report?.summary;
    return text ? [{ task: task.id, name: task.name, text }] : [];
  });
  const [first] = tasks;
  return {
    id,
    title,
    finished,
    reviewed: first && {
      commit: first.result?.commit ?? first.base ?? first.snapshot.commit,
      at: first.createdAt,
      foreign: first.snapshot.foreign !== undefined,
    },
    summary: facts.filter(Boolean).join(', '),
    findings,
    unsupported,
    ...coverage,
    reports,
  };
}

/** A file counts as covered only when every part that holds a piece of it was completed. */
export function reviewOutcome(engine: Engine, group: ReviewGroup): ReviewOutcome {
  const problems = new Map<string, string>();
  const running = new Set<string>();
  const tasks = group.parts.flatMap((part) => {
    const handles = handlesOf(engine, part.task);
    const last = handles.at(-1);
    if (handles.some((task) => task.progress.status === 'completed')) return handles;
    for (const path of part.files) {
      if (last && !hasEnded(last)) running.add(path);
      else
        problems.set(path, last ? whyNotReviewed(last) : (part.problem ?? 'Its reviewer is not on record.'));
    }
    return handles;
  });
  const files = [...new Set(group.parts.flatMap((part) => part.files))];
  const coverage = {
    covered: files.filter((path) => !problems.has(path) && !running.has(path)),
    pending: [...running].filter((path) => !problems.has(path)),
    notReviewed: [...problems].map(([path, reason]) => ({ path, reason })),
    skipped: group.skipped,
  };
  return outcomeOf(group, tasks, coverage, running.size === 0);
}

/** The findings of a single task, such as an investigation, in the same shape. */
export function taskOutcome(task: TaskRecord): ReviewOutcome {
  const coverage = { covered: [], pending: [], notReviewed: [], skipped: [] };
  const outcome = outcomeOf(
    { id: task.id, title: task.request.description },
    [task],
    coverage,
    hasEnded(task),
  );
  if (task.progress.status === 'completed' || !hasEnded(task)) return outcome;
  return { ...outcome, summary: whyNotReviewed(task) };
}

/** Takes the id of a review, or the id or name of a task. */
export async function outcomeNamed(engine: Engine, id: string): Promise<ReviewOutcome> {
  const group = engine.groups.find(id);
  return group?.kind === 'review'
    ? reviewOutcome(engine, group)
    : taskOutcome(await engine.tasks.resolve(id));
}
