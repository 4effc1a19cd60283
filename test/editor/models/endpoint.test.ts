import { once } from 'node:events';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { baseUrlOf, connectionOf, modelIdOf } from '../../../src/editor/models/connection';
import { Endpoint } from '../../../src/editor/models/endpoint';
import { troubleOf } from '../../../src/editor/models/errors';
import type { Block, ModelRequest } from '../../../src/models/model';
import {
  callDeltas,
  chunk,
  rejects,
  scriptedEndpoint,
  streams,
  type Reply,
} from '../../support/scripted-endpoint';

const hello: ModelRequest = { messages: [{ role: 'user', text: 'Hello' }], tools: [] };

async function connect(reply: Reply, keys: { server?: string; client?: string } = {}) {
  const server = await scriptedEndpoint([reply], { key: keys.server });
  onTestFinished(() => server.close());
  const endpoint = new Endpoint(server.baseUrl, keys.client);
  const send = async (request = hello) => {
    const parts: Block[] = [];
    for await (const part of endpoint.send('local', request, new AbortController().signal)) parts.push(part);
    return parts;
  };
  return { server, endpoint, send };
}

afterEach(() => vi.unstubAllEnvs());

describe('an OpenAI-compatible endpoint', () => {
  test.each([
    ['their own indexes', 1],
    ['one index', 0],
  ])('streams text, and joins the pieces of calls that have %s', async (_, second) => {
    const calls = [
      ...callDeltas(0, 'a', 'read_file', { path: 'é' }),
      ...callDeltas(second, 'b', 'search', { q: 1 }),
    ];
    const { send } = await connect(
      streams([{ content: 'Let me ' }, { content: 'look.' }, ...calls], 'tool_calls'),
    );
    expect(await send()).toEqual([
      { kind: 'text', text: 'Let me ' },
      { kind: 'text', text: 'look.' },
      { kind: 'tool-call', callId: 'a', name: 'read_file', input: { path: 'é' } },
      { kind: 'tool-call', callId: 'b', name: 'search', input: { q: 1 } },
    ]);
  });

  test('gets calls, results, tools and effort, but no option that would change the model', async () => {
    const { server, send } = await connect(streams([{ content: 'Done' }]), { server: 'k1', client: 'k1' });
    await send({
      messages: [
        ...hello.messages,
        { role: 'assistant', blocks: [{ kind: 'tool-call', callId: 'a', name: 'look', input: { at: 1 } }] },
        { role: 'results', results: [{ callId: 'a', text: 'Seen' }] },
      ],
      tools: [{ name: 'look', description: 'Looks.', inputSchema: { type: 'object' } }],
      toolRequired: true,
      modelOptions: { reasoningEffort: 'high', temperature: 0, model: 'other', base_url: 'elsewhere' },
    });
    expect(server.requests[0]!.body).toEqual({
      model: 'local',
      stream: true,
      reasoning_effort: 'high',
      temperature: 0,
      tool_choice: 'required',
      tools: [
        {
          type: 'function',
          function: { name: 'look', description: 'Looks.', parameters: { type: 'object' } },
        },
      ],
      messages: [
        { role: 'user', content: 'Hello' },
        {
          role: 'assistant',
          content: '',
          tool_calls: [{ id: 'a', type: 'function', function: { name: 'look', arguments: '{"at":1}' } }],
        },
        { role: 'tool', tool_call_id: 'a', content: 'Seen' },
      ],
    });
  });

  test('is sent nothing from the environment', async () => {
    for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID'])
      vi.stubEnv(`OPENAI_${name}`, 'made-up');
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'X-Token: made-up\nAuthorization: made-up');
    const { server, send } = await connect(streams([{ content: 'Hi' }]));
    await send();
    expect(JSON.stringify(server.requests[0]!.headers)).not.toMatch(/made-up|authorization/);
  });

  test.each<[string, Reply]>([
    ['rate-limit', rejects(429, 'Slow down')],
    ['quota', rejects(429, 'Pay up', 'insufficient_quota')],
    ['stale', rejects(404, 'No such model')],
    ['overflow', rejects(400, 'The request exceeds the available context size')],
    ['provider', rejects(500, 'Out of memory')],
    ['provider', streams([{ content: 'Half an ans' }], null)],
    ['too-long', streams([{ content: 'On and on' }], 'length')],
    ['malformed', streams(callDeltas(0, 'a', 'search', { pattern: 'x' }).slice(0, 1), 'tool_calls')],
  ])('fails as %s, with no retry of its own', async (trouble, reply) => {
    const { server, send } = await connect(reply);
    expect(await send().catch(troubleOf)).toBe(trouble);
    expect(server.requests).toHaveLength(1);
  });

  test('names a wrong key without showing it', async () => {
    const { send } = await connect(streams([]), { server: 'right', client: 'mistyped' });
    const error = await send().catch((thrown) => thrown);
    expect(troubleOf(error)).toBe('unauthorized');
    expect(error.message).toContain('Connect a Model');
    expect(error.message).not.toContain('mistyped');
  });

  test('lists its models, and says so when it drops the connection', async () => {
    const { endpoint, send } = await connect((response) => response.destroy());
    expect(await endpoint.models()).toEqual(['scripted-local']);
    await expect(send()).rejects.toThrow(/Nothing answers at http:\/\/127/);
  });

  test('is hung up on at cancellation', async () => {
    let closed: Promise<unknown> | undefined;
    const { endpoint } = await connect((response) => {
      closed = once(response, 'close');
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(chunk({ content: 'So' }));
    });
    const stop = new AbortController();
    const read = async () => {
      for await (const part of endpoint.send('local', hello, stop.signal)) stop.abort(new Error(part.kind));
    };
    await expect(read()).rejects.toThrow('text');
    await closed;
  });
});

describe('a connection', () => {
  test.each([
    [' http://localhost:11434 ', 'http://localhost:11434/v1'],
    ['HTTP://LocalHost:1234/v1/', 'http://localhost:1234/v1'],
    ['https://models.example/api/v1/chat/completions', 'https://models.example/api/v1'],
    ['localhost:11434', undefined],
    ['https://me:secret@models.example/v1', undefined],
    ['https://models.example/v1?key=secret', undefined],
    ['', undefined],
  ])('reads the address %j as %s', (typed, expected) => expect(baseUrlOf(typed)).toBe(expected));

  test('is told from the same model at another address, and is skipped when broken', () => {
    const at = (baseUrl: string) => modelIdOf(connectionOf({ baseUrl, model: 'small' })!);
    expect([at('http://localhost:1'), at('http://localhost:2/v1')]).toEqual([
      'small@localhost:1',
      'small@localhost:2',
    ]);
    expect(connectionOf({ baseUrl: 'nowhere', model: 'small' })).toBeUndefined();
  });
});
