/** What one or more requests to a model used. */
export interface TokenUsage {
  /** All that was sent, the cached tokens included. */
  inputTokens: number;
  /** Thinking included. */
  outputTokens: number;
  /** The part of the input that was read from the provider's cache. */
  cachedTokens: number;
  /** In US dollars. Absent when no price is known. */
  cost?: number;
  /** Some of the tokens are Deputy's guess, because the provider gave no count. */
  estimated: boolean;
}

/** What a task, or a group of them, used. */
export interface Spending extends TokenUsage {
  requests: number;
}

/** As a task's record holds it. The first release counted only an estimate of `tokens`. */
export interface Usage extends Partial<TokenUsage> {
  rounds: number;
  requests: number;
  /** Sent and received together. */
  tokens: number;
}

export const NO_TOKENS: TokenUsage = { inputTokens: 0, outputTokens: 0, cachedTokens: 0, estimated: false };

export function spendingOf({ requests, tokens, cost, ...counts }: Usage): Spending {
  const { inputTokens = tokens, outputTokens = 0, cachedTokens = 0, estimated = tokens > 0 } = counts;
  return {
    requests,
    inputTokens,
    outputTokens,
    cachedTokens,
    ...(cost !== undefined && { cost }),
    estimated,
  };
}

/** A cost that leaves out a model with no price is marked as estimated. */
export function totalOf(all: Spending[]): Spending {
  const sum = (name: Exclude<keyof Spending, 'estimated'>): number =>
    all.reduce((total, each) => total + (each[name] ?? 0), 0);
  const priced = all.some(({ cost }) => cost !== undefined);
  return {
    requests: sum('requests'),
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
    cachedTokens: sum('cachedTokens'),
    ...(priced && { cost: sum('cost') }),
    estimated: all.some(
      (each) => each.estimated || (priced && each.cost === undefined && each.inputTokens > 0),
    ),
  };
}

export function withRequest(usage: Usage, request: TokenUsage): Usage {
  const total = totalOf([spendingOf(usage), { ...request, requests: 1 }]);
  return { ...total, rounds: usage.rounds, tokens: total.inputTokens + total.outputTokens };
}

/** Such as $0.042 or $12.50. */
export function money(dollars: number): string {
  if (dollars > 0 && dollars < 0.001) return '<$0.001';
  return `$${dollars.toFixed(dollars > 0 && dollars < 1 ? 3 : 2)}`;
}
