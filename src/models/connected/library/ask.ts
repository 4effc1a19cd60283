import type * as pi from '@earendil-works/pi-ai';
import type { TokenUsage } from '../../../contract/usage';
import { ModelError } from '../../failures';
import type { Answer, StopReason } from '../../model';
import { grammarSafe, type Exchange } from '../exchange';
import { isOwnServer, priceOf, type Profile } from '../profile';
import { inAcceptedOrder } from '../turn-order';
import { Wire } from '../wire';
import { blockOf, libraryMessagesOf } from './blocks';
import { ChunkMender, type Chunk } from './chunks';
import { canForce, finishPayload, type Payload } from './payload';
import { libraryModelOf, libraryOptionsOf } from './settings';

const CUT_OFF = /^(model_length|max_tokens)$|model_context_window_exceeded/;
const FILTERED = /content_filter|refusal|sensitive|SAFETY|RECITATION|PROHIBITED|BLOCKLIST|SPII/;

/** `onFingerprint` learns what kind of server this is, before anything of its answer is shown. */
export async function askLibrary(
  exchange: Exchange,
  onFingerprint: (fingerprint: string) => Promise<void>,
): Promise<Answer> {
  const force = exchange.request.toolRequired === true && canForce(exchange);
  try {
    return await ask(exchange, force, onFingerprint);
  } catch (error) {
    // No list tells which servers refuse a forced call, and forcing is only a wish.
    if (!force || !(error instanceof ModelError) || !/tool.?choice/i.test(error.detail)) throw error;
    return ask(exchange, false, onFingerprint);
  }
}

async function ask(
  exchange: Exchange,
  force: boolean,
  onFingerprint: (fingerprint: string) => Promise<void>,
): Promise<Answer> {
  const { profile, request, self, key, emit } = exchange;
  const { normalizeContext, STREAMS } = await import('../lazy/formats');
  const model = libraryModelOf(profile);
  const wire = new Wire(profile.route, profile.format, key, () => emit({ kind: 'alive' }));
  const mender = new ChunkMender(profile.format === 'openai-completions');
  const context = normalizeContext({
    systemPrompt: request.system,
    messages: libraryMessagesOf(inAcceptedOrder(profile, request.messages), model, self),
    tools: request.tools.map(({ name, description, inputSchema }) => ({
      name,
      description,
      parameters: isOwnServer(profile.route.provider) ? grammarSafe(inputSchema) : inputSchema,
    })),
  });
  const stream = STREAMS[profile.format]?.(model, context, {
    ...libraryOptionsOf(exchange, model),
    fetch: wire.fetch,
    onPayload: (payload) => finishPayload(payload as Payload, exchange, force),
    onProviderStreamEvent: async (event) => {
      const chunk = (event ?? {}) as Chunk;
      if (chunk.system_fingerprint) await onFingerprint(chunk.system_fingerprint);
      mender.mend(chunk);
    },
  });
  if (!stream) throw new ModelError('rejected', `Deputy does not speak ${profile.format}`);
  for await (const event of stream) {
    if (event.type === 'text_delta') emit({ kind: 'text', text: event.delta });
    if (event.type === 'thinking_delta') emit({ kind: 'thinking', text: event.delta });
  }
  const message = await stream.result();
  const { content, usage, providerThinkingLevel } = message;
  const extraOf = (id: string): unknown => mender.calls.find((call) => call.id === id)?.extra;
  return {
    stop: stopOf(message, wire),
    blocks: content.map((each) =>
      blockOf(each.type === 'toolCall' ? Object.assign(each, { extra: extraOf(each.id) }) : each),
    ),
    usage: usageOf(usage, profile),
    ...(providerThinkingLevel && { providerData: { providerThinkingLevel } }),
  };
}

function stopOf(
  { stopReason, rawStopReason, errorMessage = '' }: pi.AssistantMessage,
  wire: Wire,
): StopReason {
  if (stopReason === 'stop' || stopReason === 'toolUse') return 'end';
  if (stopReason === 'length' || CUT_OFF.test(rawStopReason ?? '')) return 'length';
  if (FILTERED.test(rawStopReason ?? '') || /^Google prompt blocked/.test(errorMessage)) return 'filtered';
  if (rawStopReason === 'MALFORMED_FUNCTION_CALL') throw new ModelError('malformed', errorMessage);
  throw wire.explain(errorMessage);
}

function usageOf(
  { input, output, cacheRead, cacheWrite, cost }: pi.Usage,
  profile: Profile,
): TokenUsage | undefined {
  const inputTokens = input + cacheRead + cacheWrite;
  if (inputTokens === 0) return undefined;
  const isPriced = cost.totalFromProvider === true || priceOf(profile.listed) !== undefined;
  return {
    inputTokens,
    outputTokens: output,
    cachedTokens: cacheRead,
    ...(isPriced && { cost: cost.total }),
    estimated: false,
  };
}
