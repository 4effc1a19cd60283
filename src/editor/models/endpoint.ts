import { randomUUID } from 'node:crypto';
import type { OpenAI } from 'openai';
import { codeOf, messageOf } from '../../contract/errors';
import { callsOf, textOf, type Block, type ModelMessage, type ModelRequest } from '../../models/model';

const LIST_TIMEOUT_MS = 10_000;

/** Options can come from a repository's agent file, so none of them may choose the model or the messages. */
const PASSED_OPTIONS = new Set([
  'temperature',
  'top_p',
  'max_tokens',
  'max_completion_tokens',
  'frequency_penalty',
  'presence_penalty',
  'seed',
  'stop',
  'reasoning_effort',
]);

interface CallInPieces {
  index: number;
  id: string;
  name: string;
  json: string;
}

/** A server that speaks OpenAI's chat completions protocol. */
export class Endpoint {
  constructor(
    private readonly baseUrl: string,
    private readonly key: string | undefined,
  ) {}

  async models(): Promise<string[]> {
    try {
      const { data } = await (await this.client()).models.list({ timeout: LIST_TIMEOUT_MS });
      return data.map((model) => model.id);
    } catch (error) {
      throw await this.explain(error);
    }
  }

  async *send(model: string, request: ModelRequest, signal: AbortSignal): AsyncIterable<Block> {
    const calls: CallInPieces[] = [];
    let finish: string | null | undefined;
    try {
      const stream = await (await this.client()).chat.completions.create(bodyOf(model, request), { signal });
      for await (const chunk of stream) {
        const choice = chunk.choices?.[0];
        finish ??= choice?.finish_reason;
        if (choice?.delta?.content) yield { kind: 'text', text: choice.delta.content };
        for (const piece of choice?.delta?.tool_calls ?? []) addPiece(calls, piece);
      }
    } catch (error) {
      throw await this.explain(error);
    }
    // The client ends a cancelled stream quietly.
    signal.throwIfAborted();
    if (finish === 'length') throw new Error('Response too long.');
    if (finish === 'content_filter') throw new Error("The endpoint's content filter stopped the answer.");
    if (!finish) throw new Error(`The answer from ${this.baseUrl} broke off before its end.`);
    yield* calls.map(finishCall);
  }

  private async client(): Promise<OpenAI> {
    const { OpenAI } = await import('openai');
    const unwanted = (process.env.OPENAI_CUSTOM_HEADERS?.match(/[\w-]+(?=\s*:)/g) ?? []).map((name) => [
      name,
      null,
    ]);
    // Whatever is left undefined here would be read from the environment, where it is meant for another server.
    return new OpenAI({
      baseURL: this.baseUrl,
      apiKey: this.key || 'none',
      organization: null,
      project: null,
      defaultHeaders: {
        ...Object.fromEntries(unwanted),
        Authorization: this.key ? `Bearer ${this.key}` : null,
      },
      maxRetries: 0,
    });
  }

  /** Gives failures the names that the editor's other providers use. */
  private async explain(error: unknown): Promise<unknown> {
    const { APIConnectionError, APIError } = await import('openai');
    if (error instanceof APIConnectionError) {
      return new Error(
        `Nothing answers at ${this.baseUrl}. Check that the server is running at that address.`,
      );
    }
    if (!(error instanceof APIError)) return error;
    const said = this.key ? messageOf(error).replaceAll(this.key, '[key]') : messageOf(error);
    const named = (name: string, message = said): Error => Object.assign(new Error(message), { name });
    if (error.status === 401)
      return named('Unauthorized', `${said}; "Deputy: Connect a Model" takes a new key`);
    if (error.status === 402 || codeOf(error) === 'insufficient_quota') return named('ChatQuotaExceeded');
    if (error.status === 429) return named('ChatRateLimited');
    return named(error.status === 404 ? 'NotFound' : 'Error');
  }
}

function bodyOf(model: string, request: ModelRequest): OpenAI.ChatCompletionCreateParamsStreaming {
  const options = Object.entries(request.modelOptions ?? {})
    .map(([name, value]) => [name.replace(/(?<=[a-z])[A-Z]/g, '_$&').toLowerCase(), value] as const)
    .filter(([name]) => PASSED_OPTIONS.has(name));
  const tools = request.tools.map(({ name, description, inputSchema }) => ({
    type: 'function' as const,
    function: { name, description, parameters: { ...inputSchema } },
  }));
  return {
    ...Object.fromEntries(options),
    ...(tools.length > 0 && { tools, tool_choice: request.toolRequired ? 'required' : 'auto' }),
    model,
    messages: request.messages.flatMap(wireMessagesOf),
    stream: true,
  };
}

function wireMessagesOf(message: ModelMessage): OpenAI.ChatCompletionMessageParam[] {
  if ('text' in message) return [{ role: 'user', content: message.text }];
  if (message.role === 'results') {
    return message.results.map(({ callId, text }) => ({ role: 'tool', tool_call_id: callId, content: text }));
  }
  const calls = callsOf(message).map(({ callId, name, input }) => ({
    id: callId,
    type: 'function' as const,
    function: { name, arguments: JSON.stringify(input) },
  }));
  return [{ role: 'assistant', content: textOf(message), ...(calls.length > 0 && { tool_calls: calls }) }];
}

function addPiece(calls: CallInPieces[], piece: OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall): void {
  const open = calls.findLast((call) => call.index === piece.index);
  const { name = '', arguments: json } = piece.function ?? {};
  // Some servers give every call the same index, so a new id also begins a new call.
  if (open && (!piece.id || piece.id === open.id)) {
    open.name ||= name;
    open.json += json ?? '';
    return;
  }
  calls.push({ index: piece.index, id: piece.id ?? '', name, json: json ?? '' });
}

function finishCall({ id, name, json }: CallInPieces): Block {
  try {
    return { kind: 'tool-call', callId: id || `call_${randomUUID()}`, name, input: JSON.parse(json || '{}') };
  } catch {
    throw new Error(`Invalid JSON for tool call ${name}`);
  }
}
