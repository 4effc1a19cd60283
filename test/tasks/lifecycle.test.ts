import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checks, gate, openWindow, read, run, write } from '../support/engine';
import { call, hang, report, say } from '../support/scripted-model';

describe('a task', () => {
  test('goes from a request to landed bytes, and touches nothing before the merge', async () => {
    const w = await openWindow({ files: { 'a.txt': 'one\n' }, settings: checks('grep two a.txt') });
    const task = await w.finish(
      { scope: ['a.txt'] },
      read('a.txt'),
      call('edit_file', { path: 'a.txt', oldText: 'one', newText: 'two' }),
    );
    expect(task).toMatchObject({ status: 'completed', disposition: 'open', changedFiles: ['a.txt'] });
    expect(task.name).toMatch(/^[a-z]+-[a-z]+$/);
    expect(w.repository.read('a.txt')).toBe('one\n');
    await expect(w.engine.gate.merge([task.id])).rejects.toMatchObject({ code: 'not-verified' });

    expect((await w.engine.gate.verify([task.id])).result).toBe('passed');
    expect((await w.engine.gate.merge([task.id])).files).toEqual(['a.txt']);
    expect(w.repository.read('a.txt')).toBe('two\n');
    expect(w.now(task).disposition).toBe('merged');
  });

  test('starts from uncommitted and untracked files, and not from ignored ones', async () => {
    const w = await openWindow({ files: { 'a.txt': 'old\n', '.gitignore': '.env\n' } });
    w.repository.write({ 'a.txt': 'edited\n', 'new.txt': 'untracked\n', '.env': 'secret\n' });
    const task = await w.finish({}, [read('a.txt'), read('new.txt'), read('.env')]);
    expect((await w.results(task)).slice(0, 3)).toEqual([
      '1\tedited',
      '1\tuntracked',
      expect.stringContaining('does not exist'),
    ]);
  });

  test('with no scope has no write tools and no checkout', async () => {
    const w = await openWindow();
    const task = await w.finish({}, write('a.txt', 'x'));
    expect(w.model.turns[0]!.tools).not.toContain('write_file');
    expect((await w.results(task))[0]).toContain('not available');
    expect(task).toMatchObject({ changedFiles: [], worktree: undefined });
    expect(w.repository.git('worktree', 'list').split('\n')).toHaveLength(1);
  });

  test('queues past maxParallel, and starts when a slot is free', async () => {
    const w = await openWindow({ settings: { maxParallel: 1 } });
    const held = gate();
    const first = await w.start({}, held.round);
    const second = await w.start({});
    await held.reached;
    expect([w.now(first).status, w.now(second).status]).toEqual(['running', 'queued']);
    held.open();
    expect((await w.ended(second)).status).toBe('completed');
  });

  test.each([
    [[], 15],
    [['a.txt'], 40],
  ])('with the scope %j is partial after %i rounds', async (scope, rounds) => {
    const w = await openWindow({
      script: ({ tools, round }) =>
        tools.length === 1 ? report('Half done.') : call('read_file', { path: `${round}.txt` }),
    });
    const task = await w.ended(
      await w.engine.runs.delegate({ description: 'Go on', prompt: 'Go on', scope }),
    );
    expect(task).toMatchObject({ status: 'partial', summary: 'Half done.' });
    expect(w.model.requests).toHaveLength(rounds);
  });

  test('that claims success and changed nothing is not a success, and frees its scope', async () => {
    const w = await openWindow();
    const task = await w.finish({ scope: ['src'] }, say('I fixed it.'));
    expect(task).toMatchObject({ status: 'partial', error: expect.stringContaining('changed no file') });
    expect((await w.edit({ 'src/a': 'x' })).status).toBe('completed');
  });

  test('is stopped at once though its stream ignores that, and keeps its edits', async () => {
    const w = await openWindow();
    const task = await w.start({ scope: ['a.txt'] }, write('a.txt', 'x'), hang);
    const sibling = await w.start({});
    await expect.poll(() => w.model.turns.some((turn) => turn.round === 1)).toBe(true);
    await w.engine.runs.cancel(task.id);
    expect(w.now(task)).toMatchObject({ status: 'cancelled', changedFiles: ['a.txt'] });
    expect((await w.ended(sibling)).status).toBe('completed');
  });

  test('that is stopped takes its background processes with it', async () => {
    const w = await openWindow();
    const file = join(w.userDir, 'pid');
    const task = await w.start({ agent: 'investigator' }, run(`sleep 300 & echo $! > ${file}; wait`));
    await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/\d\n/);
    await w.engine.runs.cancel(task.id);
    const status = `/proc/${readFileSync(file, 'utf8').trim()}/cmdline`;
    expect(existsSync(status) && readFileSync(status, 'utf8')).toBeFalsy();
  });

  test.each([
    [{ prompt: ' ' }, 'invalid-request'],
    [{ prompt: 'x'.repeat(200_001) }, 'limit-exceeded'],
    [{ agent: 'nobody' }, 'unknown-agent'],
    [{ agent: 'explorer', scope: ['a'] }, 'invalid-request'],
    [{ scope: ['../a'] }, 'invalid-request'],
    [{ after: ['nothing'] }, 'unknown-task'],
    [{ inputs: ['missing.txt'] }, 'invalid-request'],
    [{ model: 'absent' }, 'no-model'],
  ])('is refused for request %#, which leaves nothing behind', async (request, code) => {
    const w = await openWindow();
    await expect(w.engine.runs.delegate({ description: 'A', prompt: 'B', ...request })).rejects.toMatchObject(
      {
        code,
      },
    );
    expect(w.engine.tasks.list()).toEqual([]);
    expect(w.repository.git('for-each-ref', 'refs/deputy')).toBe('');
  });

  test('is never delegated with a scope under the direct policy', async () => {
    const w = await openWindow({ settings: { codingPolicy: 'direct' } });
    await expect(w.start({ scope: ['a'] })).rejects.toThrow('codingPolicy');
  });

  test('does not run in an untrusted workspace', async () => {
    const w = await openWindow();
    w.editor.trusted = false;
    await expect(w.engines.open()).rejects.toThrow('not trusted');
  });
});

describe('a follow-up', () => {
  test('inherits the conversation, changes and scope, and keeps them though it changes nothing', async () => {
    const w = await openWindow({ settings: checks('true') });
    const first = await w.edit({ 'new.txt': 'work\n' }, { prompt: 'The first wish' });
    const next = await w.ended(await w.engine.runs.followUp(first.id, w.job(read('new.txt'))));
    expect(w.model.turns.at(-1)!.prompt).toContain('The first wish');
    expect(w.model.turns.at(-1)!.lastResults).toEqual(['1\twork']);
    expect(next).toMatchObject({ scope: ['new.txt'], changedFiles: ['new.txt'] });
    expect(w.now(first)).toMatchObject({ status: 'completed', disposition: 'superseded' });

    await w.engine.upkeep.cleanUp();
    await w.land(next);
    expect(w.repository.read('new.txt')).toBe('work\n');
  });

  test('is refused while the task runs, and on a handle that was already continued', async () => {
    const w = await openWindow();
    const held = gate();
    const task = await w.start({}, held.round);
    await expect(w.engine.runs.followUp(task.id, 'More')).rejects.toMatchObject({ code: 'in-use' });
    held.open();
    await w.ended(task);
    const next = await w.engine.runs.followUp(task.id, 'More');
    await expect(w.engine.runs.followUp(task.id, 'Again')).rejects.toThrow(next.name);
  });
});

describe('after a reload', () => {
  test('tasks, transcripts and verdicts are there', async () => {
    const w = await openWindow({ settings: checks('true') });
    const task = await w.edit({ 'a.txt': 'x\n' });
    await w.engine.gate.verify([task.id]);
    const transcript = await w.engine.tasks.transcript(task.id);

    const next = await w.reload();
    expect(next.now(task)).toEqual(task);
    expect(await next.engine.tasks.transcript(task.id)).toEqual(transcript);
    await next.engine.gate.merge([task.id]);
    expect(next.repository.read('a.txt')).toBe('x\n');
  });

  test('a running task is interrupted, and resumes with its edits', async () => {
    const w = await openWindow({ script: () => [write('b.txt', 'second'), report('Done.')] });
    const held = gate();
    const task = await w.start({ scope: ['*.txt'] }, write('a.txt', 'first'), held.round);
    await held.reached;

    const next = await w.reload();
    expect(next.now(task)).toMatchObject({ status: 'interrupted', changedFiles: ['a.txt'] });
    const resumed = await next.ended(await next.engine.runs.resume(task.id));
    expect(resumed).toMatchObject({ status: 'completed', changedFiles: ['a.txt', 'b.txt'] });
  });
});
