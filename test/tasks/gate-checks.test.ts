import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checks, openWindow } from '../support/engine';
import { scratchFolder, UserRepository } from '../support/repository';

const lines = (first: string, last: string) => `${first}\n2\n3\n4\n${last}\n`;

test('a check that changes tracked files has not passed, and its changes can be taken into the result', async () => {
  const w = await openWindow({
    files: { a: lines('1', '5'), generated: 'old\n', other: 'x\n' },
    settings: checks('sed -i s/BAD/good/ a; head -1 a > generated; echo junk > untracked', '! grep -q BAD a'),
  });
  const { id } = await w.edit({ a: lines('BAD', '5') });
  w.repository.write({ a: lines('1', 'BAD too') });
  const verdict = await w.engine.gate.verify([id]);
  expect(verdict).toMatchObject({ result: 'failed', culprits: [], rewritten: ['a', 'generated'] });
  expect(verdict.notes.join()).toContain('changed a, generated');
  await expect(w.engine.gate.merge([id])).rejects.toMatchObject({
    code: 'checks-failed',
    details: { files: ['a', 'generated'] },
  });

  const holder = await w.edit({ generated: 'mine\n' });
  await expect(w.engine.gate.takeCheckChanges([id])).rejects.toMatchObject({ code: 'scope-overlap' });
  await w.engine.gate.discard(holder.id);
  expect((await w.engine.gate.takeCheckChanges([id]))?.result).toBe('passed');
  expect((await w.engine.gate.merge([id])).files).toEqual(['a', 'generated']);
  expect([w.repository.read('a'), w.repository.read('generated')]).toEqual([
    lines('good', 'good too'),
    'good\n',
  ]);
});

test('with no sandbox, a verdict names each way by which its checks could reach the checkout', async () => {
  const repository = UserRepository.create({ 'src/shop.py': '' });
  symlinkSync(repository.path('src'), repository.path('linked'));
  const python = new UserRepository(scratchFolder()).write({
    'lib/python3.12/site-packages/__editable__.shop.pth': `${repository.path('src')}\n`,
    'lib/python3.12/site-packages/neighbour.pth': `${repository.root}-other\n`,
  });
  const w = await openWindow({
    repository,
    settings: checks(`true ${python.path('bin/pytest')}`, `test -d ${repository.path('src')}`),
  });
  const { notes } = await w.engine.gate.verify([(await w.edit({ 'src/shop.py': 'broken' })).id]);
  expect(notes.join()).toMatch(/your own checkout.*test -d.*__editable__\.shop\.pth, the link linked\.$/);
});

test('a failure shows at once, and is looked into with that check alone, the task that it names first', async () => {
  const folder = scratchFolder();
  const [log, go] = [join(folder, 'log'), join(folder, 'go')];
  const w = await openWindow({
    settings: checks(
      `printf s >> ${log}`,
      `printf l >> ${log}; ! grep -sH BAD "$PWD/f3"`,
      `until test -e ${go}; do sleep 0.05; done`,
    ),
  });
  const tasks = await Promise.all([0, 1, 2, 3, 4].map((n) => w.edit({ [`f${n}`]: n === 3 ? 'BAD' : 'x' })));
  const verdict = w.engine.gate.verify(tasks.map(({ id }) => id));
  await expect
    .poll(() => w.engine.gate.checkRuns()[0]?.checks[1])
    .toMatchObject({ exitCode: 1, output: 'f3:BAD\n' });
  const shown = new Set<unknown>();
  w.engine.onDidChange(() => w.engine.gate.checkRuns().forEach((run) => shown.add(run.checks[1]?.exitCode)));
  writeFileSync(go, '');
  expect(await verdict).toMatchObject({ result: 'failed', culprits: [tasks[3]!.id] });
  expect([readFileSync(log, 'utf8'), [...shown]]).toEqual(['sllll', [1]]);
});

test('a check that needs an earlier one to build still finds its culprit', async () => {
  const w = await openWindow({
    settings: checks('cat README.md a b > built; true', 'test -e built && ! grep -q BAD built'),
  });
  const [good, bad] = [await w.edit({ a: 'x' }), await w.edit({ b: 'BAD' })];
  expect(await w.engine.gate.verify([good.id, bad.id])).toMatchObject({
    culprits: [bad.id],
    alreadyFailing: false,
  });
  expect(existsSync(w.repository.path('built'))).toBe(false);
});
