import { DeputyError } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import type { RepoPath } from '../git/core/ids';
import { acceptsAll, type State } from './automaton';
import type { Scope } from './scope';
import { foldName, SegmentGlob } from './segment';

const ANY_NAME = new SegmentGlob('*');

/**
 * A path that both scopes match, whether or not it exists, found by running their automata side by
 * side. A pair too intricate to decide quickly is refused with `limit-exceeded`, never guessed at.
 */
export function overlap(a: Scope, b: Scope): RepoPath | undefined {
  let steps = 0;
  const spend = (count: number): void => {
    steps += count;
    if (steps > LIMITS.scopeComparisonSteps) {
      throw new DeputyError(
        'limit-exceeded',
        `The scopes cannot be compared within ${LIMITS.scopeComparisonSteps.toLocaleString('en')} steps. Use fewer wildcards, or begin each pattern with its folder.`,
      );
    }
  };

  const queue: [State, State, string][] = [];
  const seen = new Map<State, Set<State>>();
  const visit = (left: State, right: State, path: string): void => {
    spend(4);
    const partners = seen.get(left) ?? new Set();
    if (partners.has(right)) return;
    seen.set(left, partners.add(right));
    queue.push([left, right, path]);
    if (left.globstar) visit(left.globstar, right, path);
    if (right.globstar) visit(left, right.globstar, path);
  };

  visit(a.automaton, b.automaton, '');
  for (const [left, right, path] of queue) {
    if (left.accepts && right.accepts) return path.slice(1) as RepoPath;
    for (const [name, nextLeft, nextRight] of sharedMoves(left, right, spend)) {
      visit(nextLeft, nextRight, `${path}/${name}`);
    }
  }
  return undefined;
}

/** True only if `outer` matches every path that `inner` does. It may miss a cover made of several patterns. */
export function covers(outer: Scope, inner: Scope): boolean {
  return inner.sequences.every((steps) => acceptsAll(outer.automaton, steps, foldName));
}

type Move = [name: string, left: State, right: State];

function* sharedMoves(left: State, right: State, spend: (steps: number) => void): Generator<Move> {
  const leftGlobs = globsOf(left);
  const rightGlobs = globsOf(right);
  spend(
    left.names.size * (1 + rightGlobs.length) + leftGlobs.length * (right.names.size + rightGlobs.length),
  );
  for (const [name, { spelling, next }] of left.names) {
    const same = right.names.get(name);
    if (same) yield [spelling, next, same.next];
    const characters = [...name];
    for (const edge of rightGlobs) if (edge.glob.matches(characters)) yield [spelling, next, edge.next];
  }
  if (leftGlobs.length === 0) return;
  for (const [name, { spelling, next }] of right.names) {
    const characters = [...name];
    for (const edge of leftGlobs) if (edge.glob.matches(characters)) yield [spelling, edge.next, next];
  }
  for (const mine of leftGlobs) {
    for (const theirs of rightGlobs) {
      const name = mine.glob.sharedName(theirs.glob, spend);
      if (name !== undefined) yield [name, mine.next, theirs.next];
    }
  }
}

function globsOf(state: State): { glob: SegmentGlob; next: State }[] {
  return [...state.globs.values(), ...(state.loops ? [{ glob: ANY_NAME, next: state }] : [])];
}
