import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ModelError } from '../../src/models/failures';
import { Traffic } from '../../src/models/traffic';
import { NO_TOKENS } from '../../src/contract/usage';
import { openWindow, read, write } from '../support/engine';
import { call, finish, hang, inOrder, report, say, ScriptedModel, think } from '../support/scripted-model';

describe('a task is completed only when the child said so', () => {
  test('and not by words from a child that has seen nothing, nor by a cut-off answer', async () => {
    const w = await openWindow();
    const lost = say('What would you like me to do?');
    expect((await w.finish({}, lost, lost)).status).toBe('partial');
    expect(w.model.turns.map(({ reminder }) => reminder)).toEqual([
      undefined,
      expect.stringContaining('looked at nothing'),
    ]);
    expect((await w.finish({}, lost, report('Four.'))).status).toBe('completed');
    expect((await w.finish({}, read('README.md'), say('It is short.'))).status).toBe('completed');

    const cut = await w.finish({}, [report('Done.'), finish({ stop: 'length' })]);
    expect(w.engine.tasks.find(cut.id)!.progress).toMatchObject({ status: 'failed', trouble: 'too-long' });
  });
});

test("an edit's wait for a slow checkout does not count towards the time limit", async () => {
  const w = await openWindow({ files: { '.gitattributes': 'slow filter=slow\n', slow: 'text\n' } });
  w.repository.git('config', 'filter.slow.smudge', 'sleep 7; cat');
  const task = await w.finish({ scope: ['a'], timeoutSeconds: 5 }, write('a', 'new\n'));
  expect(task).toMatchObject({ status: 'completed', changedFiles: ['a'] });
});

describe('a provider', () => {
  test('is asked only once when it rejects a request, or wants a long pause', async () => {
    const w = await openWindow();
    const rejected = await w.finish({}, new ModelError('rejected', 'No such field'));
    const paused = await w.finish({}, new ModelError('rate-limit', 'Tomorrow', 3_600_000));
    expect([rejected, paused].map(({ id }) => w.engine.tasks.find(id)!.progress)).toMatchObject([
      { status: 'failed', trouble: 'rejected', error: expect.stringContaining('No such field') },
      { status: 'interrupted', trouble: 'rate-limit', error: expect.stringContaining('60 minutes') },
    ]);
    expect(w.model.requests).toHaveLength(2);
    expect(rejected.usage).toEqual({ ...NO_TOKENS, requests: 1 });
  });

  test('that says when to come back holds every request until then', async () => {
    const traffic = new Traffic({ budget: () => 0, timing: { backoffMs: 0 } });
    const model = new ScriptedModel(() => []);
    const stop = new AbortController();
    (await traffic.admit(model, stop.signal)).ended(NO_TOKENS, new ModelError('provider', '', 60_000));
    await expect(traffic.admit(model, stop.signal, (on) => stop.abort(on))).rejects.toMatchObject({
      cause: 'rate-limit',
    });
  });

  test('that only thinks is alive, and its thinking is streamed', async () => {
    const w = await openWindow({ timing: { idleMs: 400 } });
    const seen: unknown[] = [];
    const task = await w.start({}, async function* () {
      for (let n = 0; n < 6; n++) yield await sleep(100, think('.'));
      seen.push(w.engine.tasks.live(task.id)?.thinking);
      yield report('Done.');
    });
    expect([(await w.ended(task)).status, seen]).toEqual(['completed', ['......']]);
  });
});

test('cost is counted as it arises, and pauses work at the budget in money', async () => {
  const usage = { inputTokens: 1_000_000, outputTokens: 100_000, cachedTokens: 500_000, estimated: false };
  const model = new ScriptedModel(inOrder([read('README.md'), finish({ usage })], report('Done.')), {
    price: { input: 2, output: 10, cachedInput: 0.5 },
    maxInputTokens: 2_000_000,
  });
  const w = await openWindow({ models: [model], settings: { costBudget: 2 } });
  const task = await w.start({});
  await expect.poll(() => w.now(task).status).toBe('waiting');
  expect([w.now(task).usage, w.engine.traffic.spentBudget]).toEqual([
    { ...usage, requests: 1, cost: 2.25 },
    'cost',
  ]);
  w.engine.traffic.resume();
  expect((await w.ended(task)).usage).toMatchObject({
    requests: 2,
    estimated: true,
    cost: expect.closeTo(2.25, 1),
  });
});

describe('with answers that take 80 s', () => {
  async function slowTask(request: object) {
    const w = await openWindow();
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance'] });
    onTestFinished(() => void vi.useRealTimers());
    w.model.script = ({ tools, round }) => {
      vi.advanceTimersByTime(80_000);
      return tools.length === 1 || round === 7
        ? report('The cause.')
        : call('search', { pattern: `p${round}` });
    };
    return { ...w, task: await w.finish(request) };
  }

  test('the default limit ends nothing', async () => {
    expect((await slowTask({})).task).toMatchObject({ status: 'completed', usage: { requests: 8 } });
  });

  test('the default limit still ends a child whose tool has stalled', async () => {
    const invoke = async () => (vi.advanceTimersByTime(301_000), hang());
    const w = await openWindow({
      editorTools: [{ name: 'stall', description: 'Stalls.', invoke }],
      settings: { web: { searchTool: 'stall' } },
    });
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance'] });
    onTestFinished(() => void vi.useRealTimers());
    const task = await w.finish({ allowExternal: true }, call('web_search', { query: 'x' }));
    expect(task).toMatchObject({ status: 'failed', error: expect.stringContaining('timed out after 300 s') });
  });

  test('a stated limit gives a warning, and then a last round for the report', async () => {
    const { task, model } = await slowTask({ timeoutSeconds: 300 });
    expect(task).toMatchObject({ status: 'partial', summary: 'The cause.' });
    expect(model.turns.map(({ reminder }) => reminder)).toEqual([
      undefined,
      expect.stringMatching(/about 2\d\d s left/),
      expect.stringContaining('last round'),
    ]);
  });
});
