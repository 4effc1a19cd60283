export const FALLBACK_STRATEGIES = ['best_effort', 'ask', 'fail'] as const;

export interface Policy {
  /** Absolute. */
  logPath?: string;
  defaultTimeout?: number;
  requireConfirmation: boolean;
  fallbackStrategy: (typeof FALLBACK_STRATEGIES)[number];
}
