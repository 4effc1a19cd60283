import { appendFileSync, mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { encodeLine } from '../../src/store/journal-lines';
import { Presence } from '../../src/store/windows/presence';
import { EVENTS } from '../../src/tasks/state/events';
import { journalFile, Ledger } from '../../src/tasks/state/ledger';
import { newName } from '../../src/tasks/state/names';
import { checks, gate, openWindow, write } from '../support/engine';
import { scratchFolder } from '../support/repository';

test('a malformed event is reported, an unknown one is passed over, and unknown fields are kept', async () => {
  const first = await openWindow({ settings: checks('true') });
  const { id } = await first.edit({ a: 'a' });
  await first.engines.dispose();
  const task = first.engine.tasks.find(id)!;
  const file = journalFile(first.engine.repository.stateDir);
  const seq = JSON.parse(readFileSync(file, 'utf8').trim().split('\n').at(-1)!).seq;
  const malformed = [
    ...EVENTS.map(({ shape }) => ({ type: shape.type.value })),
    { type: 'task-accepted', task: { ...task, id: '../outside' } },
    { type: 'result-captured', id, result: { ...task.result, commit: '--output=x' } },
    { type: 'task-finished', id, ending: null },
  ];
  const later = [
    { type: 'from-a-later-deputy', id },
    { type: 'task-accepted', task: { ...task, colour: 'teal', request: { ...task.request, mood: 'calm' } } },
  ];
  appendFileSync(file, encodeLine(seq + 1, 'other', [...malformed, ...later]));

  const w = await first.reload();
  expect(w.notices).toEqual(malformed.map(({ type }) => expect.stringContaining(`malformed ${type}`)));
  expect(w.engine.tasks.list()).toMatchObject([{ colour: 'teal', request: { mood: 'calm' } }]);
  expect((await w.land(task)).files).toEqual(['a']);

  const ledger = await Ledger.open(w.engine.repository.stateDir);
  expect(() => ledger.append([{ type: 'task-merged', id, at: NaN }])).toThrow(/malformed task-merged/);
});

test('no new event has a field named task, which the first release would take for a record', () => {
  const types = EVENTS.filter(({ shape }) => 'task' in shape).map(({ shape }) => shape.type.value);
  expect(types).toEqual(['task-accepted', 'task-recalled']);
});

test('deleting the state folder under two windows loses neither a running task nor an open result', async () => {
  const one = await openWindow({ settings: checks('true') });
  const { repository } = one;
  const [settled, open] = [await one.finish({}), await one.edit({ a: 'a' })];
  const held = gate();
  const running = await one.start({ scope: ['b'] }, write('b', 'b'), held.round);
  await held.reached;
  const two = await openWindow({ repository });
  const waits = Promise.all([one.ended(running), two.ended(running)]);
  rmSync(repository.path('.git/deputy'), { recursive: true });

  await expect(two.start({ scope: ['b'] })).rejects.toMatchObject({ code: 'scope-overlap' });
  held.open();
  expect(await waits).toMatchObject(Array(2).fill({ status: 'completed', changedFiles: ['b'] }));
  expect(one.notices.join()).toContain('deleted or cut while in use');
  await two.engines.dispose();
  const w = await one.reload();
  expect(w.engine.tasks.find(settled.id)).toBeUndefined();
  expect((await w.land(open, running)).files).toEqual(['a', 'b']);
});

test('a journal cut in half is mended by an open window, and otherwise says which task is gone', async () => {
  const first = await openWindow({ settings: checks('true') });
  const file = journalFile(first.engine.repository.stateDir);
  const merged = await first.edit({ a: 'a' });
  const early = readFileSync(file);
  await first.land(merged);
  const open = await first.edit({ b: 'b' });
  await first.engine.idle();
  writeFileSync(file, early);
  await expect.poll(() => first.notices.join()).toContain('cut while in use');
  let w = await first.reload();
  expect([w.now(merged).disposition, w.now(open).changedFiles]).toEqual(['merged', ['b']]);

  for (const length of [early.length, early.length - 30]) {
    await w.engines.dispose();
    writeFileSync(file, early.subarray(0, length));
    w = await w.reload();
    expect(w.notices[0]).toContain(`1 task is gone: ${open.id}`);
    w.repository.git('pack-refs', '--all');
    await w.engine.upkeep.cleanUp();
    const [ref] = /refs\/deputy\/\S+result/.exec(w.notices[0]!)!;
    expect(w.repository.git('show', `${ref}:b`)).toBe('b');
  }
});

test('a window on another machine is dead only once its silence has been watched', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const stateDir = scratchFolder();
  const card = join(stateDir, 'windows/far');
  mkdirSync(join(stateDir, 'windows'));
  writeFileSync(card, JSON.stringify({ host: 'elsewhere', socket: '', reach: { net: 'far', disk: 'far' } }));
  const presence = new Presence(stateDir, 'near');
  const aliveAfter = (seconds: number) => (vi.advanceTimersByTime(seconds * 1000), presence.isAlive('far'));

  // Both wake from a night's sleep, and its next beat comes a moment later.
  utimesSync(card, 0, 0);
  expect([await aliveAfter(0), await aliveAfter(3)]).toEqual([true, true]);
  utimesSync(card, new Date(), new Date());
  expect(await aliveAfter(30)).toBe(true);
  utimesSync(card, 0, 0);
  expect([await aliveAfter(0), await aliveAfter(11)]).toEqual([true, false]);
});

test('no name is given twice, however many tasks have been settled', async () => {
  const first = await openWindow();
  const { id } = await first.finish({});
  await first.engines.dispose();
  const task = first.engine.tasks.find(id)!;
  const ledger = await Ledger.open(first.engine.repository.stateDir);
  for (let n = 0; n < 1_000; n += 1) {
    ledger.append(({ names }) => [
      {
        type: 'task-accepted',
        task: { ...task, id: `past${n}`, name: newName((name) => names.has(name)), disposition: 'merged' },
      },
    ]);
  }
  await ledger.close();

  const w = await first.reload();
  expect(w.engine.tasks.list().length).toBeLessThan(1_000);
  for (let n = 0; n < 5; n += 1) await w.finish({});
  await w.engine.tasks.loadHistory();
  expect(new Set(w.engine.tasks.list().map(({ name }) => name)).size).toBe(1_006);
});
