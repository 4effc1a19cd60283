import { transcriptOf, type StoredEntry } from '../../contract/conversation';
import { messageOf } from '../../contract/errors';
import { Emitter } from '../../contract/events';
import type { TranscriptEntry, Usage } from '../../contract/transcript';
import type { Transcripts } from '../../store/transcripts';
import { noUsage } from '../state/record';

const LIVE_OUTPUT_CHARACTERS = 16_000;

/** What a running child is doing now. It is never journalled. */
export interface Live {
  action?: string;
  /** Streamed so far, and not yet an entry. */
  text: string;
  thinking?: string;
  /** The end of a running command's output. */
  output: string;
  usage: Usage;
  /** Files that its tools have changed so far, relative to the workspace folder. */
  wrote: string[];
}

export type StreamEvent = { task: string } & (
  | { kind: 'entry'; entry: TranscriptEntry; index: number }
  | { kind: 'delta' | 'thinking' | 'output'; text: string }
);

interface Open {
  live: Live;
  entries: StoredEntry[];
  /** How many entries of the transcript are on disk. */
  shown: number;
  failing: boolean;
}

export class Conversations {
  private readonly streamed = new Emitter<StreamEvent>();
  readonly onDidStream = this.streamed.event;
  private readonly progressed = new Emitter<string>();
  readonly onDidProgress = this.progressed.event;
  private readonly open = new Map<string, Open>();

  constructor(
    private readonly transcripts: Transcripts,
    private readonly warn: (text: string) => void,
  ) {}

  begin(task: string, history: StoredEntry[]): void {
    const live = { text: '', thinking: '', output: '', usage: noUsage(), wrote: [] };
    this.open.set(task, { live, entries: [], shown: 0, failing: false });
    if (history.length > 0) this.store(task, history);
  }

  end(task: string): void {
    this.open.delete(task);
  }

  live(task: string): Live | undefined {
    return this.open.get(task)?.live;
  }

  async read(task: string): Promise<TranscriptEntry[]> {
    return transcriptOf(await this.stored(task));
  }

  stored(task: string): Promise<StoredEntry[]> {
    return this.transcripts.read(task);
  }

  /** All that a task of this process has stored, even what the disk refused. */
  soFar(task: string): StoredEntry[] {
    return this.open.get(task)?.entries ?? [];
  }

  add(task: string, ...entries: StoredEntry[]): void {
    const conversation = this.open.get(task);
    if (!conversation) return;
    let index = conversation.shown;
    this.store(task, entries);
    if (entries.some(({ kind }) => kind !== 'notice')) {
      conversation.live = { ...conversation.live, text: '', thinking: '', output: '' };
    }
    for (const entry of transcriptOf(entries))
      this.streamed.fire({ task, kind: 'entry', entry, index: index++ });
  }

  stream(task: string, kind: 'delta' | 'thinking' | 'output', text: string): void {
    const conversation = this.open.get(task);
    if (!conversation) return;
    const { live } = conversation;
    const field = kind === 'delta' ? 'text' : kind;
    const whole = (live[field] ?? '') + text;
    conversation.live = {
      ...live,
      [field]: kind === 'output' ? whole.slice(-LIVE_OUTPUT_CHARACTERS) : whole,
    };
    this.streamed.fire({ task, kind, text });
  }

  update(task: string, change: Partial<Pick<Live, 'action' | 'usage' | 'wrote'>>): void {
    const conversation = this.open.get(task);
    if (!conversation) return;
    conversation.live = { ...conversation.live, ...change };
    this.progressed.fire(task);
  }

  /** A gap in a transcript is no reason to throw away the work that it describes. */
  private store(task: string, entries: StoredEntry[]): void {
    const conversation = this.open.get(task);
    if (!conversation) return;
    conversation.entries = conversation.entries.concat(entries);
    try {
      this.transcripts.append(task, entries);
      conversation.shown += transcriptOf(entries).length;
    } catch (error) {
      if (!conversation.failing) this.warn(messageOf(error));
      conversation.failing = true;
    }
  }
}
