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
