import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checks, openWindow, read, run, write } from '../support/engine';
import type { TestWindow } from '../support/engine';
import { scratchFolder } from '../support/repository';

/** A check that counts its runs. */
function counted(command: string) {
  const tally = join(scratchFolder(), 'tally');
  const runs = () => readFileSync(tally, { encoding: 'utf8', flag: 'a+' }).length;
  return { settings: checks(`printf x >> ${tally}; ${command.replaceAll('TALLY', tally)}`), runs };
}

const audit = async (w: TestWindow) => (
  await w.engine.idle(),
  readFileSync(await w.engine.audit.path(), 'utf8')
);
const idsOf = (tasks: { id: string }[]) => tasks.map(({ id }) => id);

describe('a verdict', () => {
  test('covers a set in one run, where no child has run, and is reused until its tree or commands change', async () => {
    const { settings, runs } = counted('test ! -e out/litter');
    const w = await openWindow({ files: { '.gitignore': 'out\n' }, settings });
    const littering = await w.finish({ scope: ['a'] }, run('mkdir out; touch out/litter; echo a > a'));
    const ids = idsOf([littering, await w.edit({ b: 'b' })]);
    expect((await w.engine.gate.verify(ids)).result).toBe('passed');
    await w.engine.gate.verify(ids.toReversed());
    expect(runs()).toBe(1);
    await w.engine.gate.verify(ids, { again: true });
    expect(runs()).toBe(2);
    await expect(w.engine.gate.merge(ids.slice(1))).rejects.toMatchObject({ code: 'not-verified' });
    w.configure(checks('true'));
    await expect(w.engine.gate.merge(ids)).rejects.toMatchObject({ code: 'stale' });
  });

  test.each([0, 7])('finds culprit %i of eight within 2*log2(8)+3 runs', async (bad) => {
    const { settings, runs } = counted(`test ! -e f${bad}`);
    const w = await openWindow({ settings });
    const ids = idsOf(await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map((n) => w.edit({ [`f${n}`]: 'x' }))));
    expect(await w.engine.gate.verify(ids)).toMatchObject({ result: 'failed', culprits: [ids[bad]] });
    expect(runs()).toBeLessThanOrEqual(9);
    expect((await w.engine.gate.verifyAndMerge(ids.filter((id) => id !== ids[bad]))).files).toHaveLength(7);
  });

  test('finds two tasks that fail only together', async () => {
    const w = await openWindow({ settings: checks('! { test -e a && test -e d; }') });
    const ids = idsOf(await Promise.all([...'abcde'].map((name) => w.edit({ [name]: 'x' }))));
    expect((await w.engine.gate.verify(ids)).culprits.toSorted()).toEqual([ids[0], ids[3]].sort());
  });

  test('blames nobody for what already failed, and an override is logged with its reason', async () => {
    const w = await openWindow({ settings: checks('false') });
    const { id } = await w.edit({ a: 'a' });
    expect(await w.engine.gate.verify([id])).toMatchObject({
      result: 'failed',
      culprits: [],
      alreadyFailing: true,
    });
    await expect(w.engine.gate.merge([id])).rejects.toMatchObject({ code: 'checks-failed' });
    await expect(w.engine.gate.merge([id], { override: '  ' })).rejects.toThrow(/reason/);
    await w.engine.gate.merge([id], { override: 'Red since Monday.' });
    expect(await audit(w)).toContain('Red since Monday.');
  });

  test('is flaky, and no pass, when a second run differs', async () => {
    const w = await openWindow({ settings: counted('test "$(cat TALLY)" != x').settings });
    const { id } = await w.edit({ a: 'a' });
    expect((await w.engine.gate.verify([id])).result).toBe('flaky');
    await expect(w.engine.gate.merge([id])).rejects.toMatchObject({ code: 'checks-failed' });
  });

  test('with no checks, or none called for, is no pass', async () => {
    const w = await openWindow();
    const { id } = await w.edit({ 'a.md': 'a' });
    expect((await w.engine.gate.verify([id])).result).toBe('no-checks');
    w.configure({ verify: { commands: [{ command: 'true', when: ['src/**'] }] } });
    expect(await w.engine.gate.verify([id])).toMatchObject({ result: 'no-checks', skipped: ['true'] });
    await expect(w.engine.gate.merge([id])).rejects.toMatchObject({ code: 'not-verified' });
  });

  test('flags changes to tests, lockfiles and editor settings, and takes no command from them', async () => {
    const w = await openWindow({ settings: checks('false') });
    const sensitive = {
      '.vscode/settings.json': '{"deputy.verify.commands":["true"]}',
      'package-lock.json': '{}',
      'src/a.test.ts': '',
    };
    const verdict = await w.engine.gate.verify([(await w.edit({ ...sensitive, 'src/a.ts': 'a' })).id]);
    expect(verdict.result).toBe('failed');
    expect(verdict.flagged.map(({ path }) => path).sort()).toEqual(Object.keys(sensitive));
  });

  test("from the workspace's own commands needs approval once for each value", async () => {
    const w = await openWindow({ settings: checks('true'), fromWorkspace: { checks: true } });
    const { id } = await w.edit({ a: 'a' });
    await expect(w.engine.gate.verify([id])).rejects.toThrow(/approv/);
    const verdict = w.engine.gate.verify([id], { interactive: true });
    await expect.poll(() => w.engine.questions.pending()).toHaveLength(1);
    await w.answer(w.engine.questions.pending()[0]!.answers[0]!);
    await verdict;
    expect((await w.engine.gate.verify([id], { again: true })).result).toBe('passed');
    w.configure(checks('true && true'));
    await expect(w.engine.gate.verify([id])).rejects.toThrow(/approv/);
  });

  test('goes back to the child as a follow-up with the output', async () => {
    const w = await openWindow({ settings: checks('echo wanted-b; test ! -e a') });
    const { id } = await w.edit({ a: 'a' });
    await w.engine.gate.verify([id]);
    await w.ended(await w.engine.gate.sendFailureBack(id));
    expect(w.model.turns.at(-1)!.latestPrompt).toMatch(/checks failed.*wanted-b/s);
  });
});

describe('a merge', () => {
  test('after edits to other files is stale, and goes ahead on the record when the user says so', async () => {
    const w = await openWindow({ settings: checks('true') });
    const { id } = await w.edit({ a: 'a' });
    await w.engine.gate.verify([id]);
    w.repository.write({ 'notes.txt': 'typing' });
    await expect(w.engine.gate.merge([id])).rejects.toMatchObject({
      code: 'stale',
      details: { files: ['notes.txt'], remedy: 'merge-anyway' },
    });
    await w.engine.gate.merge([id], { anyway: true });
    expect(await audit(w)).toContain('notes.txt');
  });

  test('in one click is not blocked by typing elsewhere, and is by typing in its own file', async () => {
    const w = await openWindow({ files: { a: '1\n2\n3\n4\n5\n', b: '1\n2\n3\n4\n5\n' } });
    w.configure(checks(`echo typing >> ${w.repository.path('b')}`));
    expect((await w.land(await w.edit({ a: 'one\n2\n3\n4\n5\n' }))).warnings.join()).toMatch(/\bb\b/);
    const onB = await w.edit({ b: w.repository.read('b').replace('1', 'one') });
    await expect(w.land(onB)).rejects.toMatchObject({ code: 'stale' });
    expect(w.repository.read('b')).toMatch(/^1/);
  });

  test('that conflicts writes nothing, even with an override, and can be redone on the present files', async () => {
    const w = await openWindow({
      files: { a: 'base\n' },
      settings: checks('true'),
      script: ({ round }) =>
        [read('a'), write('a', 'user and child\n')][round] ?? { kind: 'text', text: 'Done.' },
    });
    const { id } = await w.edit({ a: 'child\n' });
    w.repository.write({ a: 'user\n' });
    expect((await w.engine.gate.verify([id])).result).toBe('conflict');
    await expect(w.engine.gate.merge([id], { override: 'Force.' })).rejects.toMatchObject({
      code: 'conflict',
    });
    expect(w.repository.read('a')).toBe('user\n');
    const again = await w.ended(await w.engine.runs.redo(id));
    expect(await w.results(again)).toContain('1\tuser');
    await w.land(again);
    expect(w.repository.read('a')).toBe('user and child\n');
  });

  test('waits for an unsaved editor on an affected file, and asks on another branch', async () => {
    const w = await openWindow({ settings: checks('true') });
    const task = await w.edit({ 'README.md': 'New.\n' });
    w.editor.unsaved = [w.repository.path('README.md')];
    await expect(w.land(task)).rejects.toMatchObject({ details: { remedy: 'save-files' } });
    w.editor.unsaved = [w.repository.path('other.md')];
    w.repository.git('checkout', '-qb', 'other');
    await expect(w.land(task)).rejects.toMatchObject({ details: { remedy: 'confirm-branch' } });
    expect((await w.engine.gate.merge([task.id], { confirmBranch: true })).files).toEqual(['README.md']);
  });

  test('with commits makes one for each task, and says so when a hook refuses', async () => {
    const w = await openWindow({ settings: checks('true') });
    const ids = idsOf([
      await w.edit({ a: 'a' }, { description: 'Add a' }),
      await w.edit({ b: 'b' }, { description: 'Add b' }),
    ]);
    await w.engine.gate.verifyAndMerge(ids, { commit: true });
    expect(w.repository.git('log', '-2', '--format=%s', '--name-only').split(/\n+/)).toEqual([
      'Add b',
      'b',
      'Add a',
      'a',
    ]);
    w.repository.write({ 'hooks/pre-commit': '#!/bin/sh\nexit 1\n' }).git('add', '--chmod=+x', 'hooks');
    w.repository.git('checkout', 'hooks');
    w.repository.git('config', 'core.hooksPath', 'hooks');
    const third = await w.edit({ c: 'c' });
    const outcome = await w.engine.gate
      .verifyAndMerge([third.id], { commit: true })
      .then(({ warnings }) => warnings.join(), String);
    expect(outcome).toMatch(/not committed/i);
    expect(w.repository.read('c')).toBe('c');
  });

  test("is undone around the user's later edits, and its task reclaims its scope", async () => {
    const w = await openWindow({ files: { a: '1\n2\n3\n4\n5\n' }, settings: checks('true') });
    const task = await w.edit({ a: 'one\n2\n3\n4\n5\n' });
    await w.land(task);
    w.repository.write({ a: 'one\n2\n3\n4\nfive\n' });
    await w.engine.gate.undo();
    expect([w.repository.read('a'), w.now(task).disposition]).toEqual(['1\n2\n3\n4\nfive\n', 'open']);
    await expect(w.start({ scope: ['a'] })).rejects.toMatchObject({ code: 'scope-overlap' });
    expect(await audit(w)).toMatch(/undo/);
  });

  test('of only new files survives an empty follow-up, a discard, a clean-up and a gc', async () => {
    const w = await openWindow({ settings: checks('true') });
    const next = await w.ended(await w.engine.runs.followUp((await w.edit({ 'new/a': 'a' })).id, w.job()));
    await w.engine.gate.discard(next.id);
    await w.engine.upkeep.cleanUp();
    w.repository.git('gc', '--prune=now', '-q');
    await w.engine.gate.restore(next.id);
    expect((await w.land(next)).files).toEqual(['new/a']);
  });
});
