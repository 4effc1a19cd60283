import type { McpServer } from '@agentclientprotocol/sdk';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { version } from '../../../package.json';
import type { ToolSpec } from '../../models/model';
import type { ToolOutput } from '../own/tools/tool';
import { SERVER_NAME } from './calls';

/** A server on standard streams that only carries them to Deputy's port, as the sandbox forbids Unix sockets. */
const BRIDGE = `
const { DEPUTY_TOOLS_URL: url, DEPUTY_TOOLS_PASS: authorization } = process.env;
require('http').get(url, { headers: { authorization, connection: 'upgrade', upgrade: 'mcp' } })
  .on('upgrade', (_, line) => process.stdin.pipe(line.on('close', () => process.exit())).pipe(process.stdout));
`.replaceAll('\n', '');

export interface ToolServer {
  port: number;
  /** Whether the runner has come for its tools. */
  readonly used: boolean;
  /** Every agent should take a server on standard streams, but some take only one on HTTP. */
  entry(takesHttp: boolean): McpServer;
  close(): void;
}

/** Serves Deputy's tools to one runner. A token keeps the machine's other programs out. */
export async function serveTools(
  specs: ToolSpec[],
  call: (name: string, input: unknown) => Promise<ToolOutput>,
): Promise<ToolServer> {
  const { createMcpHandler, Server, serveStdio, StdioServerTransport } = await import('./lazy/protocols');
  const pass = `Bearer ${randomBytes(16).toString('hex')}`;
  const tools = specs.map(({ name, description, inputSchema }) => ({
    name,
    description,
    inputSchema: { ...inputSchema, type: 'object' as const },
  }));
  let used = false;
  const create = (): InstanceType<typeof Server> => {
    used = true;
    const server = new Server({ name: SERVER_NAME, version }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools }));
    server.setRequestHandler('tools/call', async ({ params }) => {
      const { ok, text } = await call(params.name, params.arguments ?? {});
      return { content: [{ type: 'text', text }], isError: !ok };
    });
    return server;
  };

  const handler = createMcpHandler(create);
  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<unknown> => {
    const { method, headers } = request;
    if (headers.authorization !== pass) return response.writeHead(403).end();
    const body = method === 'POST' ? Readable.toWeb(request) : undefined;
    const reply = await handler.fetch(
      new Request(url, { method, headers, body, duplex: 'half' } as RequestInit),
    );
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    return pipeline(reply.body ?? [], response);
  };
  const sockets = new Set<Socket>();
  const listener = createServer(
    (request, response) => void answer(request, response).catch(() => response.destroy()),
  )
    .on('connection', (socket) =>
      sockets.add(socket.on('error', () => {}).once('close', () => sockets.delete(socket))),
    )
    .on('upgrade', ({ headers }, socket) => {
      if (headers.authorization !== pass) return void socket.destroy();
      socket.write('HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: mcp\r\n\r\n');
      serveStdio(create, { transport: new StdioServerTransport(socket, socket) });
    });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const { port } = listener.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}/mcp`;
  const pairs = (values: Record<string, string>): { name: string; value: string }[] =>
    Object.entries(values).map(([name, value]) => ({ name, value }));
  // In a desktop editor, this process's program is Electron.
  const env = pairs({ ELECTRON_RUN_AS_NODE: '1', DEPUTY_TOOLS_URL: url, DEPUTY_TOOLS_PASS: pass });
  return {
    port,
    get used() {
      return used;
    },
    entry: (takesHttp) =>
      takesHttp
        ? { name: SERVER_NAME, type: 'http', url, headers: pairs({ Authorization: pass }) }
        : { name: SERVER_NAME, command: process.execPath, args: ['-e', BRIDGE], env },
    close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
