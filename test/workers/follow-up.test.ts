import { copyFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { followUp, scopeToOffer } from '../../src/panel/actions/compose';
import { gate, openWindow, read, run, write } from '../support/engine';
import { scratchFolder } from '../support/repository';
import { call, report, ScriptedModel } from '../support/scripted-model';

describe('a follow-up', () => {
  test('takes the present default model, unless one was chosen for its task', async () => {
    const models = ['old', 'new', 'own'].map((id) => new ScriptedModel(() => report('Done.'), { id }));
    let w = await openWindow({ models, settings: { model: 'old' } });
    const [plain, named, changed] = [
      await w.finish({}),
      await w.finish({ model: 'own' }),
      await w.finish({}),
    ];
    await w.engine.runs.changeModel(changed.id, 'scripted/own');
    w.configure({ model: 'new' });
    w = await w.reload();
    const next = await Promise.all(
      [plain, named, changed].map(({ id }) => w.engine.runs.followUp(id, 'More')),
    );
    expect(next.map(({ model }) => model)).toEqual(['scripted/new', 'scripted/own', 'scripted/own']);
  });

  test("goes on from each of the first release's transcripts", async () => {
    const w = await openWindow();
    const folder = 'test/fixtures/format-1/deputy/transcripts';
    let task = await w.finish({});
    for (const file of readdirSync(folder)) {
      copyFileSync(`${folder}/${file}`, w.repository.path(`.git/deputy/transcripts/${task.id}.jsonl`));
      task = await w.ended(await w.engine.runs.followUp(task.id, 'More'));
      expect(task.status).toBe('completed');
    }
    const sent = JSON.stringify(w.model.requests.map(({ messages }) => messages));
    for (const part of ['A project.', 'cut.txt', 'Hello.']) expect(sent).toContain(part);
  });

  test('gains a scope that is free, and keeps the conversation', async () => {
    const w = await openWindow({ files: { a: 'Quince' } });
    const holder = await w.edit({ taken: 'x' });
    const found = await w.finish({ agent: 'investigator' }, read('a'));
    const { runs } = w.engine;
    const fixed = await w.ended(await runs.followUp(found.id, w.job(write('a', 'Pear')), { scope: ['a'] }));
    expect(fixed).toMatchObject({ status: 'completed', agent: 'implementer', changedFiles: ['a'] });
    expect(JSON.stringify(w.model.requests.at(-1))).toContain('Quince');

    await expect(runs.followUp(fixed.id, 'More', { scope: ['taken'] })).rejects.toThrow(holder.name);
    const tested = await w.ended(await runs.followUp(fixed.id, w.job(write('b', 'x')), { scope: ['b'] }));
    expect(tested).toMatchObject({ scope: ['a', 'b'], changedFiles: ['a', 'b'] });
  });

  test("is offered the report's files and their tests, and takes them only for a change", async () => {
    const files = { 'src/a.js': 'bug', 'src/b.js': '', 'src/c.js': '', 'test/a.test.js': '' };
    const w = await openWindow({ files });
    const finding = { path: 'src/a.js', line: 1, quote: 'bug', message: 'Here.', severity: 'error' };
    const answer = report('Also change `src/b.js`, src/** and new/file.js.', { findings: [finding] });
    const found = await w.finish({ agent: 'investigator', description: 'Why?' }, answer);
    const offered = await scopeToOffer(w.engine, w.engine.tasks.find(found.id)!);
    expect(offered).toEqual(['src/a.js', 'src/b.js', 'test/a.test.js', 'test/b.test.js']);

    const send = async (id: string, prompt: string) =>
      w.ended(await followUp(w.engine, { id, prompt, scopeIfChange: offered.join(', ') }));
    const asked = await send(found.id, 'Why is that?');
    expect(asked.scope).toEqual([]);
    const fixed = await send(asked.id, `Now fix it ${w.job(write('src/a.js', 'good'))}`);
    expect(fixed).toMatchObject({ scope: offered, changedFiles: ['src/a.js'] });
    expect(w.model.turns.at(-1)!.latestPrompt).toMatch(/^# Task: Now fix it/m);
  });

  test('is refused while a stopped predecessor still blocks it, and runs once that is resumed', async () => {
    const w = await openWindow();
    const first = await w.start({}, gate().round);
    const second = await w.start({ after: [first.id] });
    await w.engine.runs.cancel(first.id);
    await w.ended(second);
    await expect(w.engine.runs.resume(second.id)).rejects.toThrow(first.name);
    await w.engine.runs.resume(first.id);
    expect((await w.ended(await w.engine.runs.resume(second.id))).status).toBe('completed');
  });
});

test('an agent that proposes its scope only reads until the user grants it, and asks once', async () => {
  const w = await openWindow();
  const ask = call('request_scope', { patterns: ['a'], reason: 'The fault is there.' });
  const granted = await w.start(
    { proposeScope: true },
    [write('a', 'x'), run('echo x > a')],
    ask,
    write('a', 'y'),
  );
  expect((await w.answer('allow')).subject).toBe('a');
  expect(await w.ended(granted)).toMatchObject({ status: 'completed', scope: ['a'], changedFiles: ['a'] });
  expect(w.model.turns[1]!.lastResults).toEqual(Array(2).fill(expect.stringContaining('no scope yet')));
  await w.engine.gate.discard(granted.id);

  const declined = await w.start({ proposeScope: true }, ask, ask);
  await w.answer('decline');
  expect(await w.ended(declined)).toMatchObject({ status: 'partial', scope: [] });

  w.configure({ codingPolicy: 'direct' });
  await expect(w.start({ proposeScope: true })).rejects.toThrow('codingPolicy');
});

test('set-up starts while an investigator or an agent with no scope yet reads, but not for a reviewer', async () => {
  const log = join(scratchFolder(), 'log');
  const w = await openWindow({ settings: { worktree: { setup: `touch made; echo >> ${log}` } } });
  await w.finish({ agent: 'reviewer' });
  expect(existsSync(log)).toBe(false);

  const ask = call('request_scope', { patterns: ['**'], reason: 'All of it.' });
  const reading = [gate(), gate([ask, write('a', 'x'), run('test -e made')])];
  await w.start({ agent: 'investigator' }, reading[0]!.round);
  const proposing = await w.start({ proposeScope: true }, reading[1]!.round);
  await expect.poll(() => existsSync(log) && readFileSync(log, 'utf8')).toBe('\n\n');
  for (const each of reading) each.open();
  await w.answer('allow');
  expect((await w.ended(proposing)).changedFiles).toEqual(['a']);
  expect((await w.results(proposing))[2]).toBe('Exit code 0.');
});

test('an agent whose definition is broken is refused', async () => {
  const w = await openWindow({
    files: { '.claude/agents/bent.md': '---\nname: bent\ntools: [Read\n---\nLook.' },
  });
  await expect(w.start({ agent: 'bent' })).rejects.toThrow(/bent.*cannot be read/);
});
