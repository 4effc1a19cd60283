import type { TokenUsage } from '../contract/usage';
import { keyOf, textsOf, withRulesInline } from './model';
import type { Block, Model, ModelMessage, ModelRequest, Price, ToolSpec } from './model';

/** On the safe side for prose and most code. */
export const BYTES_PER_TOKEN = 3.5;
const TOKENS_PER_MESSAGE = 4;

export const estimateTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

type Part = ModelMessage | ToolSpec;

/** Sizes the parts of a request, each once. Parts are never changed in place, so identity is the key. */
export class TokenCounter {
  private readonly estimates = new WeakMap<Part, number>();
  private counts = new WeakMap<Part, number>();
  private countedBy?: string;

  /** The model's count where one was taken, and never less than the estimate. */
  total(parts: Part[]): number {
    return parts.reduce((sum, part) => sum + Math.max(this.estimate(part), this.counts.get(part) ?? 0), 0);
  }

  /** Each count is a round trip to the provider, so this is for requests that are near the limit. */
  async count(model: Model, parts: Part[]): Promise<void> {
    if (this.countedBy !== keyOf(model)) this.counts = new WeakMap();
    this.countedBy = keyOf(model);
    const countText = (text: string): Promise<number> => model.countTokens(text).catch(() => 0);
    const uncounted = parts.filter((part) => !this.counts.has(part));
    await Promise.all(
      uncounted.map(async (part) => {
        const counts = await Promise.all(stringsOf(part).filter(Boolean).map(countText));
        this.counts.set(part, sum(counts));
      }),
    );
  }

  private estimate(part: Part): number {
    const estimate = this.estimates.get(part) ?? sum(stringsOf(part).map(estimateTokens));
    this.estimates.set(part, estimate);
    return estimate;
  }
}

/** For a provider that gives no count. */
export function estimateUsage(request: ModelRequest, blocks: Block[]): TokenUsage {
  const counter = new TokenCounter();
  return {
    inputTokens: counter.total([...request.tools, ...withRulesInline(request)]),
    outputTokens: counter.total([{ role: 'assistant', blocks }]),
    cachedTokens: 0,
    estimated: true,
  };
}

/** The provider's own figure for the cost wins over the list price. */
export function priced(usage: TokenUsage, price: Price | undefined): TokenUsage {
  if (usage.cost !== undefined || !price) return usage;
  const { inputTokens, outputTokens, cachedTokens } = usage;
  const input =
    (inputTokens - cachedTokens) * price.input + cachedTokens * (price.cachedInput ?? price.input);
  return { ...usage, cost: (input + outputTokens * price.output) / 1e6 };
}

function stringsOf(part: Part): string[] {
  return 'role' in part ? textsOf(part) : [JSON.stringify(part)];
}

function sum(counts: number[]): number {
  return counts.reduce((total, count) => total + (count || 0), TOKENS_PER_MESSAGE);
}
