import { execFileSync } from 'node:child_process';
import { appendFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Journal } from '../../src/store/journal';
import { journalFile } from '../../src/tasks/state/ledger';
import { checks, gate, openWindow } from '../support/engine';
import { scratchFolder } from '../support/repository';

type Noted = { type: 'noted'; text: string };
const notes = {
  reader: 'notes',
  parse: (event: { type: string }) => event as Noted,
  needsHistory: () => false,
  empty: (): string[] => [],
  apply: (state: string[], { text }: Noted) => void state.push(text),
  save: (state: string[]) => state,
  load: (saved: unknown) => saved as string[],
};
const noted = (texts: string[]) => () => texts.map((text): Noted => ({ type: 'noted', text }));
const batches = fc.array(fc.array(fc.string({ unit: 'binary' }), { minLength: 1, maxLength: 3 }), {
  minLength: 1,
  maxLength: 8,
});

describe('a journal', () => {
  test('cut at any byte keeps each whole record, and takes more', async () => {
    await fc.assert(
      fc.asyncProperty(batches, fc.nat(), async (written, cut) => {
        const file = join(scratchFolder(), 'journal');
        const journal = await Journal.open(file, notes);
        const ends = written.map((batch) => (journal.append(noted(batch)), readFileSync(file).length));
        const length = cut % (ends.at(-1)! + 1);
        writeFileSync(file, readFileSync(file).subarray(0, length));
        (await Journal.open(file, notes)).append(noted(['after']));
        const upTo = (bytes: number) => [
          ...written.filter((_, index) => ends[index]! <= bytes).flat(),
          'after',
        ];
        // A record that lacks only its line end is whole, though it was never acknowledged.
        expect([upTo(length), upTo(length + 1)]).toContainEqual((await Journal.open(file, notes)).state);
      }),
      { seed: 3, numRuns: 150 },
    );
  });

  test('with two writers in any order reads the same to both', async () => {
    await fc.assert(
      fc.asyncProperty(batches, fc.infiniteStream(fc.nat(1)), async (written, turns) => {
        const file = join(scratchFolder(), 'journal');
        const writers = [await Journal.open(file, notes), await Journal.open(file, notes)];
        for (const batch of written) writers[turns.next().value]!.append(noted(batch));
        for (const writer of writers) writer.refresh();
        expect(writers.map(({ state }) => state)).toEqual([written.flat(), written.flat()]);
      }),
      { seed: 4, numRuns: 50 },
    );
  });

  test('decides again when another writer gets in between', async () => {
    const file = join(scratchFolder(), 'journal');
    const [slow, quick] = [await Journal.open(file, notes), await Journal.open(file, notes)];
    slow.append((state) => {
      if (state.length === 0) quick.append(noted(['quick']));
      return noted([`saw ${state.length}`])();
    });
    expect((await Journal.open(file, notes)).state).toEqual(['quick', 'saw 1']);
  });
});

describe('stored state', () => {
  test('with a torn last line loses nothing else, and says so', async () => {
    const first = await openWindow({ settings: checks('true') });
    const task = await first.edit({ a: 'a' });
    await first.engines.dispose();
    appendFileSync(journalFile(first.engine.repository.stateDir), '{"v":1,"seq":99,"ev');
    const w = await first.reload();
    expect(w.notices.join()).toContain('cut short');
    expect((await w.land(task)).files).toEqual(['a']);
  });

  test('of a newer format is refused untouched', async () => {
    const w = await openWindow();
    await w.finish({});
    await w.engines.dispose();
    const file = journalFile(w.engine.repository.stateDir);
    const newer = readFileSync(file, 'utf8').replaceAll('"format":1', '"format":2');
    writeFileSync(file, newer);
    await expect(w.reload()).rejects.toThrow(/newer/);
    expect(readFileSync(file, 'utf8')).toBe(newer);
  });

  test.runIf(process.platform === 'linux')(
    'that cannot grow refuses new work clearly, and loses nothing',
    async () => {
      const first = await openWindow({ settings: checks('true') });
      const earlier = await first.edit({ a: 'a' });
      await first.engine.idle();
      // A limit on file size makes a real write stop part way, as a full disk does.
      const limit = (bytes: number | string) =>
        execFileSync('prlimit', [`--pid=${process.pid}`, `--fsize=${bytes}:`]);
      limit(statSync(journalFile(first.engine.repository.stateDir)).size + 20);
      const refusal = await first
        .start({ scope: ['b'] })
        .catch((error) => error)
        .finally(() => limit('unlimited'));
      expect(refusal).toMatchObject({ code: 'storage', message: expect.stringContaining('is full') });

      await first.edit({ b: 'b' });
      const w = await first.reload();
      expect(w.engine.tasks.list()).toHaveLength(2);
      expect((await w.land(earlier)).files).toEqual(['a']);
    },
  );
});

describe('two windows', () => {
  async function twoWindows() {
    const one = await openWindow({ settings: checks('true') });
    return [one, await openWindow({ repository: one.repository, settings: checks('true') })] as const;
  }

  test("respect each other's scopes, and leave each other's live tasks alone", async () => {
    const [one, two] = await twoWindows();
    const held = gate();
    const task = await one.start({ scope: ['src'] }, held.round);
    await held.reached;
    await expect(two.start({ scope: ['src/a'] })).rejects.toMatchObject({ code: 'scope-overlap' });
    const third = await two.reload();
    expect(third.now(task).status).toBe('running');
    await third.engine.upkeep.cleanUp();
    expect(one.now(task).status).toBe('running');
  });

  test('never both merge one result', async () => {
    const [one, two] = await twoWindows();
    const { id } = await one.edit({ a: 'a' });
    await one.engine.gate.verify([id]);
    const outcomes = await Promise.allSettled([one.engine.gate.merge([id]), two.engine.gate.merge([id])]);
    expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    await two.engine.gate.undo();
    expect(one.repository.has('a')).toBe(false);
  });
});
