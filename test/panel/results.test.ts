import { expect, test } from 'vitest';
import { embedded } from '../../src/panel/export/embedded';
import { failureLine } from '../../src/panel/failure-line';
import { readSituation } from '../../src/panel/situation/situation';
import { frameUntrusted } from '../../src/workers/framing';
import { checks, gate, openWindow, read } from '../support/engine';
import { call, report } from '../support/scripted-model';
import { openPanel } from './panel';

const CODE = '```ts\nconst a: Array<T> = ![x](y);\n```';

test('a task is found by its prompt, answer or files, shows its thread, and is exported whole', async () => {
  const w = await openWindow({ files: { 'a.js': 'one();\n' } });
  const finding = { path: 'a.js', line: 1, quote: 'one();', message: 'Called once.', severity: 'info' };
  const first = await w.finish(
    { prompt: `Why tides?\n${frameUntrusted('A log', 'High water')}` },
    read('a.js'),
    report(`The moon.\n\n${CODE}`, { findings: [finding] }),
  );
  const second = await w.ended(
    await w.engine.runs.followUp(first.id, `And neaps? ${w.job(report('The sun.'))}`),
  );
  const edit = await w.edit({ 'deep/sea.txt': 'salt\n' });
  const panel = await openPanel(w);

  const find = async (query: string, limit = 9) => (await panel.act({ kind: 'find', query, limit })).found!;
  const ids = async (query: string) => (await find(query)).matches.map(({ row }) => row.id);
  expect(
    await Promise.all(['MOON tides', 'neaps', 'sea.txt', 'called once', 'moon neaps', '.*'].map(ids)),
  ).toEqual([[first.id], [second.id], [edit.id], [first.id], [], []]);
  expect(await find('task', 2)).toMatchObject({ total: 3, matches: [{ row: { id: edit.id } }, {}] });
  expect((await find('water')).matches[0]!.excerpt).toMatch(/^High water/);

  const { page, entries } = await panel.open({ kind: 'task', id: second.id });
  expect(page).toMatchObject({
    report: { summary: 'The sun.' },
    why: expect.stringContaining(first.agent),
    earlier: [{ id: first.id, prompt: expect.stringContaining('A log:\nHigh water'), findings: [finding] }],
  });
  expect(JSON.stringify(entries)).toMatch(/^(?!.*read_file).*And neaps/);
  expect(JSON.stringify(await panel.open({ kind: 'task', id: first.id }))).not.toContain('<untrusted source');

  await panel.act({ kind: 'export', id: second.id });
  await panel.act({ kind: 'export', id: edit.id, copy: true });
  const [thread, change] = panel.asked as { kind: string; text: string }[];
  expect(thread!.text).toContain(CODE);
  expect(thread!.text).toMatch(/Why tides.*The moon.*Called once.*And neaps.*The sun/s);
  expect(change).toEqual({ kind: 'copy', text: expect.stringMatching(/```diff\n.*\+salt\n```/s) });

  const draft = { prompt: 'Fix it', scope: ',,,', after: [] };
  expect((await panel.act({ kind: 'preview', ...draft })).preview!.problem).toMatch(/names no file/);
  expect(await panel.act({ kind: 'delegate', ...draft, allowExternal: false })).toMatchObject({
    refused: true,
  });
  expect(w.engine.tasks.list()).toHaveLength(3);
});

test('a follow-up that asks for a change may propose a scope, and a running task takes a message', async () => {
  const w = await openWindow();
  const panel = await openPanel(w);
  const follow = async (prompt: string, more = {}) => {
    const { page } = await panel.act({ kind: 'followUp', id: (await w.finish({})).id, prompt, ...more });
    const { id } = await w.ended(page as { id: string });
    await expect.poll(() => panel.state().tasks.get(id)?.endedAt).toBeDefined();
    const { edits, scope } = panel.state().tasks.get(id)!;
    return [edits, ...scope];
  };
  expect(await follow('Why is that?')).toEqual([false]);
  expect(await follow('Now fix it and add a test')).toEqual([true]);
  expect(await follow('Now fix it', { proposeScope: false })).toEqual([false]);
  expect(await follow('Go on', { scope: 'a, b' })).toEqual([true, 'a', 'b']);

  const pause = gate(call('list_files'));
  const task = await w.start({}, pause.round);
  await pause.reached;
  await panel.act({ kind: 'send', id: task.id, prompt: 'Mind the gap.' });
  pause.open();
  await w.ended(task);
  const { entries } = await panel.open({ kind: 'task', id: task.id });
  expect(entries).toContainEqual({ kind: 'prompt', text: 'Mind the gap.' });
});

test('an exported answer keeps its code, and can neither load an image nor swallow the document', () => {
  expect(embedded(`Use \`a<b>\`, <img src=x> or ![p](https://example.invalid/p)\n\n${CODE}`)).toBe(
    `Use \`a<b>\`, \\<img src=x> or !\\[p](https://example.invalid/p)\n\n${CODE}`,
  );
  for (const text of ['```\nnever closed', '`a\n` <img src=x> `']) {
    expect(embedded(text).split('\n').slice(1, -1).join('\n')).toBe(text);
  }
});

test.each([
  [['✔ reports an Error: kindly', 'ℹ fail 1', '✖ rounds down (2ms)', 'AssertionError: 200 !== 180'], 2],
  [['> tsc', "src/a.ts(1,7): error TS2322: Type 'string'", 'Found 1 error.'], 1],
  [['0 errors', 'fail 0', '2 tests failed'], 2],
  [['src/b.js:broken'], -1],
])('failed output opens at its failure: %j', (lines, at) => expect(failureLine(lines)).toBe(at));

test('a result that was checked among others says so, and a culprit gets its failure after the rest has merged', async () => {
  const w = await openWindow({ settings: checks('test ! -e bad || { echo Bad file; exit 1; }') });
  const [a, b, bad] = [await w.edit({ a: '1' }), await w.edit({ b: '1' }), await w.edit({ bad: '1' })];
  const standing = ({ id }: { id: string }) => readSituation(w.engine, w.engine.tasks.find(id)!);
  await w.engine.gate.verify([a.id, b.id, bad.id], { interactive: true });
  expect((await standing(a)).text).toBe('Not verified on its own');
  await w.engine.gate.verify([a.id, b.id], { interactive: true });
  expect((await standing(a)).text).toBe(`Passed together with ${b.name}`);

  await w.engine.gate.merge([a.id, b.id]);
  const { section, text, offers } = await standing(bad);
  expect([section, text]).toEqual(['needs-you', 'It broke the checks']);
  const { page } = await (await openPanel(w)).act(offers[0]!.action);
  await w.ended(page as { id: string });
  expect(w.model.turns.at(-1)!.latestPrompt).toContain('Bad file');
});
