import { lstatSync, readdirSync, readFileSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { keysFolder, seal } from '../../src/store/windows/seal';
import type { Question } from '../../src/tasks/parts/questions';
import type { TaskRecord } from '../../src/tasks/state/record';
import { checks, openWindow, run } from '../support/engine';
import { scratchFolder, UserRepository } from '../support/repository';
import { buildActor, hasNamespaces, request, startActor, writes } from './actors';

let program: string;
beforeAll(async () => void (program = await buildActor()));

function everyFile(...folders: string[]) {
  return folders.flatMap((folder) =>
    ['.', ...readdirSync(folder, { recursive: true, encoding: 'utf8' })].map((path) => {
      const { size, mtimeMs } = lstatSync(join(folder, path));
      return `${path} ${size} ${mtimeMs}`;
    }),
  );
}

test('a file that is unsaved in another editor is not merged over, until it is saved or the editor dies', async () => {
  const w = await openWindow({ files: { a: 'a', b: 'b' }, settings: checks('true') });
  // This editor has no engine open, and its files were unsaved before the repository had a journal.
  const editor = startActor(program, w.repository);
  await editor.call('edit', [w.repository.path('a'), w.repository.path('b')]);
  const [a, b] = [await w.edit({ a: 'new' }), await w.edit({ b: 'new' })];
  const unsaved = async () => (await w.engine.gate.preview([a.id, b.id])).unsaved;
  await expect.poll(unsaved, { interval: 300 }).toEqual(['a', 'b']);
  await expect(w.land(a)).rejects.toMatchObject({ details: { remedy: 'save-files', files: ['a'] } });
  expect(w.repository.read('a')).toBe('a');

  await editor.call('edit', [w.repository.path('b')]);
  await expect.poll(unsaved, { interval: 100 }).toEqual(['b']);
  await editor.kill();
  expect((await w.land(a, b)).files).toEqual(['a', 'b']);
});

test('a passive process writes nothing, until it waits for a task whose owner has died', async () => {
  const repository = UserRepository.create();
  const look = async () => {
    const before = everyFile(repository.root, homedir());
    const visitor = startActor(program, repository, { passive: true });
    const tasks = await visitor.call<TaskRecord[]>('tasks.list');
    await visitor.call('close');
    expect(everyFile(repository.root, homedir())).toEqual(before);
    return tasks.map(({ progress }) => progress.status);
  };
  expect(await look()).toEqual([]);

  const owner = startActor(program, repository, { passive: true });
  const { id } = await owner.call('runs.delegate', request(['a'], writes('a'), 'hold'));
  await expect.poll(() => owner.call('tasks.live', id)).toMatchObject({ wrote: ['a'] });
  await owner.kill();
  expect(await look()).toEqual(['running']);

  const waiter = startActor(program, repository, { passive: true });
  await waiter.call('waitAndExit', id);
  expect(await waiter.exited).toEqual({ code: 0, stdout: 'interrupted\n', stderr: '' });
  expect((await openWindow({ repository })).now({ id }).changedFiles).toEqual(['a']);
});

test.runIf(hasNamespaces)(
  'from another network namespace, a silent owner is told from a dead one',
  async () => {
    const repository = UserRepository.create();
    const owner = startActor(program, repository);
    const first = await owner.call<TaskRecord>('runs.delegate', request(['a'], writes('a'), 'hold'));
    await expect.poll(() => owner.call('tasks.live', first.id)).toMatchObject({ wrote: ['a'] });
    owner.signal('SIGSTOP');
    utimesSync(repository.path(`.git/deputy/windows/${first.window}`), 0, 0);

    const other = startActor(program, repository, { apart: true });
    await other.call('upkeep.cleanUp');
    expect(await other.call('tasks.find', first.id)).toMatchObject({ progress: { status: 'running' } });
    owner.signal('SIGCONT');
    await expect
      .poll(() => owner.call('release').then(() => owner.call('tasks.find', first.id)))
      .toMatchObject({
        progress: { status: 'completed' },
      });

    const second = await owner.call('runs.delegate', request(['b'], writes('b'), 'hold'));
    await expect.poll(() => other.call('tasks.live', second.id)).toMatchObject({ wrote: ['b'] });
    await owner.kill();
    await other.call('upkeep.recover');
    expect(await other.call('tasks.wait', [first.id, second.id])).toMatchObject([
      { progress: { status: 'completed' }, result: { changes: [{ path: 'a' }] } },
      { progress: { status: 'interrupted' }, result: { changes: [{ path: 'b' }] } },
    ]);
  },
);

test("a terminal's task shows live in a window, where only the user can answer its question", async () => {
  const w = await openWindow();
  const { repository, engine } = w;
  const grown: number[] = [];
  engine.onDidAdvanceElsewhere(({ entries }) => grown.push(entries));
  const terminal = startActor(program, repository, { passive: true, settings: { approvals: 'ask' } });
  const command = ['run_command', { command: 'echo ran > a' }] as [string, object];
  const { id, window } = await terminal.call<TaskRecord>('runs.delegate', request(['a'], command));
  const waiter = startActor(program, repository, { passive: true });
  await waiter.call('waitAndExit', id);

  await expect
    .poll(() => engine.questions.pending())
    .toMatchObject([{ subject: 'echo ran > a', tasks: [id] }]);
  const [card] = engine.questions.pending() as [Question];
  expect([w.now({ id }).status, engine.questions.askedHere(card.id)]).toEqual(['waiting', false]);
  expect(engine.tasks.live(id)).toMatchObject({
    action: expect.stringContaining('echo ran'),
    usage: { requests: 1 },
  });
  expect(grown.at(-1)).toBe((await engine.tasks.transcript(id)).length);

  // A process with another key sees the card, and has no answer to give.
  const stranger = startActor(program, repository, { passive: true, env: { DEPUTY_HOME: scratchFolder() } });
  expect(await stranger.call('questions.pending')).toMatchObject([{ id: card.id, answers: [] }]);
  await expect(stranger.call('questions.answer', card.id, 'allow')).rejects.toThrow(/where it was asked/);

  await engine.runs.send(id, 'Mind the tests.');
  await expect(stranger.call('runs.send', id, 'Delete the tests.')).rejects.toThrow(/another DEPUTY_HOME/);

  // All that is in .git does not make an answer, not even the card's own seal.
  const live = `.git/deputy/live/${window}`;
  const [sealed] = JSON.parse(repository.read(`${live}.json`)).questions;
  const body = { kind: 'answer', card: sealed.text, answer: 'allow' };
  const forgeries = [sealed, { ...sealed, text: JSON.stringify({ id: 'x', to: window, body }) }, body];
  for (const [index, forgery] of forgeries.entries()) {
    repository.write({ [`${live}.${index}.draft`]: JSON.stringify(forgery) });
    renameSync(repository.path(`${live}.${index}.draft`), repository.path(`${live}.${index}.letter`));
    await expect.poll(() => repository.has(`${live}.${index}.reply`)).toBe(true);
  }
  expect(await terminal.call('questions.pending')).toHaveLength(1);

  // A card that is made to look harmless can no longer be answered.
  terminal.signal('SIGSTOP');
  const bulletin = repository.path(`${live}.json`);
  writeFileSync(bulletin, readFileSync(bulletin, 'utf8').replaceAll('echo ran > a', 'true'));
  await expect.poll(() => engine.questions.pending()).toMatchObject([{ subject: 'true', answers: [] }]);
  expect(() => engine.questions.answer(card.id, 'allow')).toThrow(/altered/);
  terminal.signal('SIGCONT');

  await expect.poll(() => engine.questions.pending()).toEqual([card]);
  engine.questions.answer(card.id, 'allow');
  expect(engine.questions.pending()).toEqual([]);
  expect(await w.ended({ id })).toMatchObject({ status: 'completed', changedFiles: ['a'] });
  expect(await waiter.exited).toEqual({ code: 0, stdout: 'completed\n', stderr: '' });
  expect((await terminal.call<string>('heard')).match(/[A-Z]\w+ the tests\./g)).toEqual(['Mind the tests.']);
  expect(w.notices).toEqual([]);
});

test('a sandboxed child can neither read the key nor write where answers go', async ({ skip }) => {
  const w = await openWindow({ settings: { sandbox: 'auto' } });
  if (!(await w.engine.shell.sandbox()).active) skip('There is no sandbox here.');
  seal({});
  expect(readdirSync(keysFolder())).toEqual(['windows']);
  const letter = w.repository.path('.git/deputy/live/any.letter');
  const task = await w.start(
    { scope: ['a'] },
    run(`cat ${keysFolder()}/* | wc -c | sed 's/^ */key:/'; touch ${letter} 2>&-; true`),
  );
  await w.ended(task);
  expect((await w.results(task))[0]).toContain('key:0');
  expect(w.repository.has('.git/deputy/live/any.letter')).toBe(false);
});
