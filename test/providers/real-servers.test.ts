import { describe, expect, test } from 'vitest';
import manifest from '../../package.json';
import { CHAT_TOOLS } from '../../src/chat/tool-specs';
import { connectionOf } from '../../src/models/connected/connection';
import { connectedModel } from '../../src/models/connected/models';
import { offersOf, tryConnection } from '../../src/models/connected/setup';
import { REVIEW_TOOL } from '../../src/mcp/review-tool';
import { jsonSchemaOf } from '../../src/models/input-schema';
import type { Model } from '../../src/models/model';
import { makePlan } from '../../src/planning/planner';
import { runReview } from '../../src/review/review';
import type { Plan } from '../../src/workers/own/context-room';
import { notesRequest } from '../../src/workers/own/summary';
import { ask } from '../conformance/harness';
import { openWindow, read, write } from '../support/engine';
import { call, report, ScriptedModel, steps } from '../support/scripted-model';
import { startLlamaCpp, startOllama, type RealServer } from './real-servers';

const entryFor = (provider: string, { origin }: RealServer, more: object = {}) =>
  connectionOf({ provider, baseUrl: origin, model: 'tiny', ...more })!;
const saying = (text: string) => ({
  system: undefined,
  tools: [],
  messages: [{ role: 'user' as const, text }],
});

/** Found by their files, so that a new tool cannot be overlooked. */
const CHILD_TOOLS = Object.values(
  import.meta.glob<object>('../../src/workers/own/tools/*.ts', { eager: true }),
)
  .flatMap((exported) => Object.values(exported))
  .flatMap((each) => (each.toolClass ? each.name : []));

/** About 7,500 of the tiny model's tokens. */
const LONG = 'hi '.repeat(5_000);
const GRAMMAR_FAILED = /(failed to parse|error parsing) grammar/;

describe.each([
  ['llama.cpp', 'openai-compatible', startLlamaCpp],
  ['Ollama', 'ollama', startOllama],
])('%s', (_, provider, start) => {
  test('takes every request and schema that Deputy sends', async () => {
    const server = await start();
    const real = await connectedModel(entryFor(provider, server));
    const scripted = new ScriptedModel(
      steps([read('src/a.txt'), write('src/b.txt', 'b\n')], report('Done.')),
    );
    const offered = new Set<string>();
    const refusals: unknown[] = [];
    // The real server answers each request first. Its answer is noise, so the script's is the one used.
    const model: Model = {
      ...real,
      async *send(request, signal, onAccepted) {
        await ask(real, request).catch((error) => refusals.push(error));
        for (const { name } of request.tools) offered.add(name);
        yield* scripted.send(request, signal, onAccepted);
      },
    };
    const { engine, ended } = await openWindow({
      files: { 'src/a.txt': 'a\n', 'src/AGENTS.md': 'Keep it short.\n' },
      models: [model],
      settings: { limits: { depth: 2 }, verify: { commands: ['true'] }, web: { searchTool: 'find_pages' } },
      editorTools: [
        {
          name: 'find_pages',
          description: 'Searches.',
          inputSchema: { type: 'object', properties: { query: { type: 'string' } } },
          invoke: async () => '',
        },
      ],
    });

    const request = { description: 'Edit', prompt: 'Change it.', scope: ['**'], allowExternal: true };
    const task = await ended(await engine.runs.delegate(request));
    expect(task.status).toBe('completed');
    scripted.script = steps(read('src/a.txt'), report('Read.'));
    await ended(await engine.runs.followUp(task.id, 'And then?'));
    await ended(
      await engine.runs.delegate({
        description: 'Look',
        prompt: 'Look.',
        agent: 'explorer',
        maxIterations: 2,
      }),
    );
    await engine.peers.wait(await engine.peers.invoke({ agent: 'explorer', text: 'What is there?' }));
    await runReview(engine, { target: { paths: ['src/a.txt'] } });
    const plan = { limit: real.maxInputTokens, summaryTokens: 1_000 } as Plan;
    await ask(real, notesRequest([], scripted.requests[1]!.messages, plan));
    scripted.script = () =>
      call('submit_plan', { steps: [{ id: 'a', description: 'A', route: 'direct', prompt: 'Do it.' }] });
    await makePlan(engine, 'Look around', { alwaysSplit: true });
    const declared = manifest.contributes.languageModelTools.map(
      ({ name, modelDescription, inputSchema }) => ({ name, description: modelDescription, inputSchema }),
    );
    const own = Object.entries({
      ...CHAT_TOOLS,
      review: { ...REVIEW_TOOL, input: REVIEW_TOOL.inputSchema },
    }).map(([name, { description, input }]) => ({
      name,
      description,
      inputSchema: jsonSchemaOf(input),
    }));
    for (const tools of [declared, own]) await ask(real, { tools });

    expect(refusals).toEqual([]);
    expect(CHILD_TOOLS).toContain('read_file');
    expect([...offered]).toEqual(expect.arrayContaining([...CHILD_TOOLS, 'report', 'submit_plan']));
    const sent = scripted.requests;
    expect(
      sent.some(({ tools }) => JSON.stringify(tools).includes('"refusal"')),
      "a peer's report",
    ).toBe(true);
    expect(sent.some(({ messages }) => messages.at(-1)!.role === 'reminder')).toBe(true);
    expect(server.log()).not.toMatch(GRAMMAR_FAILED);
  });

  test('passes the trial with a model that makes the call, and fails it with one that does not', async () => {
    const caller = await start({ calls: true });
    const [offer, ...others] = await offersOf({ provider, baseUrl: entryFor(provider, caller).baseUrl });
    expect([offer!.contextTokens, others]).toEqual([32_768, []]);
    await tryConnection(offer!.connection);
    expect(
      await ask(await connectedModel(offer!.connection), {
        tools: [
          {
            name: 'read_note',
            description: 'Reads.',
            inputSchema: { type: 'object', properties: { title: { type: 'string' } } },
          },
        ],
      }),
    ).toMatchObject({
      stop: 'end',
      blocks: [{ kind: 'tool-call', name: 'read_note', input: { title: 'colour' } }],
      usage: { inputTokens: expect.any(Number), estimated: false },
    });
    await expect(tryConnection(entryFor(provider, await start()))).rejects.toThrow(
      /cannot call tools.*made no valid one/,
    );
  });
});

test('llama.cpp refuses the schemas and sizes that Deputy spares it or understands', async () => {
  const server = await startLlamaCpp({ contextTokens: 4_096 });
  const schemaOf = (text: object) => ({ type: 'object', properties: { text: { type: 'string', ...text } } });
  const post = (text: object) =>
    server.post('/v1/chat/completions', {
      messages: [{ role: 'user', content: 'Hi' }],
      tools: [{ type: 'function', function: { name: 'a', description: 'A.', parameters: schemaOf(text) } }],
    });
  const model = await connectedModel(entryFor('openai-compatible', server));
  await ask(model, {
    tools: [{ name: 'a', description: 'A.', inputSchema: schemaOf({ pattern: '\\S', maxLength: 100_000 }) }],
  });
  expect(server.log()).not.toMatch(GRAMMAR_FAILED);
  expect((await post({ pattern: '\\S' })).status).toBe(400);
  await post({ maxLength: 100_000 });
  await expect.poll(server.log).toMatch(GRAMMAR_FAILED);
  await expect(ask(model, saying(LONG))).rejects.toMatchObject({ kind: 'overflow' });
});

test('Ollama gets the context size, also through a compatible entry, and never cuts in silence', async () => {
  const server = await startOllama();
  const loaded = async () => (await (await fetch(`${server.origin}/api/ps`)).json()).models[0].context_length;
  const left = await server.post('/v1/chat/completions', {
    model: 'tiny',
    messages: [{ role: 'user', content: LONG }],
  });
  expect((await left.json()).usage.prompt_tokens, 'left to itself').toBeLessThanOrEqual(4_096);

  for (const [provider, contextTokens] of [
    ['ollama', 12_288],
    ['ollama', undefined],
    ['openai-compatible', 16_384],
  ] as const) {
    const { usage } = await ask(
      await connectedModel(entryFor(provider, server, { contextTokens })),
      saying(LONG),
    );
    expect(usage!.inputTokens).toBeGreaterThan(7_000);
    expect(await loaded()).toBe(contextTokens ?? 32_768);
  }
  const small = await connectedModel(entryFor('ollama', server, { contextTokens: 4_096 }));
  await expect(ask(small, saying(LONG))).rejects.toMatchObject({ kind: 'overflow' });
  await expect(tryConnection(entryFor('ollama', server, { model: 'plain' }))).rejects.toThrow(
    /cannot call tools.*does not support tools/,
  );
  await expect(tryConnection(entryFor('ollama', server, { model: 'absent' }))).rejects.toThrow(
    /has no such model/,
  );
});
