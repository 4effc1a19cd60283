import { describe, expect, test } from 'vitest';
import { textsOf, type ModelRequest } from '../../src/models/model';
import { checks, gate, openWindow, read, write } from '../support/engine';
import {
  call,
  failures,
  finish,
  inOrder,
  report,
  say,
  ScriptedModel,
  think,
} from '../support/scripted-model';

const wire = ({ tools, system, messages }: ModelRequest) =>
  [tools, system, ...messages].map((part) => JSON.stringify(part));
const size = (parts: string[]) => parts.join('').length;

describe('a conversation', () => {
  test('is replayed verbatim after a reload, without what broke off', async () => {
    const signed = { ...read('README.md'), providerData: { signature: 'of the call' } };
    const script = inOrder(
      [say('Half a thou'), failures.provider()],
      [think('Hm.', 'signed'), think('', 'bare'), signed, finish({ providerData: { id: 1 } })],
      report('Done.'),
    );
    const w = await openWindow({ script });
    const task = await w.ended(await w.engine.runs.delegate({ description: 'Look', prompt: 'Look' }));
    const last = w.model.requests.at(-1)!;
    expect(last.messages[1]).toMatchObject({
      model: { vendor: 'scripted', id: 'scripted' },
      providerData: { id: 1 },
      blocks: [{ signature: 'signed' }, { signature: 'bare' }, { providerData: signed.providerData }],
    });

    const next = await w.reload();
    await next.ended(await next.engine.runs.followUp(task.id, 'And then?'));
    const followUp = next.model.requests[0]!;
    expect(wire(followUp).slice(0, wire(last).length)).toEqual(wire(last));
    expect([followUp.cacheKey, wire(followUp).join()]).toEqual([
      last.cacheKey,
      expect.not.stringContaining('Half a'),
    ]);

    const transcript = await next.engine.tasks.transcript(task.id);
    expect(transcript).toEqual(
      expect.arrayContaining([
        { kind: 'prompt', text: 'Look' },
        { kind: 'text', text: 'Half a thou' },
        { kind: 'thinking', text: 'Hm.' },
      ]),
    );
    expect(JSON.stringify(transcript)).not.toMatch(/signature|providerData/);
    // The first release reads the lines of format 1, and takes a kind that it does not know for a call.
    const file = next.repository.read(`.git/deputy/transcripts/${task.id}.jsonl`);
    const kinds = [...file.matchAll(/^\{"format":1,"kind":"([\w-]+)"/gm)].map(([, kind]) => kind);
    expect(new Set(kinds)).toEqual(new Set(['prompt', 'text', 'notice', 'tool-call', 'tool-result']));
  });

  test('of 20 rounds is at least 80% a repeated prefix', async () => {
    const names = Array.from({ length: 19 }, (_, n) => `file${n}`);
    const files = Object.fromEntries(names.map((name) => [name, `${name} is a line of code\n`.repeat(150)]));
    const w = await openWindow({ files });
    await w.finish({ maxIterations: 21 }, ...names.map(read));
    const requests = w.model.requests.map(wire);
    const repeated = requests.map((parts, round) => {
      const before = requests[round - 1] ?? [];
      expect(parts.slice(0, before.length)).toEqual(before);
      return size(before);
    });
    expect(requests).toHaveLength(20);
    expect(repeated.reduce((a, b) => a + b) / size(requests.flat())).toBeGreaterThan(0.8);
  });

  test.each([
    ['its notes', () => say('The needle is in a.'), 'The needle is in a.'],
    ['its own remarks, if the model writes no notes', () => failures.quota(), 'Seen a.'],
  ])('that fills the context keeps %s, and what it read and changed', async (_, notes, concluded) => {
    const names = [...'abcdefgh'];
    const files = Object.fromEntries(names.map((name) => [name, `${name.repeat(70)}\n`.repeat(200)]));
    const rounds = inOrder(
      write('made', 'x'),
      ...names.map((name, n) => [say(`Seen ${names[n - 1] ?? 'nothing'}.`), read(name)]),
      report('Done.'),
    );
    const model = new ScriptedModel((turn) => (turn.tools.length === 0 ? notes() : rounds(turn)), {
      maxInputTokens: 20_000,
      countTokens: () => 0,
    });
    const w = await openWindow({ files, models: [model] });
    const task = await w.finish({ prompt: 'Find the needle.', scope: ['made'] });
    const last = model.requests.at(-1)!;
    const text = last.messages.flatMap(textsOf).join('\n');
    expect([task.status, model.violations]).toEqual(['completed', []]);
    for (const part of ['Find the needle.', concluded, 'Read: a, b', 'Changed: made', 'h'.repeat(70)]) {
      expect(text).toContain(part);
    }
    expect(text).not.toContain('a'.repeat(70));

    model.maxInputTokens = 128_000;
    await w.ended(await w.engine.runs.followUp(task.id, 'More'));
    expect(model.requests.at(-1)!.messages.slice(0, last.messages.length)).toEqual(last.messages);
  });

  test('goes on in a retry, and is kept from an agent that takes over', async () => {
    const agents = [{ id: 'first', description: 'Looks.', delegation: { max_retries: 1 } }];
    const script = inOrder(
      read('secret'),
      ...Array(2).fill(report('Stuck.', { status: 'failed' })),
      report('Done.'),
    );
    const w = await openWindow({ files: { secret: 'Quince' }, settings: { agents }, script });
    const task = await w.ended(
      await w.engine.runs.delegate({ description: 'A', prompt: 'B', agent: 'first' }),
    );
    await w.ended(await w.engine.runs.followUp(task.id, 'More'));
    expect(task.agent).toBe('explorer');
    expect(w.model.requests.map((each) => wire(each).join().includes('Quince'))).toEqual([
      false,
      true,
      true,
      false,
      false,
    ]);
  });

  test('takes a message from the user before the next round, even after a report', async () => {
    const held = gate(report('Too early.'));
    const w = await openWindow({ script: () => report('With tabs.') });
    const task = await w.start({}, held.round);
    await held.reached;
    await expect(w.engine.runs.send(task.id, ' ')).rejects.toMatchObject({ code: 'invalid-request' });
    await w.engine.runs.send(task.name, 'Use tabs.');
    held.open();
    expect((await w.ended(task)).summary).toBe('With tabs.');
    expect(w.model.turns[1]!.latestPrompt).toContain('Use tabs.');
    await expect(w.engine.runs.send(task.id, 'Late.')).rejects.toThrow('follow-up');
  });
});

test('the first prompt has the outline, the checks, the limits and the task once', async () => {
  const commitMessage = 'Add b\n\nIt was missing.';
  const w = await openWindow({
    files: { 'src/a.ts': '' },
    settings: { verify: { ...checks('make check').verify, automatic: false } },
    script: () => [write('src/b.ts', 'b'), report('Done.', { commitMessage })],
  });
  w.repository.git('commit', '--allow-empty', '-qm', 'feat(a): a style of its own');
  const request = {
    description: 'Add the quince…',
    prompt: 'Add the quince file.',
    scope: ['src'],
    timeoutSeconds: 600,
  };
  const task = await w.ended(await w.engine.runs.delegate(request));
  const { prompt } = w.model.turns[0]!;
  for (const part of [
    'src/ (1 file) a.ts',
    'make check',
    '40 rounds and 600 s',
    '$TMPDIR',
    'feat(a): a style',
  ]) {
    expect(prompt).toContain(part);
  }
  expect(prompt.match(/quince/g)).toHaveLength(1);
  expect(w.engine.tasks.find(task.id)!.progress).toMatchObject({ report: { commitMessage } });
});

describe('a mistake', () => {
  test('in a call is named, and changes nothing', async () => {
    const w = await openWindow();
    const task = await w.finish({ scope: ['a'] }, [
      { ...call('write_file'), rawInput: '{"path": "a", content' },
      call('write_file', { path: 'a', content: 'x', append: true }),
      call('read_file', { path: 'README.md', offset: 3 }),
    ]);
    expect(w.model.turns[1]!.lastResults).toEqual([
      expect.stringMatching(/not a valid JSON.*"a", content/s),
      expect.stringMatching(/^Not run: write_file has no input append\. It takes path/),
      expect.stringMatching(/no input offset.*\n1\t/),
    ]);
    expect(task.changedFiles).toEqual([]);
  });

  test('in one finding costs only that finding, and something absent is looked up', async () => {
    const w = await openWindow({ files: { a: 'one\ntwo\n' } });
    const finding = (more: object) => ({
      path: 'a',
      line: 1,
      quote: '',
      message: 'M',
      severity: 'info',
      ...more,
    });
    const findings = [
      finding({ quote: 'one' }),
      finding({ absent: 'three' }),
      finding({ path: 'a.test', absent: 'a.test' }),
      finding({ absent: 'two' }),
      finding({ quote: 'too' }),
      finding({ quote: 'two', severity: 'dire' }),
    ];
    const task = await w.finish(
      {},
      report('The long answer.', { findings }),
      report('', { findings: [finding({ line: 2, quote: 'two' })] }),
    );
    expect(w.model.turns[1]!.lastResults[0]).toMatch(/^Finding 6.*\n.*"two".*absent.*\n.*"too".*\nThe rest/);
    expect(task).toMatchObject({ status: 'completed', summary: 'The long answer.' });
    expect(task.findings.map(({ quote, absent, evidence }) => `${absent ?? quote} ${evidence}`)).toEqual(
      ['one', 'three', 'a.test', 'two'].map((text) => `${text} confirmed`),
    );
  });
});
