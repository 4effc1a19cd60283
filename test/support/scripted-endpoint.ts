import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Loopback {
  origin: string;
  close(): Promise<void>;
}

/** A server of the test's own, on a free loopback port. */
export async function serveLoopback(listener: RequestListener): Promise<Loopback> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

export interface ChatBody {
  model: string;
  messages: { role: string; content: string; tool_call_id?: string; tool_calls?: unknown[] }[];
  tools?: { function: { name: string } }[];
  [option: string]: unknown;
}

export type Reply = (response: ServerResponse) => void;

export const chunk = (delta: object, finish: string | null = null) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: finish }] })}\n\n`;

/** Streams these deltas, then the reason for finishing; `null` breaks off without one. */
export const streams =
  (deltas: object[], finish: string | null = 'stop'): Reply =>
  (response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const delta of deltas) response.write(chunk(delta));
    response.end(finish ? `${chunk({}, finish)}data: [DONE]\n\n` : '');
  };

/** A tool call whose arguments arrive in two pieces. */
export function callDeltas(index: number, id: string, name: string, input: object): object[] {
  const json = JSON.stringify(input);
  return [
    { tool_calls: [{ index, id, type: 'function', function: { name, arguments: json.slice(0, 5) } }] },
    { tool_calls: [{ index, function: { arguments: json.slice(5) } }] },
  ];
}

const json =
  (status: number, body: object): Reply =>
  (response) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

export const rejects = (status: number, message: string, code?: string) =>
  json(status, { error: { message, code } });

export interface ScriptedEndpoint extends Loopback {
  baseUrl: string;
  /** One a chat request. The last one repeats. */
  replies: Reply[];
  requests: { headers: IncomingHttpHeaders; body: ChatBody }[];
}

/** An OpenAI-compatible endpoint that follows a script. */
export async function scriptedEndpoint(
  replies: Reply[],
  { models = ['scripted-local'], key }: { models?: string[]; key?: string } = {},
): Promise<ScriptedEndpoint> {
  const requests: ScriptedEndpoint['requests'] = [];
  const server = await serveLoopback(async (request, response) => {
    const { url, headers } = request;
    if (key && headers.authorization !== `Bearer ${key}`) {
      return rejects(401, `Wrong key: ${headers.authorization}`)(response);
    }
    if (url === '/v1/models')
      return json(200, { object: 'list', data: models.map((id) => ({ id })) })(response);
    if (url !== '/v1/chat/completions') return rejects(404, 'No such route')(response);
    requests.push({ headers, body: JSON.parse(await text(request)) });
    (replies.length > 1 ? replies.shift() : replies[0])!(response);
  });
  return { ...server, baseUrl: `${server.origin}/v1`, replies, requests };
}
