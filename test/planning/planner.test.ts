import { expect, test } from 'vitest';
import { validatePlan } from '../../src/planning/gate';
import { makePlan } from '../../src/planning/planner';
import { openWindow } from '../support/engine';
import { call, inOrder } from '../support/scripted-model';

const step = (id: string, more: object = {}) => ({
  id,
  description: `Step ${id}`,
  route: 'delegate',
  prompt: 'Fix the bug.',
  ...more,
});
const submit = (...steps: object[]) => call('submit_plan', { steps });

test('a question or a single change is one step, with no model call', async () => {
  const w = await openWindow();
  const routes = async (objective: string) =>
    (await makePlan(w.engine, objective)).steps
      .map(({ route, scope }) => `${route} ${scope.length > 0}`)
      .join();
  for (const research of ['Research credit scoring papers', 'Summarize subscription pricing'])
    expect(await routes(research)).toBe('delegate false');
  for (const coding of [
    'Add JWT auth to the server',
    'Delete the old migrations',
    'Update the project README',
    'Fix the total in src/cart.js and add a test in test/cart.test.js',
  ])
    expect(await routes(coding)).toBe('delegate true');
  w.configure({ codingPolicy: 'direct' });
  expect(await routes('Add JWT auth to the server')).toMatch(/^direct/);
  expect(w.model.requests).toEqual([]);
});

test('several changes are split by a planner that sees the files of each', async () => {
  const crowd = Array.from({ length: 30 }, (_, n) => [`lib/a${n}.js`, 'other();\n']);
  const w = await openWindow({
    files: { ...Object.fromEntries(crowd), 'lib/zone.js': 'function addTax() {}\n', 'test/zone.test.js': '' },
    script: () => submit(step('tax', { scope: ['lib/zone.js'] }), step('docs', { scope: ['README.md'] })),
  });
  for (const objective of [
    'Split this into parallel tasks: 1. Round in addTax 2. Write a README.md',
    'Fix addTax. Update the docs.',
    'Add logging to lib/a1.js and lib/a2.js',
  ])
    expect((await makePlan(w.engine, objective)).steps.map(({ after }) => after)).toEqual([[], []]);
  expect(w.model.turns[0]!.prompt).toContain('Round in addTax\n  lib/zone.js test/zone.test.js');
});

test('a model splits unknown work, gets one repair round, and the gate corrects it', async () => {
  const cycle = submit(step('a', { after: ['b'] }), step('b', { after: ['a'] }));
  const sloppy = submit(
    step('a', { scope: ['src'] }),
    step('b', { scope: ['src/x.js'], agent: 'ghost' }),
    step('c'),
  );
  const w = await openWindow({ script: inOrder(cycle, sloppy, cycle) });
  const [, second, third] = (await makePlan(w.engine, 'Behebe den Fehler im Warenkorb')).steps;
  expect(w.model.turns[0]!.prompt).toContain('README.md');
  expect(second).toMatchObject({
    after: ['a'],
    corrections: [expect.stringContaining('ghost'), expect.anything()],
  });
  expect(third).toMatchObject({ route: 'direct', corrections: [expect.stringContaining('was delegate')] });
  await expect(makePlan(w.engine, 'Behebe den Fehler im Warenkorb')).rejects.toThrow('cycle');
  expect([w.model.requests.length, w.engine.tasks.list()]).toEqual([4, []]);
});

test('globs that meet only in names that do not exist are narrowed, and a shared file orders its steps', async () => {
  const { engine } = await openWindow({ files: { 'test/help.js': '', 'test/option.js': '' } });
  const { steps } = await validatePlan(engine, [
    step('a', { scope: ['test/*help*'] }),
    step('b', { scope: ['test/*option*'] }),
    step('c', { scope: ['test/help.js'] }),
  ]);
  expect(steps.map(({ scope, after }) => [scope, after])).toEqual([
    [['test/*help*'], []],
    [['test/option.js'], []],
    [['test/help.js'], ['a']],
  ]);
  expect(steps[1]!.corrections).toEqual([expect.stringContaining('[FIXED: was scope test/*option*]')]);
  expect((await validatePlan(engine, steps)).steps.flatMap(({ corrections }) => corrections)).toEqual([]);
});
