export type { Usage } from './usage';

/** One line of a task's conversation, as a reader sees it. */
export type TranscriptEntry =
  | { kind: 'prompt'; text: string }
  | { kind: 'text'; text: string }
  | { kind: 'thinking'; text: string }
  | { kind: 'tool-call'; callId: string; tool: string; input: unknown }
  | { kind: 'tool-result'; callId: string; text: string; ok: boolean; declined?: true }
  /** What the model is given in place of its oldest rounds, once its context is full. */
  | { kind: 'summary'; text: string }
  /** From Deputy to the user; the model never sees it. */
  | { kind: 'notice'; text: string };

/** What a child really did, as its tools saw it. */
export interface Activity {
  read: string[];
  searched: string[];
  ran: { command: string; exitCode: number | null }[];
  fetched: string[];
}
