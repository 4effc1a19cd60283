import { createHash } from 'node:crypto';
import type { ReviewGroup } from '../contract/group';
import type { ReviewFinding } from '../contract/review';
import type { CommitId } from '../git/core/ids';
import type { Engine } from '../tasks/engine';
import { checkFindings } from '../verify/evidence';
import { textAt } from './dismissals';
import { isSupported } from './findings';
import { fixesSince } from './follow';
import type { Excerpt } from './material/material';
import { allFindings, findingsBy, reviewOutcome } from './outcome';

/** As many as a window keeps at hand. */
const REVIEWS_RECALLED = 20;

export type Prints = NonNullable<ReviewGroup['prints']>;
export type Carried = NonNullable<ReviewGroup['carried']>;

/** `asked` is whatever else would make a reviewer say something different, such as its model. */
export function printsOf(excerpts: Excerpt[], asked: unknown): Prints {
  return excerpts.map((excerpt) => [
    excerpt.path,
    createHash('sha256')
      .update(JSON.stringify([excerpt, asked]))
      .digest('hex')
      .slice(0, 16),
  ]);
}

/** A finding in a file that was not under review, such as a caller, is due to one of those that its reviewer had. */
function causesOf(engine: Engine, group: ReviewGroup, { path, message }: ReviewFinding): string[] {
  if (group.prints?.some(([each]) => each === path)) return [path];
  const part = group.parts.find(({ task }) =>
    findingsBy(engine, task).some((each) => each.path === path && each.message === message),
  );
  return part?.files ?? group.carried?.files ?? [];
}

async function carriedFrom(
  engine: Engine,
  group: ReviewGroup,
  same: string[],
  commit: CommitId,
): Promise<Carried> {
  const outcome = reviewOutcome(engine, group);
  const files = new Set(same.filter((path) => outcome.covered.includes(path)));
  const earlier = allFindings(outcome);
  const now = await checkFindings(earlier, (path) => textAt(engine, commit, path));
  const fixes = fixesSince(engine, group.createdAt);
  const candidates = earlier.map((finding, index) => {
    const { line, evidence } = now[index] ?? finding;
    const isGone = isSupported(finding) && finding.quote.trim() !== '' && evidence === 'unsupported';
    // Its fix may lie in another file.
    const isOutdated = isGone || fixes.get(finding.id)?.disposition === 'merged';
    return {
      finding: { ...finding, line, carried: true },
      causes: causesOf(engine, group, finding),
      isOutdated,
    };
  });
  const holds = ({ causes, isOutdated }: (typeof candidates)[number]): boolean =>
    !isOutdated && causes.every((path) => files.has(path));
  // A file is read again unless all that it gave rise to can come along.
  for (let size = -1; size !== files.size;) {
    size = files.size;
    for (const each of candidates) if (!holds(each)) for (const path of each.causes) files.delete(path);
  }
  return { files: [...files], findings: candidates.filter(holds).map(({ finding }) => finding) };
}

/** The files that an earlier review read just as they are now, and what the latest such review found in them. */
export async function carryOver(engine: Engine, prints: Prints, commit: CommitId): Promise<Carried> {
  const reviews = engine.groups.list().filter((group) => group.kind === 'review');
  const open = new Map(prints);
  const carried: Carried = { files: [], findings: [] };
  for (const group of reviews.sort((a, b) => b.createdAt - a.createdAt).slice(0, REVIEWS_RECALLED)) {
    const same = group.prints?.flatMap(([path, print]) => (open.get(path) === print ? path : [])) ?? [];
    if (same.length === 0) continue;
    const { files, findings } = await carriedFrom(engine, group, same, commit);
    carried.files.push(...files);
    carried.findings.push(...findings);
    for (const path of same) open.delete(path);
  }
  return carried;
}
