import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { callsOf, reminder, textOf, type ModelMessage } from '../../src/models/model';
import { call, say, steps, type Answer } from '../support/scripted-model';
import { after, ask, connect, HELLO, KEY } from './harness';
import { DIALECT_NAMES, finishing, httpError } from './servers/strict-server';

const TWO_CALLS = [say('Let me look.'), call('look', { pattern: 'é{}' }), call('look', { pattern: 'b' })];
/** These servers parse a call's arguments themselves, and send it whole. */
const PARSES_CALLS = ['google', 'ollama'];

describe.each(DIALECT_NAMES)('%s', (name) => {
  test('gives thinking, text, parallel calls and usage, and takes them back with a reminder and a follow-up', async () => {
    const { server, model } = await connect(name, steps(TWO_CALLS, say('Done')));
    const modelOptions = { temperature: 0, model: 'other' };
    const answer = await ask(model, { toolRequired: true, modelOptions });
    expect(answer.blocks.map(({ kind }) => kind)).toEqual(['thinking', 'text', 'tool-call', 'tool-call']);
    expect([answer.stop, textOf(answer)]).toEqual(['end', 'Let me look.']);
    expect(callsOf(answer).map(({ input }) => input)).toEqual([{ pattern: 'é{}' }, { pattern: 'b' }]);
    expect(new Set(callsOf(answer).map(({ callId }) => callId)).size).toBe(2);
    expect(server.turns[0]!.request).toMatchObject({ system: 'Be brief.' });
    expect(server.turns[0]!.request.toolRequired ?? false).toBe(
      !['anthropic', 'deepseek', 'ollama'].includes(name),
    );

    const { usage } = await ask(model, { messages: [...after(model, answer), reminder('Hurry.')] });
    expect(server.turns[1]).toMatchObject({ lastResults: ['Seen', 'Seen'], reminder: '[Deputy] Hurry.' });
    const { input, cached, output } = server.requests[1]!.counts;
    expect(cached).toBeGreaterThan(0);
    const cachedTokens = name === 'ollama' ? 0 : cached;
    expect(usage).toMatchObject({ inputTokens: input, cachedTokens, outputTokens: output, estimated: false });
    const { price } = model;
    expect(price === undefined).toBe(['azure', 'openai-compatible', 'ollama'].includes(name));
    const cost =
      price && ((input - cached) * price.input + cached * price.cachedInput! + output * price.output) / 1e6;
    expect(usage!.cost).toEqual(cost && expect.closeTo(cost, 9));

    await ask(model, { messages: [...after(model, answer), { role: 'user', text: 'More' }] });
    expect(server.turns[2]).toMatchObject({ latestPrompt: 'More', round: 0 });
  });

  test('takes over a conversation that every other provider had a part in', async () => {
    let messages: ModelMessage[] = HELLO.messages;
    for (const each of [...DIALECT_NAMES.filter((other) => other !== name), name]) {
      const { server, model } = await connect(each, () => TWO_CALLS);
      const before = messages.length;
      messages = after(model, await ask(model, { messages }), messages);
      expect(server.turns[0]!.request.messages).toHaveLength(before);
    }
  });

  test('types each failure, keeps its words and Retry-After, and sends nothing twice', async () => {
    const { server, model } = await connect(name, () => []);
    const cases: [Answer, object][] = [
      [httpError(400, 'Odd field'), { kind: 'rejected', detail: '400: Odd field' }],
      [httpError(400, 'prompt is too long'), { kind: 'overflow' }],
      [httpError(401, `Bad ${KEY}`), { kind: 'unauthorized', detail: expect.stringContaining('Bad [key]') }],
      [httpError(402, 'Pay up'), { kind: 'quota' }],
      [httpError(404, 'No such model'), { kind: 'stale' }],
      [httpError(429, 'Slow down', { 'retry-after': '7' }), { kind: 'rate-limit', retryAfterMs: 7_000 }],
      [httpError(529, 'Busy'), { kind: 'rate-limit', retryAfterMs: undefined }],
      [httpError(500, 'Out of memory'), { kind: 'provider', detail: '500: Out of memory' }],
      [
        [say('Half'), new Error('Overloaded now')],
        { kind: 'rate-limit', detail: expect.stringContaining('Overloaded now') },
      ],
      [[say('Half'), finishing('error')], { kind: 'provider' }],
      [[...TWO_CALLS, finishing('cut')], { kind: 'provider' }],
      [[say('On and on'), finishing('length')], { stop: 'length' }],
    ];
    if (name !== 'ollama') cases.push([[say('Well'), finishing('filtered')], { stop: 'filtered' }]);
    for (const [answer, expected] of cases) {
      server.script = () => answer;
      expect.soft(await ask(model).catch((error) => ({ ...error }))).toMatchObject(expected);
    }
    expect(server.requests).toHaveLength(cases.length);
  });

  if (!PARSES_CALLS.includes(name))
    test('hands over arguments that are not JSON, and goes on', async () => {
      const { model } = await connect(
        name,
        steps({ ...call('look'), rawInput: '{pattern: a' } as Answer, say('Sorry')),
      );
      const answer = await ask(model);
      expect(callsOf(answer)).toMatchObject([{ input: {}, rawInput: '{pattern: a' }]);
      expect(textOf(await ask(model, { messages: after(model, answer) }))).toBe('Sorry');
    });

  test('shows life while it thinks and writes a call, and is hung up on at cancellation', async () => {
    const { server, model } = await connect(name, () => call('look', { pattern: 'a long one' }));
    server.paceMs = 2;
    const seen: string[] = [];
    for await (const { kind } of model.send(HELLO, new AbortController().signal)) seen.push(kind);
    expect(seen).toContain('thinking');
    expect(seen).not.toContain('text');
    expect(seen.slice(seen.indexOf('thinking'))).toContain('alive');

    server.script = async function* ({ signal }) {
      yield say('So');
      await once(signal, 'abort');
    };
    const stop = new AbortController();
    const read = async () => {
      for await (const { kind } of model.send(HELLO, stop.signal))
        if (kind === 'text') stop.abort(new Error('Stopped'));
    };
    await expect(read()).rejects.toThrow('Stopped');
    await expect.poll(() => server.turns[1]!.signal.aborted).toBe(true);
  });
});
