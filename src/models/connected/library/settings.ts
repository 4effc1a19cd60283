import type { SimpleStreamOptions, ThinkingLevel } from '@earendil-works/pi-ai';
import { optionsOf, outputLimitOf, type Exchange } from '../exchange';
import type { Listed, Profile } from '../profile';
import { baseFor } from '../route';

const LEVELS: ThinkingLevel[] = ['minimal', 'low', 'medium', 'high', 'xhigh', 'max'];
const USUAL_LEVEL = 'medium';
/** Longer than any silence that Deputy allows, so that its own timer decides. */
const NO_TIMEOUT_MS = 3_600_000;

/** What the library does for some models and Deputy does not want. */
const UNWANTED = {
  // Conversations kept at the provider, another model answering unasked, and a placeholder among the tools.
  supportsMessageThreads: false,
  allowedFallbackModels: [],
  supportsMidConvoToolChanges: false,
  // Many compatible servers refuse `store`.
  supportsStore: false,
};

export function libraryModelOf({ route, model, format, listed, outputTokens }: Profile): Listed {
  return {
    name: model,
    input: ['text'],
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    // OpenAI hands its reasoning over only when asked, and refuses the question for a model that has none.
    reasoning: format === 'openai-responses' && /^(gpt-[5-9]|o\d)|codex/.test(model),
    ...listed,
    id: model,
    provider: route.provider.id,
    api: format,
    baseUrl: baseFor(route, format),
    maxTokens: outputTokens,
    // Deputy has already made room for the answer. The library's own margin would leave a small model none.
    contextWindow: 0,
    compat: { ...listed?.compat, ...UNWANTED },
  };
}

export function libraryOptionsOf(exchange: Exchange, model: Listed): SimpleStreamOptions {
  const { reasoning_effort: effort, temperature } = optionsOf(exchange.request);
  const thinks = model.reasoning && effort !== 'none' && effort !== 'off';
  // OpenAI's reasoning models refuse a temperature, and one that is not listed may be among them.
  const mayRefuse = model.api === 'openai-responses' && (thinks || !exchange.profile.listed);
  return {
    // The wire adds the real key. The library would change its requests for keys of some shapes.
    apiKey: 'sk-unused',
    signal: exchange.signal,
    sessionId: exchange.request.cacheKey,
    cacheRetention: 'short',
    timeoutMs: NO_TIMEOUT_MS,
    maxTokens: outputLimitOf(exchange),
    reasoning: thinks ? (LEVELS.find((level) => level === effort) ?? USUAL_LEVEL) : undefined,
    temperature: typeof temperature === 'number' && !mayRefuse ? temperature : undefined,
  };
}
