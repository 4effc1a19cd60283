import { describe, expect, test } from 'vitest';
import { gate, openWindow, read, run, write } from '../support/engine';
import { call, failures, hang, inOrder, report, say, ScriptedModel } from '../support/scripted-model';
import type { Script, ScriptedOptions } from '../support/scripted-model';

async function withModel(
  script: Script,
  options: ScriptedOptions = {},
  more: Parameters<typeof openWindow>[0] = {},
) {
  const model = new ScriptedModel(script, options);
  return { ...(await openWindow({ models: [model], ...more })), model };
}

describe('consent', () => {
  test('that is refused with three queued is asked once, and fails each task clearly', async () => {
    let asked = 0;
    const refusing = gate();
    const consent = async () => (asked++, await refusing.round(undefined as never), false);
    const w = await withModel(() => report('Done.'), { consent }, { settings: { maxParallel: 2 } });
    const tasks = await Promise.all([1, 2, 3, 4, 5].map(() => w.start({})));
    refusing.open();
    for (const task of tasks) {
      expect(await w.ended(task)).toMatchObject({
        status: 'failed',
        error: expect.stringMatching(/allow|consent|permi/i),
      });
    }
    expect(asked).toBe(1);
  });
});

describe('a provider', () => {
  test('with no model is refused before a task exists', async () => {
    const w = await openWindow({ models: [] });
    await expect(w.start({})).rejects.toMatchObject({ code: 'no-model' });
    expect(w.engine.tasks.list()).toEqual([]);
  });

  test.each(['notFound', 'unsupported', 'quota'] as const)(
    'that answers %s is not looped on, and edits are kept',
    async (kind) => {
      const w = await withModel(inOrder(write('a', 'a'), failures[kind]()));
      const task = await w.finish({ scope: ['a'] });
      expect(task).toMatchObject({ error: expect.any(String), changedFiles: ['a'] });
      expect(task.status).not.toBe('completed');
      expect(w.model.requests.length).toBeLessThanOrEqual(3);
      w.model.script = () => report('Done.');
      expect(await w.ended(await w.engine.runs.resume(task.id))).toMatchObject({
        status: 'completed',
        changedFiles: ['a'],
      });
    },
  );

  test('that breaks mid-stream has no tool run from that turn', async () => {
    const w = await withModel(
      inOrder([write('a', 'a'), failures.provider()], write('b', 'b'), report('Done.')),
    );
    expect((await w.finish({ scope: ['a', 'b'] })).changedFiles).toEqual(['b']);
  });

  test.each(['malformed', 'tooLong'] as const)('that throws %s is asked again with a hint', async (kind) => {
    const w = await withModel(inOrder(failures[kind](), report('Done.')));
    expect((await w.finish({})).status).toBe('completed');
    expect(w.model.turns[1]!.reminder).toMatch(/JSON|long/);
  });

  test.each([
    ['no parts', () => []],
    ['errors', () => failures.provider()],
    ['a cancellation that nobody asked for', () => failures.cancelled()],
    ['rate limits', () => failures.rateLimited()],
    ['lockouts', () => failures.blocked()],
    ['empty reports', () => report(' ')],
  ])('that gives only %s is tried a bounded number of times, and is no success', async (_, script) => {
    const w = await withModel(script, {}, { timing: { maxBackoffMs: 1 } });
    expect(await w.finish({})).toMatchObject({
      status: expect.stringMatching(/failed|interrupted/),
      error: expect.any(String),
    });
    expect(w.model.requests.length).toBeGreaterThan(1);
    expect(w.model.requests.length).toBeLessThanOrEqual(48);
  });

  test('that limits one child holds back the others, with no further request', async () => {
    const w = await withModel(
      inOrder(failures.rateLimited(), report('Done.')),
      {},
      { timing: { backoffMs: 60_000 } },
    );
    const tasks = await Promise.all([1, 2, 3, 4].map(() => w.start({})));
    await expect.poll(() => tasks.map((task) => w.now(task).status)).toEqual(Array(4).fill('waiting'));
    expect(w.model.requests).toHaveLength(1);
  });

  test('that falls silent times out, and a sibling goes on', async () => {
    const w = await openWindow({ timing: { idleMs: 50, consentMs: 50 } });
    const [silent, sibling] = await Promise.all([w.finish({}, hang), w.finish({})]);
    expect([silent.status, sibling.status]).toEqual(['failed', 'completed']);
    expect(
      w.model.turns.filter(({ prompt }) => prompt.includes('[job 0]')).every(({ signal }) => signal.aborted),
    ).toBe(true);
  });

  test('gets the effort as an option, joined chunks, and a prefix that does not change', async () => {
    const w = await openWindow();
    await w.finish({ reasoningEffort: 'high' }, [
      say('One '),
      say('two.'),
      read('README.md'),
      call('no_such_tool'),
    ]);
    const [first, second] = w.model.requests;
    expect(Object.values(first!.modelOptions!)).toContain('high');
    expect(second!.messages[0]).toEqual(first!.messages[0]);
    expect(second!.messages[1]).toHaveProperty('blocks.0.text', 'One two.');
    expect(w.model.turns[1]!.lastResults[1]).toContain('read_file');
  });
});

describe('a child', () => {
  test.each([
    [[], 15],
    [['a'], 40],
  ])('with scope %j has %i rounds, the last for its report, and then is partial', async (scope, rounds) => {
    const w = await withModel(({ round, tools }) =>
      tools.length === 1
        ? report('So far.')
        : scope.length > 0
          ? write('a', `${round}`)
          : call('search', { pattern: `p${round}` }),
    );
    expect(await w.finish({ scope })).toMatchObject({ status: 'partial', summary: 'So far.' });
    expect(w.model.requests).toHaveLength(rounds);
    expect(w.model.requests.at(-1)).toMatchObject({ toolRequired: true, tools: [{ name: 'report' }] });
  });

  test('that prints tool calls as text is no success', async () => {
    const w = await withModel(() =>
      say('<tool_call>{"name": "read_file", "arguments": {"path": "README.md"}}</tool_call>'),
    );
    expect((await w.finish({})).status).toBe('failed');
  });

  test('that repeats a read is warned, then stopped early', async () => {
    const w = await withModel(({ tools }) => (tools.length === 1 ? report('Stuck.') : read('README.md')));
    const task = await w.finish({});
    expect(task.status).toBe('partial');
    expect((await w.results(task)).join()).toMatch(/same|already|repeat/i);
    expect(w.model.requests.length).toBeLessThan(10);
  });

  test('may run the same test again and again', async () => {
    const w = await openWindow();
    expect((await w.finish({ agent: 'investigator' }, ...Array(7).fill(run('false')))).status).toBe(
      'completed',
    );
  });

  test('pauses when the request budget is spent, and goes on when it is granted again', async () => {
    const w = await openWindow({ settings: { requestBudget: 1 } });
    const task = await w.start({}, read('README.md'));
    await expect.poll(() => w.now(task).status).toBe('waiting');
    expect(w.model.requests).toHaveLength(1);
    w.engine.traffic.resume();
    expect((await w.ended(task)).status).toBe('completed');
  });
});
