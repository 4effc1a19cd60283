import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apiCalls } from '../../src/api/calls';
import { mergeStepOf } from '../../src/panel/merge/merge-step';
import { checks, openWindow } from '../support/engine';
import type { TestWindow } from '../support/engine';
import { scratchFolder } from '../support/repository';

const files = { code: 'one\n', 'test/one': 'grep -q one code\n' };
const ALL_TESTS = 'for each in test/*; do sh -x "$each" || exit 1; done';

const stepOf = async ({ engine }: TestWindow, id: string) =>
  mergeStepOf(engine, [id], await engine.gate.preview([id]));

test('a pass says whether its tests need its code, and whether the original tests still hold', async () => {
  const w = await openWindow({ files, settings: checks(ALL_TESTS) });
  const cases: [Record<string, string>, string, string, RegExp][] = [
    [{ code: 'one two\n' }, 'none', 'unchanged', /^muted It changes no test/],
    [{ code: 'one two\n', 'test/two': 'grep -q two code' }, 'shown', 'unchanged', /^good Its new tests fail/],
    [{ code: 'one two\n', 'test/one': 'grep -q o code' }, 'not-shown', 'passed', /^warning .* pass even/],
    [{ 'test/two': 'true' }, 'not-shown', 'unchanged', /^good It only adds tests/],
    [{ code: 'broken\n', 'test/one': 'true' }, 'not-shown', 'failed', /^warning Your original tests fail/],
  ];
  for (const [edits, proof, original, line] of cases) {
    const { id } = await w.edit(edits);
    const { result, tests } = await apiCalls(w.engines).verify([id]);
    expect({ result, tests }).toEqual({ result: 'passed', tests: { proof, original } });
    const step = await stepOf(w, id);
    expect(`${step.facts[0]?.tone} ${step.facts[0]?.text}`).toMatch(line);
    expect(step.checks[1]?.output).toBe(original === 'failed' ? '+ grep -q one code\n' : undefined);
    await w.engine.gate.discard(id);
  }
});

test('runs that only inform hold up neither a verdict nor a merge, and a later call adds what they find', async () => {
  const folder = scratchFolder();
  const [log, go] = [join(folder, 'log'), join(folder, 'go')];
  const hang = `if test -e test/two && ! grep -q two code; then echo half >> ${log}; until test -e ${go}; do sleep 0.05; done; fi`;
  const w = await openWindow({ files, settings: checks(`${hang}; ${ALL_TESTS}`) });
  const api = apiCalls(w.engines);
  const halves = () => (existsSync(log) ? readFileSync(log, 'utf8').split('\n').length - 1 : 0);
  const { id } = await w.edit({ code: 'one two\n', 'test/two': 'grep -q two code' });
  const other = await w.edit({ other: 'x' });

  expect(await api.verify([id], { tests: false })).not.toHaveProperty('tests');
  expect((await stepOf(w, id)).facts[0]?.offers).toMatchObject([{ action: { kind: 'verify' } }]);
  const waiting = api.verify([id]);
  await expect.poll(halves).toBe(1);
  expect(await stepOf(w, id)).toMatchObject({ headline: { text: 'Checks passed' } });
  expect((await api.verify([other.id])).result).toBe('passed');
  await expect.poll(halves).toBe(2);
  await api.merge([id]);
  expect(await waiting).toEqual({ result: 'passed', checks: expect.anything(), culprits: [], notes: [] });

  await api.undoMerge();
  writeFileSync(go, '');
  expect((await api.verify([id])).tests).toEqual({ proof: 'shown', original: 'unchanged' });
  const reloaded = await w.reload();
  expect((await apiCalls(reloaded.engines).verify([id])).tests?.proof).toBe('shown');
  expect(halves()).toBe(3);
});
