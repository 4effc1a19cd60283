import { DeputyError } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import type { RepoPath } from '../git/core/ids';
import { covers, overlap } from './overlap';
import { hasWildcard } from './pattern';
import { Scope } from './scope';

/** Keeps the search short in a large repository, at the price of a smaller offer. */
const MOST_TRIALS = 1_000;

/**
 * Patterns within `wanted` that overlap no holder: those of its own that are free, then the widest
 * free folders and single files among the existing `files` that it matches.
 */
export function narrow(wanted: Scope, held: Scope[], files: RepoPath[]): string[] {
  const verdicts = new Map<string, boolean>();
  const offer = (pattern: string, isWithin: (scope: Scope) => boolean): boolean => {
    const verdict = verdicts.get(pattern) ?? isFree(pattern, wanted.prefix, held, isWithin);
    verdicts.set(pattern, verdict);
    return verdict;
  };

  const colliding = wanted.patterns.filter((pattern) => !offer(pattern, () => true));
  const contested = Scope.parse(colliding, wanted.prefix);
  const endings = colliding.map((pattern) => pattern.slice(pattern.lastIndexOf('/') + 1));
  const tails = ['**', ...endings.filter(hasWildcard).flatMap((name) => [`**/${name}`, name])];

  for (const file of colliding.length > 0 ? files : []) {
    if (verdicts.size > MOST_TRIALS) break;
    if (!contested.matches(file) || held.some((holder) => holder.matches(file))) continue;
    const path = file.slice(wanted.prefix.length);
    // No pattern can name exactly a file that has a pattern's own characters in its name.
    if (/[*?{\\]|^\s|\s$/.test(path)) continue;
    const inFreeFolder = foldersOf(path).some((folder) =>
      tails
        .filter((tail) => tail.startsWith('**') || folder === foldersOf(path).at(-1))
        .some((tail) => offer(`${folder}/${tail}`, (scope) => covers(wanted, scope))),
    );
    if (!inFreeFolder) offer(path, () => true);
  }
  const free = [...verdicts].filter(([, verdict]) => verdict).map(([pattern]) => pattern);
  return free.slice(0, LIMITS.scopePatterns);
}

function isFree(
  pattern: string,
  prefix: string,
  held: Scope[],
  isWithin: (scope: Scope) => boolean,
): boolean {
  try {
    const scope = Scope.parse([pattern], prefix);
    return isWithin(scope) && held.every((holder) => overlap(scope, holder) === undefined);
  } catch (error) {
    if (error instanceof DeputyError) return false;
    throw error;
  }
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
}
