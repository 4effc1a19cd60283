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
  /** The end of a running command's output. */
  output: string;
  usage: Usage;
  /** Files that its tools have changed so far, relative to the workspace folder. */
  wrote: string[];
}

export type StreamEvent = { task: string } & (
  { kind: 'entry'; entry: TranscriptEntry; index: number } | { kind: 'delta' | 'output'; text: string }
);

export class Conversations {
  private readonly streamed = new Emitter<StreamEvent>();
  readonly onDidStream = this.streamed.event;
  private readonly progressed = new Emitter<string>();
  readonly onDidProgress = this.progressed.event;
  private readonly open = new Map<string, { live: Live; entries: number; failing: boolean }>();

  constructor(
    private readonly transcripts: Transcripts,
    private readonly warn: (text: string) => void,
  ) {}

  begin(task: string, history: TranscriptEntry[]): void {
    const live = { text: '', output: '', usage: noUsage(), wrote: [] };
    this.open.set(task, { live, entries: 0, failing: false });
    if (history.length > 0) this.store(task, history);
  }

  end(task: string): void {
    this.open.delete(task);
  }

  live(task: string): Live | undefined {
    return this.open.get(task)?.live;
  }

  read(task: string): Promise<TranscriptEntry[]> {
    return this.transcripts.read(task);
  }

  add(task: string, entry: TranscriptEntry): void {
    const conversation = this.open.get(task);
    if (!conversation) return;
    const index = conversation.entries;
    this.store(task, [entry]);
    if (entry.kind !== 'notice') conversation.live = { ...conversation.live, text: '', output: '' };
    this.streamed.fire({ task, kind: 'entry', entry, index });
  }

  stream(task: string, kind: 'delta' | 'output', text: string): void {
    const conversation = this.open.get(task);
    if (!conversation) return;
    const { live } = conversation;
    conversation.live =
      kind === 'delta'
        ? { ...live, text: live.text + text }
        : { ...live, output: (live.output + text).slice(-LIVE_OUTPUT_CHARACTERS) };
    this.streamed.fire({ task, kind, text });
  }

  update(task: string, change: Partial<Pick<Live, 'action' | 'usage' | 'wrote'>>): void {
    const conversation = this.open.get(task);
    if (!conversation) return;
    conversation.live = { ...conversation.live, ...change };
    this.progressed.fire(task);
  }

  /** A gap in a transcript is no reason to throw away the work that it describes. */
  private store(task: string, entries: TranscriptEntry[]): void {
    const conversation = this.open.get(task);
    if (!conversation) return;
    try {
      this.transcripts.append(task, entries);
      conversation.entries += entries.length;
    } catch (error) {
      if (!conversation.failing) this.warn(messageOf(error));
      conversation.failing = true;
    }
  }
}
