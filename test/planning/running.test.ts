import { expect, test } from 'vitest';
import { removeStep, restoreStep, revisePlan } from '../../src/planning/drafts';
import { approvePlan, completeStep, dismissPlan, draftPlan, reopenPlan } from '../../src/planning/plans';
import { planProgress } from '../../src/planning/progress';
import { planOf } from '../../src/planning/stored-plan';
import { runPlan } from '../../src/planning/supervise';
import { checks, gate, openWindow, read, write } from '../support/engine';
import type { TestWindow } from '../support/engine';
import { call, report } from '../support/scripted-model';

const step = (id: string, prompt: string, more: object = {}) => ({
  id,
  description: `Do ${id}`,
  route: 'delegate',
  prompt,
  ...more,
});

async function drafted(w: TestWindow, ...steps: object[]) {
  const { id } = await draftPlan(w.engine, w.job(call('submit_plan', { steps })));
  const progress = () => planProgress(w.engine, planOf(w.engine, id));
  return { id, progress, taskOf: (index: number) => progress().steps[index]!.task! };
}

test('a plan runs with no editor, waits for an answer, and stays finished through follow-up questions', async () => {
  const w = await openWindow({ settings: checks('true') });
  const copy = w.job(read('a.txt'), ({ lastResults, prompt }) =>
    write('b.txt', `${lastResults.join().includes('from a')} ${prompt.includes('Blue')}`),
  );
  const { id, progress, taskOf } = await drafted(
    w,
    step('look', w.job(report('Seen.'))),
    step('a', w.job(write('a.txt', 'from a')), { scope: ['a.txt'], after: ['look'] }),
    step('ask', 'Which colour?', { route: 'clarify' }),
    step('b', copy, { scope: ['b.txt'], after: ['a', 'ask'] }),
  );
  expect(progress().steps[3]!.detail).toBe('It waits for steps 1, 2 and 3.');
  await approvePlan(w.engine, id);
  expect((await runPlan(w.engine, id)).steps.map(({ status }) => status).join()).toBe(
    'completed,completed,yours,pending',
  );
  await completeStep(w.engine, id, 'ask', 'Blue');
  const { state, results } = await runPlan(w.engine, id);
  expect([state, results.length]).toEqual(['finished', 2]);

  const answering = gate(report('I cannot say.', { status: 'partial' }));
  const question = await w.engine.runs.followUp(taskOf(0).id, w.job(answering.round));
  await answering.reached;
  expect(progress()).toMatchObject({ state: 'finished', results });
  answering.open();
  await w.ended(question);
  await w.ended(await w.engine.runs.followUp(taskOf(3).id, w.job(report('Unsure.', { status: 'partial' }))));
  expect(progress()).toMatchObject({ state: 'finished', results: [results[0], taskOf(3).id] });
  expect(progress().steps[0]!.detail).toBe('Seen.');

  await w.engine.gate.verifyAndMerge(progress().results);
  expect(w.repository.read('b.txt')).toBe('true true');
});

test('a dismissed plan is reopened, and a stopped step cannot be marked done over its edits', async () => {
  const w = await openWindow();
  const working = gate();
  const { id, progress, taskOf } = await drafted(
    w,
    step('a', w.job(write('a.txt', 'half'), working.round), { scope: ['a.txt'] }),
    step('b', w.job(write('b.txt', 'b')), { scope: ['b.txt'], after: ['a'] }),
  );
  await dismissPlan(w.engine, id);
  expect((await reopenPlan(w.engine, id)).state).toBe('draft');
  await approvePlan(w.engine, id);
  await working.reached;
  await dismissPlan(w.engine, id);
  await w.ended(taskOf(0));
  await reopenPlan(w.engine, id);
  expect(progress().steps[1]).toMatchObject({
    status: 'blocked',
    detail: 'It needs step 1, which did not finish.',
  });
  await expect(completeStep(w.engine, id, 'a')).rejects.toThrow('Resume it');

  await w.engine.runs.resume(taskOf(0).id);
  expect(await runPlan(w.engine, id)).toMatchObject({
    state: 'finished',
    results: [taskOf(0).id, taskOf(1).id],
  });
});

test('removed steps come back in their places, and a refused edit names steps by number', async () => {
  const w = await openWindow();
  const { id } = await drafted(
    w,
    step('a', 'Look.'),
    step('b', 'Look.', { after: ['a'] }),
    step('c', 'Look.', { after: ['b'] }),
  );
  const { steps } = planOf(w.engine, id);
  expect((await removeStep(w.engine, id, 'b')).steps.map(({ after }) => after)).toEqual([[], ['a']]);
  await removeStep(w.engine, id, 'a');
  await restoreStep(w.engine, id);
  expect((await restoreStep(w.engine, id)).steps).toEqual(steps);
  await expect(restoreStep(w.engine, id)).rejects.toThrow('No step has been removed');

  const circular = steps.with(1, { ...steps[1]!, after: ['c'] });
  await expect(revisePlan(w.engine, id, circular)).rejects.toThrow(
    'dependencies of step 2, step 3 form a cycle',
  );
  expect(planOf(w.engine, id).steps).toEqual(steps);
});
