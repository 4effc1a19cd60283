/** One line of a task's conversation. A follow-up rebuilds the model's history from these. */
export type TranscriptEntry =
  | { kind: 'prompt'; text: string }
  | { kind: 'text'; text: string }
  | { kind: 'tool-call'; callId: string; tool: string; input: unknown }
  | { kind: 'tool-result'; callId: string; text: string; ok: boolean }
  /** From Deputy to the user; the model never sees it. */
  | { kind: 'notice'; text: string };

/** What a child really did, as its tools saw it. */
export interface Activity {
  read: string[];
  searched: string[];
  ran: { command: string; exitCode: number | null }[];
  fetched: string[];
}

export interface Usage {
  rounds: number;
  requests: number;
  /** Estimated, sent and received together. */
  tokens: number;
}
