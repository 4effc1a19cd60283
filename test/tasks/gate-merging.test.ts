import { chmodSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { apiCalls } from '../../src/api/calls';
import { checks, openWindow, write } from '../support/engine';
import { call, report } from '../support/scripted-model';

test("a commit has the child's message or the user's, and one that a hook refuses is claimed nowhere", async () => {
  const w = await openWindow({ settings: checks('true') });
  const api = apiCalls(w.engines);
  const proposing = call('report', {
    status: 'success',
    summary: 'Done.',
    commitMessage: 'Add a\n\nIt was missing.',
  });
  const [a, b] = [await w.finish({ scope: ['a'] }, write('a', 'a'), proposing), await w.edit({ b: 'b' })];
  expect((await w.engine.gate.preview([a.id, b.id])).messages).toEqual({
    [a.id]: 'Add a\n\nIt was missing.',
    [b.id]: 'A task',
  });
  await api.verify([a.id, b.id]);
  await expect(api.merge([a.id, b.id], { commit: true, messages: { nobody: 'x' } })).rejects.toThrow(
    /nobody/,
  );
  const { commits } = await api.merge([a.id, b.id], { commit: true, messages: { [b.name]: 'Add b' } });
  expect(commits.map((id) => w.repository.git('log', '-1', '--format=%B', id))).toEqual([
    'Add a\n\nIt was missing.',
    'Add b',
  ]);
  expect((await api.undoMerge()).warnings.join()).toMatch(/keeps 2 commits/);

  w.repository.git('checkout', '.');
  w.repository.write({ '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n' });
  chmodSync(w.repository.path('.git/hooks/pre-commit'), 0o755);
  const c = await w.edit({ c: 'c' });
  expect(await api.merge([c.id], { commit: true, override: 'In a hurry.' })).toEqual({
    files: ['c'],
    commits: [],
    warnings: [expect.stringMatching(/not committed/)],
  });
  const log = readFileSync(await w.engine.audit.path(), 'utf8')
    .trim()
    .split('\n');
  expect(JSON.parse(log.at(-1)!)).toMatchObject({ event: 'commit', success: false, commits: [] });
  expect(log.join()).not.toContain('"commit":true');
  expect(w.engine.tasks.find(c.id)!.override).toMatchObject({ reason: 'In a hurry.' });
  expect((await api.undoMerge()).warnings).toEqual([]);
  expect(w.engine.tasks.find(c.id)!.override).toBeUndefined();
});

test('an undo is not used up while the merge is in a stash or on another branch', async () => {
  const w = await openWindow({ files: { a: 'old\n' }, settings: checks('true') });
  const git = w.repository.git.bind(w.repository);
  git('branch', 'other');
  const task = await w.edit({ a: 'new\n', added: 'new\n' });
  await w.land(task);
  git('stash');
  await expect(w.engine.gate.undo()).rejects.toThrow(/changes to a .*Pop or drop stash@\{0\}/);
  expect(w.repository.has('added')).toBe(true);
  git('stash', 'pop');
  w.repository.commit('By hand').git('checkout', '-q', 'other');
  await expect(w.engine.gate.undo()).rejects.toThrow(/Switch back to main/);
  git('checkout', '-q', 'main');
  w.repository.write({ a: 'old\n' });
  expect(await w.engine.gate.undo()).toMatchObject({
    files: ['added'],
    warnings: [expect.stringMatching(/to a had already/), expect.stringMatching(/keeps 1 commit /)],
  });
  expect(w.now(task).disposition).toBe('open');
});

test('a conflict is resolved by hand into a new version of the result, which is verified', async () => {
  const w = await openWindow({ files: { a: 'base\n', b: 'base\n' }, settings: checks('grep -q both a') });
  const { gate } = w.engine;
  const { id } = await w.edit({ a: 'child\n', b: 'child\n', c: 'child\n' });
  w.repository.write({ a: 'early\n' }).git('rm', '-q', 'b');
  const [early] = await gate.conflicts([id]);
  w.repository.write({ a: 'user\n' });
  const [a, b] = await gate.conflicts([id]);
  expect([a!.base, a!.ours, a!.theirs, b!.ours, b!.merged].map((bytes) => bytes?.toString())).toEqual([
    'base\n',
    'user\n',
    'child\n',
    undefined,
    undefined,
  ]);
  const content = Buffer.from('both\n');
  await expect(gate.resolveConflicts([id], [{ ...early!, content }])).rejects.toMatchObject({
    code: 'stale',
  });
  await expect(gate.resolveConflicts([id], [{ ...a!, content: a!.merged! }])).rejects.toThrow(/markers/);
  expect(await gate.resolveConflicts([id], [{ ...a!, content }])).toMatchObject({
    result: 'conflict',
    files: ['b'],
  });
  expect((await gate.resolveConflicts([id], [{ ...b!, content: null }]))?.result).toBe('passed');
  expect(w.repository.read('a')).toBe('user\n');

  const reloaded = await w.reload();
  expect((await reloaded.engine.gate.merge([id])).files).toEqual(['a', 'c']);
  expect([w.repository.read('a'), w.repository.has('b')]).toEqual(['both\n', false]);
});

test("the user's own rename blames nobody, and a change that they made themselves needs no merge", async () => {
  const text = 'one\ntwo\nthree\nfour\nfive\n';
  const w = await openWindow({ files: { old: text }, settings: checks('true') });
  const { gate } = w.engine;
  const [moved, twin] = [await w.edit({ old: `${text}six\n` }), await w.edit({ b: 'b' })];
  w.repository.write({ b: 'b' }).git('mv', 'old', 'new');
  expect(await gate.verify([moved.id])).toMatchObject({ result: 'out-of-scope', culprits: [] });
  await expect(gate.merge([moved.id])).rejects.toThrow(/^You moved/);
  await gate.followRename([moved.id]);
  expect((await w.land(moved)).files).toEqual(['new']);

  expect((await gate.preview([twin.id])).alreadyMade).toBe(true);
  expect(await gate.merge([twin.id])).toMatchObject({
    files: [],
    warnings: [expect.stringMatching(/already had/)],
  });
  expect(w.now(twin).disposition).toBe('merged');
});

test('a result comes back after a Redo that changed nothing, and after a discard leaves no notice behind', async () => {
  const w = await openWindow({ settings: checks('true'), script: () => report('Nothing to do.') });
  const { gate } = w.engine;
  const first = await w.edit({ a: 'a' });
  const redone = await w.ended(await w.engine.runs.redo(first.id));
  expect(gate.earlierResults(redone.id).map(({ id }) => id)).toEqual([first.id]);
  await gate.restore(first.id);
  expect(gate.earlierResults(redone.id)).toEqual([]);

  const next = await w.edit({ b: 'b' }, { after: [first.id] });
  await gate.discard(first.id);
  expect(gate.discardedBefore(next.id).map(({ id }) => id)).toEqual([first.id]);
  await gate.restore(first.id);
  expect([gate.discardedBefore(next.id), w.engine.tasks.find(next.id)!.notices]).toEqual([[], []]);
  expect((await w.land(next)).files).toEqual(['a', 'b']);
});
