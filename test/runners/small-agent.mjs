// An agent on the protocol's SDK, with no model: it plays the turns that its prompt carries. See `play` in support.ts.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { agent, ndJsonStream, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';

const { AGENT_STATE: state, AGENT_FAULT: fault } = process.env;
const OPTIONS = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({
  optionId: kind,
  name: kind,
  kind,
}));
const fileOf = (sessionId) => join(state, `${sessionId}.jsonl`);

let where;
let tools;
let turns = [];

async function callTool(name, input) {
  if (!tools) {
    const [{ Client }, { StdioClientTransport }] = await Promise.all([
      import('@modelcontextprotocol/client'),
      import('@modelcontextprotocol/client/stdio'),
    ]);
    const [{ command, args, env }] = where.mcpServers;
    tools = new Client({ name: 'small-agent', version: '1' });
    const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]));
    await tools.connect(new StdioClientTransport({ command, args, env: variables }));
  }
  const { content, isError } = await tools.callTool({ name, arguments: input });
  return { ok: !isError, text: content[0].text };
}

function callOf(step) {
  if (step.tool) {
    const title = `mcp__${where.mcpServers[0].name}__${step.tool}`;
    return [{ title, kind: 'other', rawInput: step.input }, () => callTool(step.tool, step.input)];
  }
  if (step.run) {
    const run = () => {
      const { status, stdout, stderr } = spawnSync('sh', ['-c', step.run], {
        cwd: where.cwd,
        encoding: 'utf8',
      });
      return { ok: status === 0, text: stdout + stderr };
    };
    return [{ title: step.run, kind: 'execute', rawInput: { command: step.run } }, run];
  }
  const path = resolve(where.cwd, step.write);
  const write = () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, step.text);
    return { ok: true, text: 'Written.' };
  };
  return [{ title: `Write ${step.write}`, kind: 'edit', locations: [{ path }] }, write];
}

async function act(step, client, sessionId) {
  const update = (fields) => client.notify('session/update', { sessionId, update: fields });
  if (step.update) return update(step.update);
  if (step.print) return void process.stdout.write(step.print);
  if (step.hang) return new Promise(() => {});
  if (step.crash) {
    console.error(step.crash);
    process.exit(3);
  }
  const [call, perform] = callOf(step);
  const toolCallId = randomUUID();
  await update({ sessionUpdate: 'tool_call', toolCallId, status: 'pending', ...call });
  const asked = { sessionId, toolCall: { toolCallId }, options: OPTIONS };
  const answer = step.unasked
    ? 'allow_once'
    : (await client.request('session/request_permission', asked)).outcome.optionId;
  const { ok, text } = answer === 'allow_once' ? await perform() : { ok: false, text: 'Refused.' };
  const content = [{ type: 'content', content: { type: 'text', text } }];
  return update({
    sessionUpdate: 'tool_call_update',
    toolCallId,
    status: ok ? 'completed' : 'failed',
    content,
  });
}

agent({ name: 'small-agent' })
  .onRequest('initialize', () => ({
    protocolVersion: PROTOCOL_VERSION,
    agentCapabilities: { loadSession: fault !== 'forgetful' },
  }))
  .onRequest('session/new', ({ params }) => {
    if (fault === 'signed-out') throw RequestError.authRequired();
    where = params;
    return { sessionId: randomUUID() };
  })
  .onRequest('session/load', async ({ params, client }) => {
    const { sessionId } = params;
    if (!existsSync(fileOf(sessionId))) throw RequestError.resourceNotFound(sessionId);
    where = params;
    const content = { type: 'text', text: `Replayed: ${readFileSync(fileOf(sessionId), 'utf8')}` };
    await client.notify('session/update', {
      sessionId,
      update: { sessionUpdate: 'agent_message_chunk', content },
    });
    return {};
  })
  .onRequest('session/prompt', async ({ params: { sessionId, prompt }, client }) => {
    const [{ text }] = prompt;
    appendFileSync(fileOf(sessionId), `${JSON.stringify(text)}\n`);
    const script = [...text.matchAll(/\[play ([\w-]+)\]/g)].at(-1)?.[1];
    if (script) turns = JSON.parse(Buffer.from(script, 'base64url').toString());
    for (const step of turns.shift() ?? []) await act(step, client, sessionId);
    return {
      stopReason: 'end_turn',
      usage: { totalTokens: 35, inputTokens: 10, outputTokens: 5, cachedReadTokens: 20 },
    };
  })
  .onNotification('session/cancel', () => {})
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
