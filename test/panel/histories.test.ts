import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Action, Offer } from '../../src/panel/protocol/actions';
import type { Note } from '../../src/panel/protocol/overview';
import { stateOf } from '../../src/panel/rows';
import { readSituation } from '../../src/panel/situation/situation';
import { isMergeable } from '../../src/tasks/state/record';
import { checks, gate, openWindow, write } from '../support/engine';
import { failures, report, steps } from '../support/scripted-model';
import { openPanel } from './panel';

const FILES = ['a', 'b', 'c'];

/** How a message asks for an action, and the button that then has to be beside it. */
const NAMED: [RegExp, RegExp][] = [
  [/\brestore\b/i, /^Restore/],
  [/\bresume\b/i, /^Resume|^Try Again/],
  [/\bredo\b/i, /^Redo/],
  [/\bdiscard\b/i, /^Discard/],
  [/\bverify\b/i, /Verify|^Run Again/],
  [/\bundo\b/i, /^Undo/],
  [/\bsave\b/i, /^Save/],
  [/\bmerge anyway\b/i, /^Merge Anyway/],
  [/\brun after\b/i, /^Run After/],
];
const JARGON = /\b[0-9a-f]{12,}\b|<\/?untrusted|\([a-z]+[A-Z]\w+\)/;

function expectFollowable(notes: (Note | undefined)[], offers: Offer[]) {
  const labels = [...offers, ...notes.flatMap((note) => note?.offers ?? [])].map(({ label }) => label);
  const words = notes.flatMap((note) => [note?.text, note?.detail]).join(' ');
  expect(words).not.toMatch(JARGON);
  for (const [asks, button] of NAMED) {
    if (asks.test(words)) expect(labels, words).toContainEqual(expect.stringMatching(button));
  }
}

/** What only trying can tell: the checks' verdict, and whether git can commit or undo beside the user's edits. */
function mayBeRefused(action: Action, { text, offers = [] }: Note) {
  if (action.kind === 'verifyAndMerge') return /checks fail/.test(text);
  if (action.kind === 'merge') return offers.some(({ label }) => label === 'Merge Without Committing');
  return action.kind === 'undoMerge' || (action.kind === 'discard' && offers[0]?.label === 'Discard Anyway');
}

const move = fc.record({
  kind: fc.constantFrom('delegate', 'delegate', 'type', 'press', 'press', 'press', 'press'),
  fate: fc.constantFrom('edits', 'edits', 'edits', 'breaks', 'fails', 'is stopped', 'is stopped midway'),
  follows: fc.boolean(),
  pick: fc.nat(999),
});

const thorough = import.meta.env.MODE === 'thorough';

test.each(thorough ? [1, 2, 3, 4, 5, 6, 7, 8] : [1])(
  'in history %i, a row agrees with its page and the counts, and whatever is offered is accepted',
  async (seed) => {
    let pick = 0;
    const w = await openWindow({
      files: Object.fromEntries(FILES.map((file) => [file, '0\n'])),
      settings: checks('! grep -q broken a b c'),
      // A continued child mends its file, or does nothing.
      script: steps(({ prompt }) => {
        const file = /Change ([abc])/.exec(prompt)![1]!;
        return pick % 3 ? write(file, `again ${pick}\n`) : report('Nothing to do.');
      }, report('Done.')),
    });
    const { engine, repository } = w;
    const panel = await openPanel(w);
    const pressed = new Map<string, number>();
    const kindOf = ({ label }: Offer) => label.replace(/\b[a-z]+-[a-z-]+\d*/, 'X');

    async function delegate(fate: string, follows: boolean) {
      const file = FILES[pick % FILES.length]!;
      const all = engine.tasks.list();
      const after = follows && all.length > 0 ? [all.at(-1)!.id] : [];
      if ((await engine.estimates.previewScope([file], after)).collisions.length > 0) return;
      const pause = gate();
      const edit = write(file, `${fate === 'breaks' ? 'broken' : 'child'} ${pick}\n`);
      const rounds = {
        fails: [failures.quota()],
        'is stopped': [pause.round],
        'is stopped midway': [edit, pause.round],
      };
      const request = { prompt: `Change ${file}`, scope: [file], after };
      const task = await w.start(request, ...(rounds[fate as keyof typeof rounds] ?? [edit]));
      await Promise.race([pause.reached.then(() => engine.runs.cancel(task.id)), w.ended(task)]);
    }

    async function press(offers: Offer[]) {
      const usable = offers.filter(({ disabled, action }) => !disabled && action.kind !== 'show');
      const times = (offer: Offer) => pressed.get(kindOf(offer)) ?? 0;
      const rarest = usable.filter((each) => times(each) === Math.min(...usable.map(times)));
      const offer = rarest[pick % rarest.length];
      if (!offer) return;
      pressed.set(kindOf(offer), times(offer) + 1);
      const { refused, note } = await panel.act(offer.action);
      if (refused) expect(mayBeRefused(offer.action, note!), `${offer.label}: ${note?.text}`).toBe(true);
      expectFollowable([note], offers);
    }

    /** Looks at the newest and the open tasks as a user would, and returns every button that they show. */
    async function look() {
      const offered: Offer[] = [];
      for (const task of new Set([...engine.tasks.list().slice(-3), ...engine.tasks.unsettled()])) {
        const situation = await readSituation(engine, task);
        await expect.poll(() => panel.state().tasks.get(task.id)).toMatchObject(stateOf(task, situation));
        const { page, mergeStep } = await panel.open({ kind: 'task', id: task.id });
        if (page?.kind !== 'task') throw new Error(`${task.name} has no page.`);
        const said = [page.outcome, mergeStep?.headline];
        const offers = [...(page.outcome?.offers ?? []), ...(mergeStep?.offers ?? [])];
        expect(said.map((note) => note?.text ?? 'Completed')).toContain(situation.text);
        expect(offers.map(({ label }) => label).sort()).toEqual(
          situation.offers.map(({ label }) => label).sort(),
        );
        expectFollowable([...said, ...(mergeStep?.facts ?? [])], offers);

        const usable = offers.filter(({ disabled }) => !disabled).map(({ action }) => action.kind);
        if (situation.section === 'needs-you') expect(usable, situation.text).not.toEqual([]);
        if (situation.section === 'ready') expect(usable.join(), situation.text).toMatch(/merge/i);
        if (isMergeable(task) && usable.includes('verifyAndMerge')) {
          const { files } = await engine.gate.preview([task.id]);
          expect(page.files.map(({ path }) => path)).toEqual(
            expect.arrayContaining(files.map(({ path }) => path)),
          );
        }
        offered.push(...offers);
      }
      const rows = [...panel.state().tasks.values()].filter(({ unlisted }) => !unlisted);
      for (const [section, amount] of Object.entries(panel.boards.tally())) {
        expect(rows.filter((row) => row.section === section)).toHaveLength(amount);
      }
      return offered;
    }

    let offers: Offer[] = [];
    for (const each of fc.sample(move, { seed, numRuns: thorough ? 60 : 24, unbiased: true })) {
      ({ pick } = each);
      if (each.kind === 'delegate') await delegate(each.fate, each.follows);
      else if (each.kind === 'type') repository.write({ [FILES[pick % FILES.length]!]: `user ${pick}\n` });
      else await press(offers);
      await engine.tasks.wait();
      await engine.idle();
      panel.filesChanged();
      offers = await look();
    }
    expect(pressed.size, [...pressed.keys()].join()).toBeGreaterThan(6);
  },
  600_000,
);
