import type { PromptResponse } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { TokenUsage } from '../../contract/usage';

const tokens = z.number().nonnegative().catch(0);

/** Not yet a stable part of the protocol. Agents differ on whether `inputTokens` holds the cached ones. */
const counted = z.object({
  usage: z.object({ totalTokens: tokens, outputTokens: tokens, cachedReadTokens: tokens }),
});

const NONE = { totalTokens: 0, outputTokens: 0, cachedReadTokens: 0 };

/** Turns what a runner says that it has used into what each turn adds. */
export class Meter {
  /** In US dollars, as a running total. */
  cost?: number;
  private costCounted = 0;
  private counted = NONE;

  constructor(private readonly runningTotals = false) {}

  afterTurn(response?: PromptResponse): TokenUsage {
    const { cost, costCounted } = this;
    const before = this.runningTotals ? this.counted : NONE;
    const usage = counted.safeParse(response).data?.usage;
    const added = (name: keyof typeof NONE): number => Math.max(0, (usage?.[name] ?? 0) - before[name]);
    this.counted = usage ?? before;
    this.costCounted = cost ?? 0;
    return {
      inputTokens: Math.max(0, added('totalTokens') - added('outputTokens')),
      outputTokens: added('outputTokens'),
      cachedTokens: added('cachedReadTokens'),
      ...(cost !== undefined && { cost: Math.max(0, cost - costCounted) }),
      estimated: usage === undefined,
    };
  }
}
