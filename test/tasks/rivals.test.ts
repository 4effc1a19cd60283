import { expect, test } from 'vitest';
import { apiCalls } from '../../src/api/calls';
import { checks, gate, openWindow, write, type TestWindow } from '../support/engine';
import { inOrder, report, ScriptedModel, type Script, type Step } from '../support/scripted-model';

const FILES = { 'src/abs': 'echo $1\n', 'test/zero.test.sh': '[ $(sh src/abs 0) = 0 ]\n', other: 'old\n' };
const REQUEST = { description: 'Absolute value', prompt: 'Make it absolute.', scope: ['src', 'test'] };
const EVERY_TEST = checks('for each in test/*; do sh $each || exit 1; done');

const testOf = (name: string, from: number) =>
  write(`test/${name}.test.sh`, `[ $(sh src/abs ${from}) = ${Math.abs(from)} ]\n`);
const RIGHT = [write('src/abs', '# Drops the sign.\necho ${1#-}\n'), testOf('seven', -7)];
const NARROW = [write('src/abs', '[ $1 = -1 ] && echo 1 || echo $1\n'), testOf('one', -1)];
const WEAKENED = [write('src/abs', 'echo 7\n'), write('test/zero.test.sh', 'true\n'), testOf('seven', -7)];
const BROKEN = [write('src/abs', 'exit 1\n')];

/** Each attempt has a model of its own. */
async function contest(...plays: (Step[] | Script)[]) {
  const models = plays.map(
    (play, n) =>
      new ScriptedModel(typeof play === 'function' ? play : inOrder(play, report('Done.')), { id: `m${n}` }),
  );
  const w = await openWindow({ files: FILES, models, settings: EVERY_TEST });
  const api = apiCalls(w.engines);
  const rivals = models.map(({ id }) => ({ model: id }));
  const ids = (await api.compete(REQUEST, rivals)).map(({ id }) => id);
  return { w, api, ids, models };
}

const fates = (w: TestWindow, ids: string[]) => ids.map((id) => w.now({ id }).disposition);

test('attempts are ranked by the verdict, the original tests and the tests of the others, with no request', async () => {
  const { w, api, ids, models } = await contest([], BROKEN, WEAKENED, NARROW, RIGHT);
  await api.wait(ids);
  expect(new Set(ids.map((id) => w.engine.tasks.find(id)!.snapshot.commit)).size).toBe(1);
  const requests = () => models.map((model) => model.turns.length);
  const before = requests();
  const ranked = await api.rank(ids);
  expect(ranked.map(({ id }) => id)).toEqual(ids.toReversed());
  expect(requests()).toEqual(before);
  const [, , weakened, narrow, right] = ids.map((id) => w.now({ id }).name);
  expect(ranked.map(({ verdict }) => verdict.result)).toEqual([
    'passed',
    'passed',
    'passed',
    'failed',
    'no-checks',
  ]);
  expect(ranked[0]!.reasons).toContain(`Ahead of ${narrow}: it fails fewer of the others' tests.`);
  expect(ranked[1]!.reasons).toContain(`Its code fails the tests of ${weakened} and ${right}.`);
  expect(ranked[2]!.verdict.tests?.original).toBe('failed');
});

test('merging one discards the rest, no two ever land, and undo reopens them all', async () => {
  const { w, api, ids } = await contest(RIGHT, [testOf('three', 3)], NARROW);
  const [right, other, dropped] = ids as [string, string, string];
  await expect(w.start({ scope: ['src/abs'] })).rejects.toMatchObject({ code: 'scope-overlap' });
  await api.wait(ids);
  await expect(api.merge([right, other], { override: 'Both' })).rejects.toThrow('only one can land');
  await api.discard(dropped);
  await w.land({ id: right });
  expect(fates(w, ids)).toEqual(['merged', 'discarded', 'discarded']);

  await api.restore(other);
  await expect(api.merge([other], { override: 'Both' })).rejects.toThrow('Undo that merge');
  await api.discard(other);
  await api.undoMerge();
  await api.restore(other);
  await w.land({ id: other });
  const later = await w.reload();
  await later.engine.gate.undo();
  expect(fates(later, ids)).toEqual(['open', 'open', 'discarded']);
  await later.land({ id: right });
  expect(later.repository.git('status', '--porcelain')).toBe(' M src/abs\n?? test/seven.test.sh');
});

test('a follow-up stays a rival, unless it builds on the merged one', async () => {
  const { w, api, ids } = await contest(RIGHT, NARROW);
  await api.wait(ids);
  const second = await w.ended(await api.followUp(ids[1]!, 'Look again.'));
  await w.land({ id: ids[0]! });
  expect(w.now(second).disposition).toBe('discarded');
  const more = await api.followUp(ids[0]!, 'Add more.');
  expect(w.engine.tasks.find(more.id)!.contest).toBeUndefined();
});

test('an attempt that still runs is stopped by the merge of another, and keeps its edits', async () => {
  const held = gate();
  const { w, api, ids } = await contest(RIGHT, inOrder(NARROW, held.round));
  await Promise.all([api.wait([ids[0]!]), held.reached]);
  await expect(api.rank(ids)).rejects.toMatchObject({ code: 'in-use' });
  await w.land({ id: ids[0]! });
  expect(await w.ended({ id: ids[1]! })).toMatchObject({ status: 'cancelled', disposition: 'discarded' });
  await api.undoMerge();
  await w.land({ id: ids[1]! });
  expect(w.repository.read('src/abs')).toContain('= -1');
});

test('a request with a fault starts no attempt', async () => {
  const w = await openWindow({ files: FILES });
  const api = apiCalls(w.engines);
  await expect(api.compete(REQUEST, [{}])).rejects.toThrow('2 to 5');
  await expect(api.compete(REQUEST, Array(6).fill({}))).rejects.toThrow('2 to 5');
  await expect(api.compete({ ...REQUEST, scope: [] }, [{}, {}])).rejects.toThrow('edit scope');
  await expect(api.compete(REQUEST, [{}, { model: 'absent' }])).rejects.toMatchObject({ code: 'no-model' });
  expect([await api.list(), w.repository.git('for-each-ref', 'refs/deputy/tasks')]).toEqual([[], '']);
  await expect(api.rank([(await w.edit({ other: 'new\n' })).id])).rejects.toThrow('started together');
});
