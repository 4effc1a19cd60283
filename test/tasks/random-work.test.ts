import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, onTestFailed, test } from 'vitest';
import { checks, openWindow, run, write } from '../support/engine';
import type { TestWindow } from '../support/engine';
import { scratchFolder } from '../support/repository';

/** `npm run test:random` gives each core its share of the seeds. */
const SEEDS = (process.env.RANDOM_SEEDS ?? '1,2,3,4,25,50').split(',').map(Number);
/** In Deputy's moves. The user's own come between them, and cost next to nothing. */
const lengthOf = (seed: number) => (seed % 25 === 0 ? 20 : 4);

const FILES = ['a', 'b', 'c'];
/** Lines far enough apart to merge. The user writes the first or the last, and children the first or the middle. */
const render = ([top, middle, end]: string[]) => `${top}\n.\n.\n.\n${middle}\n.\n.\n.\n${end}\n`;
const parse = (text: string) => text.split('\n').filter((line) => line && line !== '.');

const dice = fc.record({
  move: fc.nat(9_999),
  pick: fc.nat(99),
  contested: fc.constantFrom(false, false, false, true),
  /** The checks fail on `broken`, and rewrite `messy` as `tidy`. */
  word: fc.constantFrom('child', 'child', 'child', 'child', 'broken', 'messy'),
});

interface Change {
  id: string;
  file: string;
  line: number;
  before: string;
  after: string;
  /** The same for the attempts at one task. */
  contest?: number;
}

/** A window, and what must be true of it. */
interface History {
  w: TestWindow;
  /** The check itself records here each tree that passed, so nothing rests on Deputy's own verdicts. */
  passed: string;
  lines: Record<string, string[]>;
  changes: Change[];
  merged: Change[];
  /** What only the user may change. */
  own: string[];
}

interface Turn {
  step: number;
  file: string;
  /** One of those that the move's `on` gave. */
  change: Change;
  contested: boolean;
  word: string;
}

interface Move {
  weight: number;
  /** It does not count towards a history's length. */
  free?: true;
  /** The changes that it can be played on. While there are none, it is not drawn. */
  on?: (history: History) => Change[];
  /** False if it was refused. */
  play: (history: History, turn: Turn) => boolean | Promise<boolean>;
}

const being = (disposition: string) => (h: History) =>
  h.changes.filter((change) => h.w.now(change).disposition === disposition);
const open = being('open');

const succeeds = (work: Promise<unknown>) =>
  work.then(
    () => true,
    (error) => (expect(error.name, error.stack).toBe('DeputyError'), false),
  );

const linesOf = ({ repository }: TestWindow) =>
  Object.fromEntries(FILES.map((file) => [file, parse(repository.read(file))]));

const ownOf = ({ repository }: TestWindow) =>
  ['.git/index', '.git/logs/refs/stash', 'secret', 'draft'].map((file) =>
    repository.has(file) ? readFileSync(repository.path(file), 'latin1') : '',
  );

/** Whatever the user's own git does is right. */
function byUser(h: History, ...commands: string[][]) {
  try {
    for (const command of commands) h.w.repository.git(...command);
    return true;
  } catch {
    return false;
  } finally {
    Object.assign(h, { lines: linesOf(h.w), own: ownOf(h.w) });
  }
}

async function delegate(h: History, { step, file, contested, word }: Turn, ...commands: string[]) {
  const [line, after] = [contested ? 0 : 1, `${word}${step}`];
  const held = open(h).some((each) => each.file === file);
  const edit = write(file, render(h.lines[file]!.with(line, after)));
  const editing = h.w.finish({ scope: [file] }, edit, ...commands.map((command) => run(command)));
  expect(await succeeds(editing)).toBe(!held);
  if (!held) h.changes.push({ id: (await editing).id, file, line, before: h.lines[file]![line]!, after });
  return !held;
}

async function compete(h: History, { step, file, word }: Turn) {
  const held = open(h).some((each) => each.file === file);
  const words = [`${word}${step}x`, `${word}${step}y`];
  const prompt = h.w.job(() => write(file, render(h.lines[file]!.with(1, words.pop()!))));
  const starting = h.w.engine.rivals.compete({ description: 'Rivals', prompt, scope: [file] }, [{}, {}]);
  expect(await succeeds(starting)).toBe(!held);
  if (held) return false;
  for (const { id, result } of await h.w.engine.tasks.wait((await starting).map((task) => task.id))) {
    const [, after] = parse(h.w.repository.git('show', `${result!.commit}:${file}`));
    h.changes.push({ id, file, line: 1, before: h.lines[file]![1]!, after: after!, contest: step });
  }
  return true;
}

const rivalsOf = (change: Change, among: Change[]) =>
  among.filter((each) => each !== change && each.contest !== undefined && each.contest === change.contest);

async function lands(h: History, change: Change, merging: Promise<unknown>) {
  if (!(await succeeds(merging))) return false;
  expect(h.lines[change.file]![change.line]).toBe(change.before);
  h.lines[change.file]![change.line] = change.after;
  expect(rivalsOf(change, [...h.merged, ...open(h)])).toEqual([]);
  h.merged.push(change);
  const trees = readdirSync(h.passed).map((name) => readFileSync(join(h.passed, name), 'utf8'));
  expect(trees).toContain(FILES.map((file) => h.w.repository.read(file)).join(''));
  return true;
}

const MOVES: Record<string, Move> = {
  type: {
    weight: 4,
    free: true,
    play(h, { step, file, contested }) {
      h.lines[file]![contested ? 0 : 2] = `user${step}`;
      h.w.repository.write({ [file]: render(h.lines[file]!) });
      return true;
    },
  },
  stage: { weight: 1, free: true, play: (h, { file }) => byUser(h, ['add', file]) },
  'stash or pop': {
    weight: 2,
    free: true,
    play: (h) =>
      h.w.repository.has('.git/refs/stash') ? byUser(h, ['reset'], ['stash', 'pop']) : byUser(h, ['stash']),
  },
  delegate: { weight: 2, play: (h, turn) => delegate(h, turn) },
  'delegate to a child that stashes': {
    weight: 1,
    play: (h, turn) => delegate(h, turn, 'git stash && git stash apply'),
  },
  'delegate to a child that moves its file out of scope': {
    weight: 1,
    play: (h, turn) => delegate(h, turn, `mv ${turn.file} elsewhere`),
  },
  compete: { weight: 1, play: compete },
  'empty a worktree': {
    weight: 3,
    free: true,
    on: (h) => open(h).filter((change) => h.w.now(change).worktree),
    play(h, { change }) {
      for (const name of [...FILES, 'draft']) rmSync(join(h.w.now(change).worktree!, name), { force: true });
      return true;
    },
  },
  verify: { weight: 1, on: open, play: (h, { change }) => succeeds(h.w.engine.gate.verify([change.id])) },
  "take the checks' changes": {
    weight: 20,
    on: (h) => open(h).filter(({ id }) => h.w.engine.gate.lastVerification([id])?.rewritten),
    async play(h, { change }) {
      const taken = await succeeds(h.w.engine.gate.takeCheckChanges([change.id]));
      if (taken) change.after = change.after.replace('messy', 'tidy');
      return taken;
    },
  },
  merge: {
    weight: 2,
    on: open,
    play: (h, { change }) => lands(h, change, h.w.engine.gate.merge([change.id])),
  },
  land: { weight: 8, on: open, play: (h, { change }) => lands(h, change, h.w.land(change)) },
  undo: {
    weight: 6,
    on: (h) => h.merged.slice(-1),
    async play(h, { change }) {
      if (!(await succeeds(h.w.engine.gate.undo()))) return false;
      h.merged.pop();
      expect(h.lines[change.file]![change.line]).toBe(change.after);
      h.lines[change.file]![change.line] = change.before;
      return true;
    },
  },
  discard: { weight: 1, on: open, play: (h, { change }) => succeeds(h.w.engine.gate.discard(change.id)) },
  restore: {
    weight: 4,
    on: being('discarded'),
    play: (h, { change }) => succeeds(h.w.engine.gate.restore(change.id)),
  },
  reload: {
    weight: 1,
    on: (h) => h.changes,
    async play(h) {
      h.w = await h.w.reload();
      await h.w.engine.tasks.loadHistory();
      return true;
    },
  },
  'delete the journal': {
    weight: 1,
    // The window writes back what is open. What was settled goes with the journal.
    on: (h) => (open(h).length === h.changes.length ? h.changes : []),
    async play(h) {
      await h.w.engine.idle();
      const told = h.w.notices.length;
      rmSync(h.w.engine.repository.stateDir, { recursive: true });
      await expect.poll(() => h.w.notices.slice(told).join()).toContain('deleted or cut while in use');
      return true;
    },
  },
};

async function begin(): Promise<History> {
  const passed = scratchFolder();
  const w = await openWindow({
    files: {
      ...Object.fromEntries(FILES.map((file) => [file, render(['0', '0', '0'])])),
      '.gitignore': 'secret\n',
    },
    settings: checks(`sed -i s/messy/tidy/ a b c; ! grep -q broken a b c && cat a b c > ${passed}/$$`),
  });
  w.repository.write({ secret: 'ignored', draft: 'untracked' });
  return { w, passed, lines: linesOf(w), changes: [], merged: [], own: ownOf(w) };
}

const carriedOut = new Set<string>();

test.each(SEEDS)('history %i loses no byte of anyone, and lands no unverified tree', async (seed) => {
  const h = await begin();
  const played: string[] = [];
  const show = () => console.log(`History ${seed}:\n${played.join('\n')}`);
  onTestFailed(show);

  let left = lengthOf(seed);
  for (const [step, roll] of fc.sample(dice, { seed, numRuns: 10 * left, unbiased: true }).entries()) {
    const possible = Object.entries(MOVES).flatMap(([name, { weight, on }]) =>
      on?.(h).length === 0 ? [] : Array<string>(weight).fill(name),
    );
    const name = possible[roll.move % possible.length]!;
    const { on, play, free } = MOVES[name]!;
    const changes = on?.(h) ?? [];
    const change = changes[roll.pick % changes.length]!;
    const file = FILES[roll.pick % FILES.length]!;
    played.push(`${step}: ${name} (${on ? `${change.after} in ${change.file}` : file})`);
    if (await play(h, { ...roll, step, file, change })) carriedOut.add(name);
    else played.push('   refused');

    expect([linesOf(h.w), ownOf(h.w)]).toEqual([h.lines, h.own]);
    for (const each of h.changes) expect(h.w.now(each).changedFiles).toEqual([each.file]);
    if (!free && --left === 0) break;
  }
  if (SEEDS.length === 1) show();
});

// Histories in which everything is refused would pass, and prove nothing.
afterAll(() => {
  const due = SEEDS.length >= 300 ? Object.keys(MOVES) : process.env.RANDOM_SEEDS ? [] : ['land', 'undo'];
  expect(due.filter((name) => !carriedOut.has(name))).toEqual([]);
});
