import type { RepoPath } from '../git/core/ids';
import { narrow } from './narrow';
import { covers, overlap } from './overlap';
import { Scope } from './scope';

/**
 * Patterns for two scopes that meet only in names which do not exist, such as `test/*help*` and `test/*option*`.
 * One of them is narrowed to its existing files. Undefined if they share a file, or if one asks for the other's ground.
 */
export function separate(a: Scope, b: Scope, files: RepoPath[]): [string[], string[]] | undefined {
  if (files.some((file) => a.matches(file) && b.matches(file))) return undefined;
  const [ownA, ownB] = [eachPattern(a), eachPattern(b)];
  if (ownA.some((one) => ownB.some((other) => asksFor(one, other) || asksFor(other, one)))) return undefined;

  const second = narrowedWithoutLoss(b, a, files);
  if (second) return [a.patterns, second];
  const first = narrowedWithoutLoss(a, b, files);
  return first && [first, b.patterns];
}

function eachPattern({ patterns, prefix }: Scope): Scope[] {
  return patterns.map((pattern) => Scope.parse([pattern], prefix));
}

/** Whether `inner` lies within `outer`, or names outright a file of it. */
function asksFor(inner: Scope, outer: Scope): boolean {
  const named = inner.sequences.flatMap((steps) => {
    const names = steps.flatMap((step) => (step.kind === 'name' ? step.text : []));
    return names.length === steps.length ? (names.join('/') as RepoPath) : [];
  });
  return covers(outer, inner) || named.some((path) => outer.matches(path));
}

function narrowedWithoutLoss(wanted: Scope, other: Scope, files: RepoPath[]): string[] | undefined {
  const own = files.filter((file) => wanted.matches(file));
  // A pattern that matches nothing yet is meant for new files, and narrowing would leave nothing of it.
  const isForNewFiles = (pattern: Scope): boolean => !own.some((file) => pattern.matches(file));
  if (eachPattern(wanted).some((pattern) => overlap(pattern, other) && isForNewFiles(pattern)))
    return undefined;
  const narrowed = Scope.parse(narrow(wanted, [other], own), wanted.prefix);
  return own.every((file) => narrowed.matches(file)) ? narrowed.patterns : undefined;
}
