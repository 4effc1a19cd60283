import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection } from '../../../src/models/connected/connection';
import { serveLoopback, type Loopback } from '../../support/scripted-endpoint';
import { call, say, steps, turnOf, type Script, type Turn } from '../../support/scripted-model';
import { anthropic } from './anthropic';
import { compatible, deepseek, mistral, openrouter } from './completions';
import { COMMON_RULES, type Counts, type Dialect, type Finish } from './dialect';
import { google } from './google';
import { ollama } from './ollama';
import { azure, openai } from './responses';

export const DIALECTS = {
  anthropic,
  openai,
  azure,
  google,
  mistral,
  openrouter,
  deepseek,
  'openai-compatible': compatible,
  ollama,
};
export type DialectName = keyof typeof DIALECTS;
export const DIALECT_NAMES = Object.keys(DIALECTS) as DialectName[];

/** As a script's first step it is the response's status. After another, any error breaks the stream. */
export const httpError = (status: number, message: string, headers: object = {}) =>
  Object.assign(new Error(message), { status, headers });

/** A script's last step, for an answer that does not end well. `cut` hangs up. */
export const finishing = (finish: Finish | 'cut') => Object.assign(new Error(finish), { finish });

/** Passes the trial of "Connect a Model", and plays `script` otherwise. */
export const withTrial =
  (script: Script): Script =>
  (turn) =>
    (turn.tools.includes('read_note') ? steps(call('read_note', { title: 'colour' }), say('green')) : script)(
      turn,
    );

export interface StrictServer extends Loopback {
  /** An entry of `deputy.connectedModels` for it. */
  entry: Connection & { baseUrl: string };
  script: Script;
  /** The pause before each frame. */
  paceMs: number;
  requests: { url: string; headers: IncomingHttpHeaders; body: object; counts: Counts }[];
  turns: Turn[];
  /** Each rule that a request broke. */
  violations: string[];
}

const tokensIn = (...texts: string[]) => Math.ceil(texts.join('').length / 4);

/** A provider on loopback, whose model is scripted. It thinks before each answer, and refuses what that provider does. */
export async function strictServer(
  name: DialectName,
  script: Script,
  { key }: { key?: string } = {},
): Promise<StrictServer> {
  const dialect = DIALECTS[name] as Dialect<object>;
  const issued = new Set<string>();
  const cache = new Set<string>();
  let serial = 0;

  function count(body: object): Counts {
    const counts = { input: 0, cached: 0, output: 0 };
    let prefix = '';
    for (const piece of dialect.pieces(body)) {
      prefix += JSON.stringify(piece ?? null, (field, value) =>
        field === 'cache_control' ? undefined : value,
      );
      counts.input = tokensIn(prefix);
      if (cache.has(prefix)) counts.cached = counts.input;
      if (!dialect.needsMarks || JSON.stringify(piece ?? null).includes('"cache_control":'))
        cache.add(prefix);
    }
    return counts;
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { url = '', headers } = request;
    const json = (status: number, value: unknown, more: object = {}) =>
      response.writeHead(status, { 'content-type': 'application/json', ...more }).end(JSON.stringify(value));
    const refuse = (status: number, message: string, more?: object) =>
      json(status, dialect.error(status, message), more);

    const given = dialect.keyOf?.(headers);
    if (key && dialect.keyOf && given !== key) return refuse(401, `Incorrect key: ${given}`);
    const served = dialect.serve?.(url, dialect.model);
    if (served) return json(200, served);
    if (!dialect.chatUrl.test(url)) return refuse(404, 'Not found');

    const body = JSON.parse(await text(request));
    if ((body.model ?? dialect.model) !== dialect.model)
      return refuse(404, `The model ${body.model} does not exist`);
    const read = dialect.read(body);
    const broken = [
      ...Object.entries(dialect.rules).filter(([, isKept]) => !isKept(body, issued)),
      ...Object.entries(COMMON_RULES).filter(([, isKept]) => !isKept(read)),
    ].map(([rule]) => rule);
    server.violations.push(...broken);
    if (broken.length > 0) return refuse(400, `The request breaks a rule: ${broken.join('; ')}`);

    const counts = count(body);
    const hungUp = new AbortController();
    response.on('close', () => hungUp.abort());
    const turn = turnOf(read, hungUp.signal);
    server.requests.push({ url, headers, body, counts });
    server.turns.push(turn);

    const writer = dialect.writer(body);
    const write = async (frames: string[]) => {
      for (const frame of frames) {
        if (server.paceMs > 0) await sleep(server.paceMs);
        response.write(frame);
      }
    };
    let called = false;
    let finish: Finish = 'end';
    const answer = await server.script(turn);
    for await (const step of Symbol.asyncIterator in answer ? answer : [answer].flat()) {
      if (!response.headersSent) {
        if (step instanceof Error && !('finish' in step)) {
          const { status = 500, headers } = step as ReturnType<typeof httpError>;
          return refuse(status, step.message, headers);
        }
        response.writeHead(200, { 'content-type': dialect.contentType ?? 'text/event-stream' });
        await write([
          ...(writer.begin?.(counts) ?? []),
          ...writer.thinking(`This is round ${turn.round + 1}.`),
        ]);
      }
      if (step instanceof Error) {
        const ending = (step as Partial<ReturnType<typeof finishing>>).finish;
        if (ending === 'cut') return response.end();
        if (!ending) return response.end(writer.fail(step.message).join(''));
        finish = ending;
      } else if (step.kind === 'tool-call') {
        const id = dialect.callId(++serial);
        const written = step.rawInput ?? JSON.stringify(step.input);
        if (id) issued.add(id);
        called = true;
        counts.output += tokensIn(written);
        await write(writer.call(id, step.name, written));
      } else {
        counts.output += tokensIn(step.text);
        await write(writer[step.kind](step.text));
      }
    }
    await write(writer.end(finish, called, counts));
    return response.end();
  }

  const loopback = await serveLoopback((request, response) => {
    handle(request, response).catch((error) => {
      server.violations.push(`The scripted server failed: ${error.stack}`);
      response.destroy();
    });
  });
  const entry = { provider: name, baseUrl: loopback.origin + dialect.basePath, model: dialect.model };
  const server: StrictServer = {
    ...loopback,
    entry,
    script,
    paceMs: 0,
    requests: [],
    turns: [],
    violations: [],
  };
  return server;
}
