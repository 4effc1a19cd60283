import { SegmentGlob, type Fold } from './segment';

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

  follow(step: Step, fold: Fold): State {
    if (step.kind === 'globstar') return this.loops ? this : (this.globstar ??= new State(true));
    const key = fold(step.text);
    const known = (step.kind === 'name' ? this.names : this.globs).get(key);
    if (known) return known.next;
    const next = new State();
    if (step.kind === 'name') this.names.set(key, { spelling: step.text, next });
    else this.globs.set(key, { glob: new SegmentGlob(step.text, fold), next });
    return next;
  }
}

export function buildAutomaton(sequences: Step[][], fold: Fold): State {
  const start = new State();
  const walk = (from: State, steps: Step[]): State =>
    steps.reduce((state, step) => state.follow(step, fold), from);
  const folders: State[] = [];
  for (const steps of sequences) {
    const folder = wholeFolder(steps);
    if (folder) folders.push(walk(start, folder));
    else walk(start, steps).accepts = true;
  }
  // Any name may be a folder's. With one state for all their contents, comparing long lists of names stays cheap.
  const contents = new State(true);
  walk(contents, [{ kind: 'glob', text: '*' }]).accepts = true;
  for (const folder of folders) folder.globstar = contents;
  return start;
}

/** The steps to a folder, if the sequence stands for everything in it. */
function wholeFolder(steps: Step[]): Step[] | undefined {
  const last = steps.at(-1);
  if (last?.kind !== 'glob' || last.text !== '*' || steps.at(-2)?.kind !== 'globstar') return undefined;
  const folder = steps.slice(0, -1);
  while (folder.at(-1)?.kind === 'globstar') folder.pop();
  return folder;
}

/** Whether the machine accepts every path that `steps` stands for. Exact when all the steps are names. */
export function acceptsAll(start: State, steps: Step[], fold: Fold): boolean {
  let states = new Set<State>();
  enter(states, start);
  for (const step of steps) {
    states = advance(states, step, fold);
    if (states.size === 0) return false;
  }
  return [...states].some((state) => state.accepts);
}

function advance(states: Set<State>, step: Step, fold: Fold): Set<State> {
  const reached = new Set<State>();
  for (const state of states) if (state.loops) reached.add(state);
  if (step.kind === 'globstar') return reached;

  const name = fold(step.text);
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
