import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { prefixOf } from '../../src/shell/prefix';
import { gate, openWindow, run, write } from '../support/engine';
import { scratchFolder } from '../support/repository';
import { call } from '../support/scripted-model';

test('only one plain run of a known runner has a prefix', () => {
  expect(
    ['npm test', 'npm run lint -- a.js', 'npx vitest run -t "a b" 2>&1 | tail -20'].map(prefixOf),
  ).toEqual(['npm test', 'npm run lint', 'npx vitest']);
  const others = [
    'npm testing',
    'npm run',
    'npx other',
    'node a.js',
    'A=1 npm test',
    'npm test | sh',
    'npm test\nls',
  ];
  const chained = ['; ls', '&& ls', '> a', '$(ls)', '`ls`', '%A%', '| tail -1 a'].map(
    (rest) => `npm test ${rest}`,
  );
  expect([...others, ...chained].filter(prefixOf)).toEqual([]);
});

test('one answer allows sandboxed commands for a task, a repository or always, and never any outside it', async () => {
  const settings = { approvals: 'ask', sandbox: 'auto' } as const;
  const w = await openWindow({ settings });
  const ask = (...commands: string[]) =>
    w.start({ agent: 'investigator' }, ...commands.map((each) => run(each)));
  const first = await ask('echo 1', 'echo 2');
  await w.answer('sandbox-task');
  await w.ended(first);
  const beside = await openWindow({ settings, userDir: w.userDir, repository: w.repository });
  await beside.ended(await beside.engine.runs.followUp(first.id, beside.job(run('echo 3'))));

  const both = [await ask('echo 4'), await ask('echo 5')];
  await expect.poll(() => w.engine.questions.pending()).toHaveLength(2);
  await w.answer('sandbox-repository');
  for (const task of both) expect((await w.results(await w.ended(task)))[0]).toMatch(/^Exit code 0/);

  const other = await openWindow({ settings, userDir: w.userDir });
  const there = await other.start({ agent: 'investigator' }, run('echo 6'));
  await other.answer('sandbox-always');
  await other.ended(there);
  const third = await openWindow({ settings, userDir: w.userDir });
  await third.finish({ agent: 'investigator' }, run('echo 7'));

  w.configure({ sandbox: 'off' });
  const outside = await ask('make test -v', 'make test --version 2>&1 | head -1', 'make test; echo 8');
  const card = await w.answer('allow-prefix');
  expect([card.prefix, card.answers.includes('sandbox-task')]).toEqual(['make test', false]);
  expect((await w.answer('decline')).subject).toBe('make test; echo 8');
  await w.ended(outside);
});

test("run_checks runs the checks that the child's changes call for, unasked in the sandbox", async () => {
  const commands = ['! grep -H BAD "$PWD/a"', { command: 'false', when: ['docs/**'] }];
  const w = await openWindow({ settings: { approvals: 'ask', sandbox: 'auto', verify: { commands } } });
  const check = call('run_checks', {});
  const results = await w.results(
    await w.finish({ scope: ['a'] }, write('a', 'BAD'), check, write('a', 'ok'), check),
  );
  expect(results[1]).toMatch(/^Failed: .*\nExit code 1.\na:BAD\nSkipped.*: false$/);
  expect(results[3]).toMatch(/^Passed: /);
  w.configure({ sandbox: 'off' });
  const task = await w.start({ scope: ['b'] }, write('b', 'b'), check);
  expect((await w.answer('decline')).subject).toContain('grep');
  expect((await w.results(await w.ended(task)))[1]).toMatch(/declined/);
});

test("set-up starts with the task, and its files and the child's are kept apart", async () => {
  const folder = scratchFolder();
  const [log, go] = [join(folder, 'log'), join(folder, 'go')];
  const setup = `mkdir -p new; echo s | tee new/made README.md >> ${log}; until test -e ${go}; do sleep 0.05; done`;
  const w = await openWindow({ files: { 'README.md': '', a: '' }, settings: { worktree: { setup } } });
  const [reading, written] = [
    gate([write('a', 'child'), write('new/b', 'child')]),
    gate(run('cat a new/* README.md')),
  ];
  const task = await w.start({ scope: ['**'] }, reading.round, written.round);
  await expect.poll(() => existsSync(log)).toBe(true);
  reading.open();
  await written.reached;
  writeFileSync(go, '');
  written.open();
  expect((await w.ended(task)).changedFiles).toEqual(['a', 'new/b']);
  expect((await w.results(task))[2]).toMatch(/\nchildchilds$/);
  expect(readFileSync(log, 'utf8')).toBe('s\n');

  // One that never ends holds up neither a change to a manifest nor the task's end.
  await w.engine.gate.discard(task.id);
  w.configure({ worktree: { setup: `touch half ${log}-2; sleep 600` } });
  const held = gate(write('package.json', '{}'));
  const next = await w.start({ scope: ['**'] }, held.round, run('true'));
  await expect.poll(() => existsSync(`${log}-2`)).toBe(true);
  held.open();
  expect((await w.answer('decline')).title).toMatch(/changed inputs/);
  expect((await w.ended(next)).changedFiles).toEqual(['package.json']);
});
