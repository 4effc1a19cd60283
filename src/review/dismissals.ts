import type { ReviewGroup } from '../contract/group';
import type { Dismissal, ReviewFinding } from '../contract/review';
import type { CommitId } from '../git/core/ids';
import { toRepoPath } from '../git/core/paths';
import type { Engine } from '../tasks/engine';
import { sayTheSame } from './findings';

/** A finding's code is its quotation and this many lines on each side. */
const NEIGHBOURS = 3;
/** A later review words a complaint afresh, and may point at a line beside the first. */
const SHARED_WORDS = 0.25;
const LINES_APART = 1;

export type HeldDismissal = Dismissal & { line: number };

export async function textAt(
  { repository }: Engine,
  commit: CommitId,
  path: string,
): Promise<string | undefined> {
  try {
    return (await repository.tree(commit).read(toRepoPath(repository.prefix, path)))?.toString();
  } catch {
    // The path is a model's, and an old review's commit may have been pruned.
    return undefined;
  }
}

export const linesOf = (text = ''): string[] => text.split('\n').map((line) => line.trim());

export function dismissalOf(
  { id, path, line, quote, message }: ReviewFinding,
  source: string,
  text?: string,
): Dismissal {
  const first = Math.max(line - 1 - NEIGHBOURS, 0);
  const code = linesOf(text).slice(first, line - 1 + linesOf(quote.trim()).length + NEIGHBOURS);
  return { id, source, at: Date.now(), path, message, code, offset: line - first };
}

/** The dismissals whose code is in this commit as it was, wherever in its file. */
export async function dismissalsHeldIn(engine: Engine, commit: CommitId): Promise<HeldDismissal[]> {
  const held: HeldDismissal[] = [];
  for (const dismissal of engine.groups.dismissals()) {
    const { path, code, offset } = dismissal;
    const lines = linesOf(await textAt(engine, commit, path));
    const at = lines.findIndex((_, start) => code.every((text, index) => lines[start + index] === text));
    if (at >= 0 && code.length > 0) held.push({ ...dismissal, line: at + offset });
  }
  return held;
}

/** Those that cover a finding of a review or a task that began at `createdAt`. */
export function dismissalsOver(
  all: Dismissal[],
  { createdAt, dismissals: held = [] }: Pick<ReviewGroup, 'createdAt' | 'dismissals'>,
  finding: ReviewFinding,
): Dismissal[] {
  return all.filter(({ id, at, path, message }) => {
    const line = held.find((each) => each.id === id)?.line;
    if (id === finding.id) return at >= createdAt || line !== undefined;
    // A finding that was carried over undismissed stood beside this one, and one that reproduces is news.
    if (line === undefined || (finding.carried && !finding.dismissed) || finding.standing === 'reproduced')
      return false;
    const isNear = path === finding.path && Math.abs(line - finding.line) <= LINES_APART;
    return isNear && sayTheSame(message, finding.message, SHARED_WORDS);
  });
}
