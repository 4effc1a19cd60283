import type { ReviewFinding } from '../contract/review';
import type { Engine } from '../tasks/engine';
import { isSettled } from '../tasks/state/record';
import type { TaskRecord } from '../tasks/state/record';
import { checkFindings } from '../verify/evidence';
import { linesOf, textAt } from './dismissals';
import type { ReviewOutcome } from './outcome';

/** How many lines on each side tell one copy of a repeated line from another. */
const NEIGHBOURS = 8;

/**
 * A finding as it stands in the user's present files. `line` is the present one, unless it is `gone`: the quoted code has
 * left, or what was missing has come.
 */
export type FollowedFinding = ReviewFinding & {
  gone: boolean;
  /** The task that is fixing it, or whose fix was merged. */
  fix?: TaskRecord;
};

type ReadText = (path: string) => Promise<string | undefined>;

/** The copy of a line whose surroundings have changed least. */
function lineNow(before: string[], now: string[], line: number): number {
  const at = line - 1;
  const offsets = Array.from({ length: 2 * NEIGHBOURS + 1 }, (_, index) => index - NEIGHBOURS);
  const copies = now.flatMap((text, index) => {
    if (text !== before[at]) return [];
    return { index, shared: offsets.filter((offset) => now[index + offset] === before[at + offset]).length };
  });
  const [best] = copies.sort(
    (a, b) => b.shared - a.shared || Math.abs(a.index - at) - Math.abs(b.index - at),
  );
  return best ? best.index + 1 : line;
}

/** A fix that was merged before the findings were made evidently did not fix them. */
export function fixesSince(engine: Engine, since: number): Map<string, TaskRecord> {
  const counts = (task: TaskRecord): boolean =>
    task.disposition === 'merged' ? (task.disposedAt ?? 0) >= since : !isSettled(task);
  const fixes = engine.tasks.list().filter((task) => task.request.fixes && counts(task));
  return new Map(fixes.flatMap((task) => (task.request.fixes ?? []).map((id) => [id, task])));
}

/** Looks the supported findings up again, since the user has gone on working. `read` gives a file's present text. */
export async function followFindings(
  engine: Engine,
  { findings, reviewed }: ReviewOutcome,
  read: ReadText,
): Promise<FollowedFinding[]> {
  if (!reviewed || findings.length === 0) return [];
  const textOf = async (
    path: string,
  ): Promise<[string, { before: string[]; now: string[]; text?: string }]> => {
    const before = await textAt(engine, reviewed.commit, path);
    const text = await read(path);
    return [path, { before: linesOf(before), now: linesOf(text), text }];
  };
  const files = new Map(await Promise.all([...new Set(findings.map(({ path }) => path))].map(textOf)));
  const shifted = findings.map((finding) => {
    const { before = [], now = [] } = files.get(finding.path) ?? {};
    return { ...finding, line: lineNow(before, now, finding.line) };
  });
  const found = await checkFindings(shifted, async (path) => files.get(path)?.text);
  const fixes = fixesSince(engine, reviewed.at);
  return findings.map((finding, index) => {
    const { line, evidence } = found[index] ?? finding;
    const { path, quote, absent = '' } = finding;
    const text = files.get(path)?.text;
    const hasAppeared =
      absent !== '' && text !== undefined && (absent === path || text.includes(absent.trim()));
    const gone = hasAppeared || (quote.trim() !== '' && evidence === 'unsupported');
    return { ...finding, line, gone, fix: fixes.get(finding.id) };
  });
}
