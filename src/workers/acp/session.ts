import type {
  ClientConnection,
  InitializeRequest,
  NewSessionRequest,
  NewSessionResponse,
  PromptResponse,
  RequestPermissionRequest,
  SessionUpdate,
} from '@agentclientprotocol/sdk';
import { Readable, Writable } from 'node:stream';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { version } from '../../../package.json';
import { abortable } from '../../contract/abortable';
import type { Line } from '../../shell/process-tree';
import type { Runner } from './known';
import type { ToolServer } from './tool-server';

const GREETING_SECONDS = 120;
const CANCEL_MILLISECONDS = 1_000;
const LINE_CHARACTERS = 32 * 2 ** 20;

export interface Listener {
  hear(update: SessionUpdate): void;
  allows(request: RequestPermissionRequest): Promise<boolean>;
  /** A line of its output that is no message. */
  noise(line: string): void;
}

/** The SDK would answer each line of noise with an error, which some programs answer with more noise. */
async function* messagesIn(output: Readable, listener: Listener): AsyncIterable<Buffer> {
  let rest = '';
  for await (const chunk of output.setEncoding('utf8') as AsyncIterable<string>) {
    const [first = '', ...others] = chunk.split('\n');
    const lines = [rest + first, ...others];
    rest = lines.pop() ?? '';
    if (rest.length > LINE_CHARACTERS) throw new Error('It printed a line that never ends.');
    for (const line of lines) {
      if (line.includes('"jsonrpc"')) yield Buffer.from(`${line.slice(line.indexOf('{'))}\n`);
      else if (line.trim()) listener.noise(line);
    }
  }
  if (rest.trim()) listener.noise(rest);
}

/** One conversation with a runner, in the Agent Client Protocol. */
export class Session {
  id = '';
  /** An agent replays a session that it loads, and the transcript has all that already. */
  private prompting = false;
  private connection?: ClientConnection;

  constructor(private readonly listener: Listener) {}

  /** Returns whether it goes on with the `earlier` session. */
  async open(
    { input, output }: Line,
    { mode, options }: Runner,
    { cwd, tools, earlier }: { cwd: string; tools: ToolServer; earlier?: string },
  ): Promise<boolean> {
    const { client, ndJsonStream, PROTOCOL_VERSION } = await import('./lazy/protocols');
    const messages = Readable.toWeb(Readable.from(messagesIn(output, this.listener)));
    const { agent } = (this.connection = client({ name: 'deputy' })
      .onNotification('session/update', ({ params }) => {
        if (this.prompting) this.listener.hear(params.update);
      })
      .onRequest('session/request_permission', async ({ params }) => {
        // "Always" would be remembered by the agent, for calls that Deputy then never hears of.
        const kind = (await this.listener.allows(params)) ? 'allow_once' : 'reject_once';
        const optionId = params.options.find((option) => option.kind === kind)?.optionId;
        return {
          outcome: optionId === undefined ? { outcome: 'cancelled' } : { outcome: 'selected', optionId },
        };
      })
      .connect(ndJsonStream(Writable.toWeb(input), messages as ReadableStream<Uint8Array>)));

    const patience = AbortSignal.timeout(GREETING_SECONDS * 1000);
    const clientInfo = { name: 'deputy', version };
    const hello: InitializeRequest = {
      protocolVersion: PROTOCOL_VERSION,
      clientInfo,
      clientCapabilities: {},
    };
    const greeting = agent.request('initialize', hello);
    const { protocolVersion, agentCapabilities: can } = await abortable(greeting, patience).catch(
      (error: unknown) => {
        if (!patience.aborted) throw error;
        throw new Error(`It did not answer in the Agent Client Protocol within ${GREETING_SECONDS} s.`);
      },
    );
    if (protocolVersion !== PROTOCOL_VERSION)
      throw new Error(
        `It speaks version ${protocolVersion} of the protocol, and Deputy ${PROTOCOL_VERSION}.`,
      );

    const where: NewSessionRequest = {
      cwd,
      mcpServers: [tools.entry(can?.mcpCapabilities?.http === true)],
      _meta: options,
    };
    const method = can?.sessionCapabilities?.resume ? 'session/resume' : can?.loadSession && 'session/load';
    let opened: NewSessionResponse | undefined;
    if (earlier && method) {
      opened = await agent.request(method, { ...where, sessionId: earlier }).then(
        (answer) => ({ ...answer, sessionId: earlier }),
        () => undefined,
      );
    }
    const continued = opened !== undefined;
    const { sessionId, modes } = opened ?? (await agent.request('session/new', where));
    if (mode && modes?.currentModeId !== mode && modes?.availableModes.some(({ id }) => id === mode))
      await agent.request('session/set_mode', { sessionId, modeId: mode });
    await setImmediate();
    this.id = sessionId;
    return continued;
  }

  /** When it is stopped, the agent gets a moment to save its session. */
  async prompt(text: string, signal: AbortSignal): Promise<PromptResponse> {
    const { id: sessionId, connection } = this;
    if (!connection) throw new Error('The session is not open.');
    this.prompting = true;
    const answer = connection.agent.request('session/prompt', {
      sessionId,
      prompt: [{ type: 'text', text }],
    });
    try {
      return await abortable(answer, signal);
    } finally {
      if (signal.aborted) {
        const cancelled = connection.agent.notify('session/cancel', { sessionId });
        await Promise.race([Promise.allSettled([cancelled, answer]), setTimeout(CANCEL_MILLISECONDS)]);
      }
      // Updates that came with the answer may still be on their way to the listener.
      await setImmediate();
      this.prompting = false;
    }
  }

  close(): void {
    this.connection?.close();
  }
}
