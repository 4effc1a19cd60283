import { callsOf, keyOf } from '../../model';
import { optionsOf, type Exchange } from '../exchange';
import type { Format } from '../providers';

/** Google's documented stand-in for the signature of a call that another model made. */
const UNSIGNED = 'skip_thought_signature_validator';

/** The parts of the library's requests that are changed here. */
export interface Payload extends Record<string, unknown> {
  config?: object;
  contents?: { parts?: { functionCall?: object; thoughtSignature?: string }[] }[];
  messages?: { tool_calls?: { id: string; extra_content?: unknown }[] }[];
}

const FORCED: Partial<Record<Format, (payload: Payload) => object>> = {
  'openai-completions': () => ({ tool_choice: 'required' }),
  'openai-responses': () => ({ tool_choice: 'required' }),
  'mistral-conversations': () => ({ toolChoice: 'any' }),
  'google-generative-ai': ({ config }) => ({
    config: { ...config, toolConfig: { functionCallingConfig: { mode: 'ANY' } } },
  }),
};

/** Claude and DeepSeek refuse a forced call while they think, wherever they are served. */
export function canForce({ profile: { format, model, route } }: Exchange): boolean {
  return format in FORCED && !/claude|deepseek/i.test(`${route.provider.id} ${model}`);
}

export function finishPayload(payload: Payload, exchange: Exchange, force: boolean): Payload {
  const { format, model, listed } = exchange.profile;
  const finished = { ...payload, ...(force && FORCED[format]?.(payload)) };
  if (format === 'google-generative-ai' && !/^gemini-[12]\b/.test(model)) signForeignCalls(finished);
  if (format !== 'openai-completions') return finished;

  returnExtraContent(finished, exchange);
  const {
    reasoning_effort: effort,
    temperature,
    max_tokens,
    max_completion_tokens,
    ...rest
  } = optionsOf(exchange.request);
  if (listed) return { ...finished, ...rest };
  // Servers differ on the name of the output limit, so an unknown one gets only what the user asked for.
  return { ...finished, ...rest, reasoning_effort: effort, temperature, max_tokens, max_completion_tokens };
}

function signForeignCalls({ contents = [] }: Payload): void {
  for (const { parts = [] } of contents) {
    const first = parts.find((part) => part.functionCall);
    if (first) first.thoughtSignature ??= UNSIGNED;
  }
}

function returnExtraContent({ messages = [] }: Payload, { request, self }: Exchange): void {
  const extras = new Map(
    request.messages
      .flatMap((each) =>
        each.role === 'assistant' && each.model && keyOf(each.model) === keyOf(self) ? callsOf(each) : [],
      )
      .map(({ callId, providerData }) => [callId, (providerData as { extra?: unknown } | undefined)?.extra]),
  );
  for (const call of messages.flatMap((message) => message.tool_calls ?? [])) {
    call.extra_content = extras.get(call.id);
  }
}
