import type { TranscriptEntry } from './transcript';
import type { TokenUsage } from './usage';

type Shown<Kind> = Extract<TranscriptEntry, { kind: Kind }>;

/** Part of an answer that broke off. The user sees it, and the model never again. */
type Abandoned = { abandoned?: true };
type Replayed = { providerData?: unknown };

export interface Shortening {
  /** How many of the latest answers stay, with their results. */
  kept: number;
  /** The most characters of each result that stays, and of an earlier assignment. */
  cutTo?: number;
}

/** The one record of a conversation. Requests, follow-ups and the transcript are all derived from it. */
export type StoredEntry =
  | (Shown<'prompt'> & {
      /** The whole message that the model got. */
      sent?: string;
      /** It adds to the present assignment, and does not begin another. */
      adds?: true;
    })
  /** Deputy's steering. A lasting one is never summarised. */
  | { kind: 'reminder'; text: string; lasting?: true }
  /** Heads the blocks of one answer. */
  | ({ kind: 'answer'; model?: { vendor: string; id: string }; stop?: string; usage?: TokenUsage } & Replayed)
  | (Shown<'text'> & Replayed & Abandoned)
  | (Shown<'thinking'> & Replayed & Abandoned & { signature?: string })
  | (Shown<'tool-call'> & Replayed & { rawInput?: string })
  | Shown<'tool-result' | 'notice'>
  | (Shown<'summary'> & Shortening)
  /** Another agent takes over, and is given only the first `keeps` entries of what came before. */
  | { kind: 'hand-over'; keeps: number };

export function transcriptOf(entries: StoredEntry[]): TranscriptEntry[] {
  return entries.flatMap((entry): TranscriptEntry | [] => {
    switch (entry.kind) {
      case 'prompt':
      case 'text':
      case 'thinking':
      case 'summary':
      case 'notice':
        return entry.text.trim() ? { kind: entry.kind, text: entry.text } : [];
      case 'tool-call': {
        const { kind, callId, tool, input, rawInput } = entry;
        return { kind, callId, tool, input: rawInput === undefined ? input : { notJson: rawInput } };
      }
      case 'tool-result':
        return entry;
      default:
        return [];
    }
  });
}
