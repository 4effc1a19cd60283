import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { connectionOf } from '../../src/models/connected/connection';
import { connectedModel } from '../../src/models/connected/models';
import { callsOf, reminder, textOf } from '../../src/models/model';
import { serveLoopback } from '../support/scripted-endpoint';
import { after, ask, KEY } from './harness';
import { data } from './servers/dialect';

type Reply = { status?: number; body: string };
type Body = Record<string, unknown> & { messages: Record<string, unknown>[] };

const streaming = (deltas: object[], finish_reason = 'stop'): Reply => ({
  body: [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason }]
    .map((choice) => data({ choices: [choice] }))
    .join(''),
});
const calling = (...pieces: object[]) => streaming(pieces.map((piece) => ({ tool_calls: [piece] })));
const piece = (written: unknown, name?: string, more: object = {}) => ({
  function: { name, arguments: written },
  ...more,
});

/** A compatible server that gives these replies as they are. The last one repeats. */
async function replying(replies: Reply[], { path = '', ...entry }: Record<string, string> = {}) {
  const requests: { url?: string; key: unknown; body: Body }[] = [];
  const server = await serveLoopback(async (request, response) => {
    requests.push({
      url: request.url,
      key: request.headers['api-key'],
      body: JSON.parse(await text(request)),
    });
    const { status = 200, body } = replies[Math.min(requests.length, replies.length) - 1]!;
    response.writeHead(status).end(body);
  });
  onTestFinished(server.close);
  const model = await connectedModel(
    connectionOf({ baseUrl: server.origin + path, model: 'local', ...entry })!,
    async () => KEY,
  );
  return { model, requests };
}

test.each([
  [
    'one index',
    [
      piece('{"a":', 'look', { index: 0, id: 'x' }),
      piece('1}', '', { index: 0 }),
      piece('{"a":2}', 'look', { index: 0, id: 'y' }),
    ],
  ],
  [
    'one id',
    [piece('{"a":1}', 'look', { index: 0, id: 'x' }), piece('{"a":2}', 'look', { index: 1, id: 'x' })],
  ],
  [
    'mixed pieces',
    [
      piece('', 'look', { index: 0 }),
      piece('{"a":', 'look', { index: 1 }),
      piece('{"a":1}', '', { index: 0 }),
      piece('2}', '', { index: 1 }),
    ],
  ],
  [
    'a name on each piece',
    [piece('{"a":', 'look'), piece('1}', 'look'), piece('', 'look'), piece('{"a":2}', 'look')],
  ],
  ['objects for arguments', [piece({ a: 1 }, 'look'), piece({ a: 2 }, 'look')]],
])('two calls with %s stay two', async (_, pieces) => {
  const calls = callsOf(await ask((await replying([calling(...pieces)])).model));
  expect(calls).toMatchObject(
    [1, 2].map((a) => ({ name: 'look', input: { a }, callId: expect.stringMatching(/\w/) })),
  );
  expect(calls[0]!.callId).not.toBe(calls[1]!.callId);
});

test('a compatible server gets the options that were asked for, and nothing else', async () => {
  const { model, requests } = await replying([streaming([{ content: 'Hi' }])]);
  const answer = await ask(model, {
    tools: [],
    modelOptions: { reasoningEffort: 'high', topP: 0.5, model: 'other', messages: [] },
  });
  expect(answer.usage).toBeUndefined();
  expect(requests[0]!.body).toEqual({
    model: 'local',
    stream: true,
    stream_options: { include_usage: true },
    reasoning_effort: 'high',
    top_p: 0.5,
    messages: [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'Hello' },
    ],
  });
});

test("Gemini's and DeepSeek's thinking goes back through a compatible proxy", async () => {
  const extra_content = { google: { thought_signature: 'c2ln' } };
  const deltas = [
    { reasoning_content: 'Hm' },
    { tool_calls: [piece('{}', 'look', { id: 'x', extra_content })] },
  ];
  const { model, requests } = await replying([streaming(deltas)]);
  await ask(model, { messages: after(model, await ask(model)) });
  expect(requests[1]!.body.messages[2]).toMatchObject({
    reasoning_content: 'Hm',
    tool_calls: [{ extra_content }],
  });
});

test("Mistral's ways are kept at a compatible server too", async () => {
  const listed = streaming([{ content: [{ type: 'text', text: 'Hi' }] }], 'model_length');
  const { model, requests } = await replying([calling(piece('{}', 'look', { id: 'call_1' })), listed], {
    model: 'Devstral-Small',
  });
  const answer = await ask(model, { messages: [...after(model, await ask(model)), reminder('Hurry.')] });
  expect([textOf(answer), answer.stop]).toEqual(['Hi', 'length']);
  expect(requests[1]!.body.messages.at(-1)).toMatchObject({
    role: 'tool',
    content: 'Seen\n\n[Deputy] Hurry.',
    tool_call_id: expect.stringMatching(/^\w{9}$/),
  });
});

test('a server that refuses a forced call is asked again without', async () => {
  const refusal = {
    status: 400,
    body: '{"error":{"message":"Thinking mode does not support this tool_choice"}}',
  };
  const { model, requests } = await replying([refusal, calling(piece('{}', 'look'))]);
  expect(callsOf(await ask(model, { toolRequired: true }))).toHaveLength(1);
  expect(requests.map(({ body }) => body.tool_choice)).toEqual(['required', undefined]);
});

test.each(['azure', 'openai-compatible'])(
  "an Azure deployment's own address works as %s",
  async (provider) => {
    const path = '/openai/deployments/ours/chat/completions?api-version=2024-10-21';
    const { model, requests } = await replying([streaming([{ content: 'Hi' }])], { provider, path });
    await ask(model);
    expect(requests).toMatchObject([{ url: path, key: KEY }]);
  },
);

test.each([
  [
    429,
    '[{"error":{"message":"Later","details":[{"retryDelay":"2.5s"}]}}]',
    { kind: 'rate-limit', retryAfterMs: 2_500 },
  ],
  [429, '{"error":{"message":"Pay up","code":"insufficient_quota"}}', { kind: 'quota' }],
  [400, '[{"error":{"message":"API key not valid."}}]', { kind: 'unauthorized' }],
  [
    422,
    '{"object":"error","message":{"detail":[{"msg":"Extra inputs"}]}}',
    { kind: 'rejected', detail: '422: Extra inputs' },
  ],
  [502, 'Bad gateway', { kind: 'provider', detail: '502: Bad gateway' }],
  [200, '{"error":"Unexpected endpoint"}', { kind: 'provider', detail: 'Unexpected endpoint' }],
])('%i %s is understood', async (status, body, expected) => {
  await expect(ask((await replying([{ status, body }])).model)).rejects.toMatchObject(expected);
});

test('an Ollama that holds the line after its answer is hung up on, and nothing is thrown later', async () => {
  let hungUp: Promise<unknown> | undefined;
  const line = Buffer.from('{"message":{"content":"né"},"done":true}\n');
  const inLetter = line.indexOf('é') + 1;
  const server = await serveLoopback(async (_, response) => {
    hungUp = once(response, 'close');
    response.write(line.subarray(0, inLetter));
    await sleep(10);
    response.write(line.subarray(inLetter));
  });
  onTestFinished(server.close);
  const entry = { provider: 'ollama', baseUrl: server.origin, model: 'local', contextTokens: 8_192 };
  expect(textOf(await ask(await connectedModel(entry)))).toBe('né');
  await hungUp;
});
