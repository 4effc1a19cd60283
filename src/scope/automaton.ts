import { foldName, SegmentGlob } from './segment';

/** One segment of a pattern. `globstar` stands for any number of names, none included. */
export type Step = { kind: 'name' | 'glob'; text: string } | { kind: 'globstar' };

/** A state of the machine that reads a path one name at a time. Patterns that begin alike share states. */
export class State {
  readonly names = new Map<string, { spelling: string; next: State }>();
  readonly globs = new Map<string, { glob: SegmentGlob; next: State }>();
  /** Reached without reading a name. */
  globstar?: State;
  accepts = false;

  /** `loops`: any name leads back here. */
  constructor(readonly loops = false) {}

  follow(step: Step): State {
    if (step.kind === 'globstar') return this.loops ? this : (this.globstar ??= new State(true));
    const key = foldName(step.text);
    const known = (step.kind === 'name' ? this.names : this.globs).get(key);
    if (known) return known.next;
    const next = new State();
    if (step.kind === 'name') this.names.set(key, { spelling: step.text, next });
    else this.globs.set(key, { glob: new SegmentGlob(step.text), next });
    return next;
  }
}

export function buildAutomaton(sequences: Step[][]): State {
  const start = new State();
  for (const steps of sequences) steps.reduce((state, step) => state.follow(step), start).accepts = true;
  return start;
}

/** Whether the machine accepts every path that `steps` stands for. Exact when all the steps are names. */
export function acceptsAll(start: State, steps: Step[]): boolean {
  let states = new Set<State>();
  enter(states, start);
  for (const step of steps) {
    states = advance(states, step);
    if (states.size === 0) return false;
  }
  return [...states].some((state) => state.accepts);
}

function advance(states: Set<State>, step: Step): Set<State> {
  const reached = new Set<State>();
  for (const state of states) if (state.loops) reached.add(state);
  if (step.kind === 'globstar') return reached;

  const name = foldName(step.text);
  const inner = step.kind === 'glob' ? new SegmentGlob(step.text) : undefined;
  const characters = /[\u{10000}-\u{10ffff}]/u.test(name) ? [...name] : name;
  for (const state of states) {
    const named = inner ? undefined : state.names.get(name);
    if (named) enter(reached, named.next);
    for (const { glob, next } of state.globs.values()) {
      if (inner ? glob.covers(inner) : glob.matches(characters)) enter(reached, next);
    }
  }
  return reached;
}

function enter(states: Set<State>, state: State): void {
  states.add(state);
  if (state.globstar) states.add(state.globstar);
}
