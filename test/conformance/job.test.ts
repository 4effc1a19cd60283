import { expect, test } from 'vitest';
import { keyOf } from '../../src/models/model';
import { makePlan } from '../../src/planning/planner';
import { openWindow, read } from '../support/engine';
import { call, inOrder, report, say, steps, type Step } from '../support/scripted-model';
import { connect } from './harness';
import { DIALECT_NAMES, finishing, httpError } from './servers/strict-server';

const PLAN = call('submit_plan', {
  steps: [{ id: 'look', description: 'Look', route: 'delegate', prompt: 'Look around.' }],
});
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

test.each(DIALECT_NAMES)(
  '%s reads, edits, is reminded, follows up, hands over to another provider, and plans',
  async (name) => {
    const edit = (oldText: string, newText: string) =>
      call('edit_file', { path: 'src/a.txt', oldText, newText });
    const { server, model } = await connect(
      name,
      steps([say('First a look.'), read('src/a.txt'), read('b.txt')], edit('one', 'two'), report('Changed.')),
    );
    const next = await connect(
      DIALECT_NAMES.at(DIALECT_NAMES.indexOf(name) - 1)!,
      steps(edit('two', 'three'), report('Again.')),
    );
    const { engine, ended, repository, land } = await openWindow({
      files: { 'src/a.txt': 'one\n', 'b.txt': 'bee\n', 'src/AGENTS.md': 'Keep it short.\n' },
      models: [model, next.model],
      settings: { model: model.id, verify: { commands: ['grep -q three src/a.txt'], automatic: false } },
    });

    const first = await ended(
      await engine.runs.delegate({ description: 'Edit', prompt: 'Change the word.', scope: ['**'] }),
    );
    expect(first).toMatchObject({ status: 'completed', summary: 'Changed.' });
    expect(server.turns[1]).toMatchObject({
      lastResults: [expect.stringContaining('one'), expect.stringContaining('bee')],
      reminder: expect.stringContaining('Keep it short.'),
    });
    const counts = () => server.requests.map((each) => each.counts);
    expect(first.usage).toMatchObject({
      requests: 3,
      inputTokens: sum(counts().map(({ input }) => input)),
      outputTokens: sum(counts().map(({ output }) => output)),
      estimated: false,
    });
    expect(first.usage.cost !== undefined).toBe(model.price !== undefined);

    server.script = () => report('It was one.');
    const second = await ended(await engine.runs.followUp(first.id, 'What was it before?'));
    expect(second).toMatchObject({ status: 'completed', summary: 'It was one.' });
    // Each request, the follow-up's too, begins with the whole of the one before it.
    for (const [index, { input }] of counts().slice(0, -1).entries())
      expect(counts()[index + 1]!.cached).toBe(input);

    await engine.runs.changeModel(second.id, keyOf(next.model));
    const third = await ended(await engine.runs.followUp(second.id, 'Change it again.'));
    expect(third).toMatchObject({ status: 'completed', summary: 'Again.' });
    expect(JSON.stringify(next.server.turns[0]!.request.messages)).toContain('It was one.');
    await land(third);
    expect(repository.read('src/a.txt')).toBe('three\n');

    server.script = inOrder(call('submit_plan', { steps: [] }), PLAN);
    expect((await makePlan(engine, 'Look around', { alwaysSplit: true })).steps).toMatchObject([
      { id: 'look' },
    ]);

    server.script = steps(read('b.txt'), report('Out of time.'));
    const hurried = await ended(
      await engine.runs.delegate({ description: 'Read', prompt: 'Read on.', maxIterations: 2 }),
    );
    expect(hurried.summary).toBe('Out of time.');
    expect(server.turns.at(-1)!.reminder).toContain('last round');
  },
);

test('a task outlives passing trouble, and fails at once on what will not pass', async () => {
  const { server, model } = await connect('mistral', () => []);
  const { engine, ended } = await openWindow({ files: { 'a.txt': 'one\n' }, models: [model] });
  const play = async (...answers: (Step | Step[])[]) => {
    server.script = inOrder(...answers);
    server.turns.length = 0;
    return ended(await engine.runs.delegate({ description: 'Read', prompt: 'Read it.' }));
  };

  const recovered = await play(
    httpError(429, 'Slow down', { 'retry-after': '0' }),
    [report('Not this.'), finishing('error')],
    [report('Nor this.'), finishing('length')],
    { ...read(''), rawInput: '{"path": a.txt}' } as Step,
    read('a.txt'),
    report('Done.'),
  );
  expect(recovered).toMatchObject({ status: 'completed', summary: 'Done.' });
  expect(server.turns[4]!.lastResults[0]).toMatch(/JSON/);

  expect(JSON.stringify(await play(httpError(400, 'Odd field')))).toMatch(/"status":"failed".*Odd field/);
  expect(server.turns).toHaveLength(1);
  expect((await play([say('All done'), finishing('error')])).status).toBe('failed');
  expect((await play([say('All done'), finishing('length')])).status).toBe('failed');
});
