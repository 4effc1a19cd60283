// Ollama's own API, which the library lacks. Only there can a request choose its context size.
import * as z from 'zod';
import { messageOf } from '../../contract/errors';
import { callsOf, keyOf, textOf, type Answer, type Block } from '../model';
import { DEFAULT_CONTEXT_TOKENS } from './connection';
import { freshCallId, grammarSafe, optionsOf, outputLimitOf, type Exchange } from './exchange';
import { baseFor, type Route } from './route';
import { inAcceptedOrder } from './turn-order';
import { posting, Wire } from './wire';

/** For a question that a task or a list of models is waiting on. */
export const QUICK_SHOW_MS = 2_000;

const showSchema = z.object({
  capabilities: z.array(z.string()).optional(),
  parameters: z.string().default(''),
  model_info: z.record(z.string(), z.unknown()),
});

const lineSchema = z.object({
  message: z.object({
    content: z.string().default(''),
    thinking: z.string().default(''),
    tool_calls: z
      .array(
        z.object({
          id: z.string().optional(),
          function: z.object({ name: z.string(), arguments: z.unknown() }),
        }),
      )
      .nullish(),
  }),
  done: z.boolean().optional(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().optional(),
  eval_count: z.number().default(0),
});

export interface OllamaModel {
  /** Deputy's usual size, or a larger one in its Modelfile, but never more than it was trained for. */
  contextTokens: number;
  callsTools: boolean;
}

export async function showOllamaModel(
  route: Route,
  key: string | undefined,
  model: string,
  timeoutMs: number,
): Promise<OllamaModel> {
  const shown = await new Wire(route, 'ollama', key).ask(`${baseFor(route, 'ollama')}/api/show`, timeoutMs, {
    model,
  });
  const { capabilities, parameters, model_info: info } = showSchema.parse(shown);
  const trained = Object.entries(info).find(([name]) => /^[^.]+\.context_length$/.test(name))?.[1];
  const wanted = Math.max(Number(/^num_ctx\s+(\d+)/m.exec(parameters)?.[1] ?? 0), DEFAULT_CONTEXT_TOKENS);
  return {
    contextTokens: Math.min(wanted, Number(trained) || Infinity),
    callsTools: capabilities?.includes('tools') ?? true,
  };
}

export async function askOllama(exchange: Exchange): Promise<Answer> {
  const { profile, key, signal, emit } = exchange;
  const wire = new Wire(profile.route, 'ollama', key, () => emit({ kind: 'alive' }));
  const written = { thinking: '', text: '' };
  const calls: Block[] = [];
  try {
    const url = `${baseFor(profile.route, 'ollama')}/api/chat`;
    const { body } = await wire.fetch(url, { ...posting(bodyOf(exchange)), signal });
    for await (const line of linesOf(body)) {
      if (!line.trim()) continue;
      const { message, done, done_reason: reason, ...counts } = lineSchema.parse(JSON.parse(line));
      for (const [kind, text] of [
        ['thinking', message.thinking],
        ['text', message.content],
      ] as const) {
        written[kind] += text;
        if (text) emit({ kind, text });
      }
      for (const { id, function: call } of message.tool_calls ?? []) {
        calls.push({
          kind: 'tool-call',
          callId: id || freshCallId(),
          name: call.name,
          input: call.arguments ?? {},
        });
      }
      if (!done) continue;
      const words = (['thinking', 'text'] as const).map((kind) => ({ kind, text: written[kind] }));
      const { prompt_eval_count: inputTokens, eval_count: outputTokens } = counts;
      return {
        blocks: [...words.filter(({ text }) => text), ...calls],
        stop: reason === 'length' ? 'length' : 'end',
        usage: inputTokens ? { inputTokens, outputTokens, cachedTokens: 0, estimated: false } : undefined,
      };
    }
    throw new Error('the answer broke off before its end');
  } catch (error) {
    throw wire.explain(messageOf(error));
  }
}

/** Node's readline would throw an abort that comes after the last line, where nothing can catch it. */
async function* linesOf(body: Response['body']): AsyncIterable<string> {
  let rest = '';
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const lines = (rest + text).split('\n');
    rest = lines.pop() ?? '';
    yield* lines;
  }
  yield rest;
}

function bodyOf(exchange: Exchange): object {
  const { profile, request } = exchange;
  const {
    reasoning_effort: effort,
    max_tokens,
    max_completion_tokens,
    stop,
    ...sampling
  } = optionsOf(request);
  const isLimited = (max_tokens ?? max_completion_tokens) !== undefined;
  return {
    model: profile.model,
    messages: messagesOf(exchange),
    tools: request.tools.map(({ name, description, inputSchema }) => ({
      type: 'function',
      function: { name, description, parameters: grammarSafe(inputSchema) },
    })),
    // Models that can think do so unasked, and the others refuse to be asked.
    think: effort === 'none' ? false : undefined,
    // Otherwise what does not fit is dropped in silence, the assignment first.
    truncate: false,
    shift: false,
    options: {
      ...sampling,
      stop: stop === undefined ? undefined : [stop].flat(),
      num_ctx: profile.contextTokens,
      num_predict: isLimited ? outputLimitOf(exchange) : undefined,
    },
  };
}

function messagesOf({ profile, request, self }: Exchange): object[] {
  const names = new Map<string, string>();
  const messages = inAcceptedOrder(profile, request.messages).flatMap((message): object[] => {
    if (message.role === 'results') {
      return message.results.map(({ callId, text }) => ({
        role: 'tool',
        content: text,
        tool_call_id: callId,
        tool_name: names.get(callId),
      }));
    }
    if (message.role !== 'assistant') return [{ role: 'user', content: message.text }];
    for (const { callId, name } of callsOf(message)) names.set(callId, name);
    const isOwn = message.model && keyOf(message.model) === keyOf(self);
    return [
      {
        role: 'assistant',
        content: textOf(message),
        thinking: isOwn ? message.blocks.find((block) => block.kind === 'thinking')?.text : undefined,
        tool_calls: callsOf(message).map(({ callId, name, input }) => ({
          id: callId,
          function: { name, arguments: input },
        })),
      },
    ];
  });
  return request.system ? [{ role: 'system', content: request.system }, ...messages] : messages;
}
