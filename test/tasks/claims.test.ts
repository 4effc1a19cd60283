import { describe, expect, test } from 'vitest';
import { checks, gate, openWindow, read, write } from '../support/engine';
import { call, failures, report } from '../support/scripted-model';

describe('a scope', () => {
  test('that overlaps a held one is refused before any request, naming the holder and a path', async () => {
    const w = await openWindow();
    const held = gate();
    const holder = await w.start({ scope: ['src/auth/**'] }, held.round);
    await held.reached;
    const refusal = await w.start({ scope: ['src/**/*.test.ts'] }).catch((error) => error);
    expect(refusal.code).toBe('scope-overlap');
    expect(refusal.message).toContain(holder.name);
    expect(refusal.message).toMatch(/src\/auth\/.*\.test\.ts/);
    expect(w.model.requests).toHaveLength(1);
  });

  test('goes to exactly one of eight requests made at once', async () => {
    const w = await openWindow();
    const tries = Array.from({ length: 8 }, () => w.start({ scope: ['a.txt'] }, gate().round));
    const outcomes = await Promise.allSettled(tries);
    expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  });

  test('is held until the result is discarded, and a restored result waits behind its new holder', async () => {
    const w = await openWindow({ settings: checks('true') });
    const first = await w.edit({ 'a.txt': 'first\n' });
    await expect(w.start({ scope: ['A.TXT'] })).rejects.toMatchObject({ code: 'scope-overlap' });
    await w.engine.gate.discard(first.id);
    const second = await w.edit({ 'a.txt': 'second\n' });
    await w.engine.gate.restore(first.id);
    await expect(w.land(first)).rejects.toMatchObject({ code: 'scope-overlap' });
    await w.engine.gate.discard(second.id);
    await w.land(first);
    expect(w.repository.read('a.txt')).toBe('first\n');
  });

  test('grows when the child asks and the user agrees, and never into a held one', async () => {
    const w = await openWindow();
    const holder = await w.edit({ 'held.txt': 'x' });
    const asking = (path: string) => call('request_scope', { patterns: [path], reason: 'It is needed.' });
    const task = await w.start(
      { scope: ['a.txt'] },
      asking('held.txt'),
      asking('b.txt'),
      write('b.txt', 'b'),
    );
    expect(await w.answer('allow')).toMatchObject({ kind: 'scope', subject: 'b.txt' });
    expect(await w.ended(task)).toMatchObject({ scope: ['a.txt', 'b.txt'], changedFiles: ['b.txt'] });
    expect((await w.results(task))[0]).toContain(holder.name);
  });
});

describe('a task that comes after another', () => {
  test('starts from its result, sees its report, and brings it along when merged', async () => {
    const w = await openWindow({ settings: checks('true') });
    const held = gate(report('I chose the name Quince.'));
    const first = await w.start({ scope: ['src'] }, write('src/a.txt', 'one\n'), held.round);
    const second = await w.start(
      { scope: ['src'], after: [first.id] },
      read('src/a.txt'),
      write('src/b.txt', 'two\n'),
    );
    await held.reached;
    expect(w.now(second).status).toBe('queued');
    held.open();
    expect((await w.ended(second)).changedFiles).toEqual(['src/b.txt']);
    expect((await w.results(second))[0]).toContain('one');
    expect(w.model.turns.at(-1)!.prompt).toContain('Quince');
    expect(w.engine.tasks.dependants(first.id).map(({ id }) => id)).toEqual([second.id]);
    expect((await w.land(second)).files).toEqual(['src/a.txt', 'src/b.txt']);
    expect(w.now(first).disposition).toBe('merged');
  });

  test('does not run, and says why, when that one fails', async () => {
    const w = await openWindow();
    const held = gate(failures.quota());
    const first = await w.start({ scope: ['a.txt'] }, held.round);
    const second = await w.start({ scope: ['a.txt'], after: [first.id] });
    held.open();
    expect(await w.ended(second)).toMatchObject({
      status: 'failed',
      error: expect.stringContaining(first.name),
    });
    expect(w.model.requests).toHaveLength(1);
  });

  test('cannot merge once that one is discarded', async () => {
    const w = await openWindow({ settings: checks('true') });
    const first = await w.edit({ 'a.txt': 'one\n' });
    const second = await w.edit({ 'b.txt': 'two\n' }, { after: [first.id] });
    await w.engine.gate.discard(first.id);
    await expect(w.land(second)).rejects.toThrow(first.name);
    expect(w.repository.has('b.txt')).toBe(false);
  });
});
