import type { Shortening } from '../../contract/conversation';
import type { TokenUsage } from '../../contract/usage';
import { failureFor } from '../../models/failures';
import { textsOf, type Model, type ModelMessage, type ToolSpec } from '../../models/model';
import { TokenCounter } from '../../models/tokens';
import type { History } from './history';

const USABLE_SHARE = 0.9;
/** Below this share of the limit, no error in the estimate can matter. */
const COUNT_FROM = 0.4;
/** Well below the limit, so that the prefix then stays the same for many rounds. */
const SHORTEN_TO = 0.55;
const SUMMARY_SHARE = 0.15;
const SUMMARY_TOKENS = { least: 150, most: 4_000 };
const OVERFLOW_FACTOR = 0.6;
const SHORTEST_CUT = 200;

export interface Plan extends Shortening {
  /** The most that a request may hold. */
  limit: number;
  summaryTokens: number;
}

/** Measures a conversation against its model's context, and works out what must give way. */
export class ContextRoom {
  private readonly tokens = new TokenCounter();
  private limit = Infinity;
  private lastSize = 0;
  /** How much more the provider counted than Deputy did, at the last request. */
  private undercount = 0;

  constructor(private readonly history: History) {}

  /** The provider's own measure is the truth, whatever the model declared or counted. */
  overflowed(): void {
    this.limit = (this.lastSize + this.undercount) * OVERFLOW_FACTOR;
  }

  answered({ inputTokens, estimated }: TokenUsage): void {
    if (!estimated) this.undercount = Math.max(0, inputTokens - this.lastSize);
  }

  sending(parts: (ModelMessage | ToolSpec)[]): void {
    this.lastSize = this.tokens.total(parts);
  }

  /** Undefined while everything fits. `fixed` is the rules and the tools. */
  async plan(model: Model, fixed: (ModelMessage | ToolSpec)[]): Promise<Plan | undefined> {
    const { history, tokens } = this;
    const limit = Math.min(this.limit, model.maxInputTokens * USABLE_SHARE);
    const scale = 1 + this.undercount / (this.lastSize || 1);
    const size = (messages: ModelMessage[]): number => tokens.total([...fixed, ...messages]) * scale;
    const counted = async (messages: ModelMessage[]): Promise<number> => {
      await tokens.count(model, [...fixed, ...messages]);
      return size(messages);
    };
    const whole = history.messages;
    if (size(whole) <= limit * COUNT_FROM) return undefined;
    if ((await counted(whole)) / scale + this.undercount <= limit) return undefined;

    const left = (shortening: Shortening): ModelMessage[] => {
      const { before, after } = history.shortened(shortening);
      return [...before, ...after];
    };
    let kept = whole.filter(({ role }) => role === 'assistant').length;
    while (kept > 1 && size(left({ kept })) > limit * SHORTEN_TO) kept--;

    // The latest calls can themselves be too large, as when a big file was written.
    for (const each of new Set([kept, 0])) {
      for (const cutTo of cutsFor(left({ kept: each }))) {
        const free = limit - (await counted(left({ kept: each, cutTo })));
        if (free < SUMMARY_TOKENS.least) continue;
        const summaryTokens = Math.min(free, limit * SUMMARY_SHARE, SUMMARY_TOKENS.most) / scale;
        return { kept: each, cutTo, limit: limit / scale, summaryTokens };
      }
    }
    const detail = `about ${Math.ceil(size(left({ kept: 0 })))} tokens, with room for ${Math.floor(limit)}`;
    throw failureFor('overflow', model.name, detail);
  }
}

/** No cut at first, then half of the longest text, a quarter, and so on. */
function* cutsFor(messages: ModelMessage[]): Iterable<number | undefined> {
  yield undefined;
  const longest = Math.max(0, ...messages.flatMap(textsOf).map((text) => text.length));
  for (let characters = longest >> 1; characters >= SHORTEST_CUT; characters >>= 1) yield characters;
}
