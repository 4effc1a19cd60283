import type { TranscriptEntry } from '../contract/transcript';
import type { Engine } from '../tasks/engine';
import type { StreamEvent } from '../tasks/parts/conversations';
import { cutMiddle } from '../workers/cut';
import type { Change } from './protocol/messages';
import type { Entry } from './protocol/pages';
import { unframed } from './unframed';

const DETAIL_CHARACTERS = 8_000;
const SUBJECT_CHARACTERS = 200;
const SUBJECTS = [
  'command',
  'url',
  'query',
  'pattern',
  'what',
  'agent',
  'status',
  'from',
  'to',
  'path',
  'glob',
  'patterns',
];

function toEntry(entry: TranscriptEntry): Entry {
  if (entry.kind === 'tool-result')
    return { ...entry, text: cutMiddle(unframed(entry.text), DETAIL_CHARACTERS) };
  if (entry.kind === 'prompt') return { ...entry, text: unframed(entry.text) };
  if (entry.kind !== 'tool-call') return entry;
  const fields = Object.entries(Object(entry.input) as Record<string, unknown>);
  const spell = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  const subject = SUBJECTS.flatMap((name) => fields.filter(([key, value]) => key === name && value));
  return {
    ...entry,
    subject: subject
      .map(([, value]) => [value].flat().map(spell).join(', '))
      .join(' ')
      .slice(0, SUBJECT_CHARACTERS),
    input: cutMiddle(fields.map(([key, value]) => `${key}: ${spell(value)}`).join('\n'), DETAIL_CHARACTERS),
  };
}

/** Sends one task's transcript once, and then only what is added to it. */
export class ConversationWatch {
  private known = 0;
  private unsent: TranscriptEntry[] = [];
  private behind = true;
  /** How many entries it took over from the task that it follows. The page shows those as a thread. */
  private inherited?: number;
  private progress?: object;
  private readonly sent = { text: '', thinking: '', output: '' };

  constructor(
    private readonly engine: Engine,
    readonly task: string,
  ) {}

  heard(event: StreamEvent): void {
    if (event.kind !== 'entry' || event.index < this.known) return;
    if (event.index === this.known) this.take([event.entry]);
    else this.behind = true;
  }

  /** Another process tells only how many entries there are, and they are read from its file. */
  grewTo(entries: number): void {
    if (entries > this.known) this.behind = true;
  }

  async changes(): Promise<Change[]> {
    const { engine, task } = this;
    const { progress, follows } = engine.tasks.find(task) ?? {};
    this.inherited ??= follows ? (await engine.tasks.transcript(follows).catch(() => [])).length : 0;
    // Another process says nothing of the last entries before a task ends.
    if (this.behind || (progress !== this.progress && !engine.tasks.runsHere(task))) {
      this.behind = false;
      const entries = await engine.tasks.transcript(task).catch(() => []);
      this.take(entries.slice(this.known));
    }
    this.progress = progress;
    const skipped = Math.max(0, this.inherited - (this.known - this.unsent.length));
    const entries = this.unsent.splice(0).slice(skipped).map(toEntry);
    return [
      ...(entries.length > 0 ? [{ kind: 'entries' as const, entries }] : []),
      ...this.streamed('thinking'),
      ...this.streamed('text'),
      ...this.streamed('output'),
    ];
  }

  private take(entries: TranscriptEntry[]): void {
    this.unsent = this.unsent.concat(entries);
    this.known += entries.length;
  }

  private streamed(kind: keyof ConversationWatch['sent']): Change[] {
    const [before, now] = [this.sent[kind], this.engine.tasks.live(this.task)?.[kind] ?? ''];
    if (now === before) return [];
    this.sent[kind] = now;
    const keep = now.startsWith(before) ? before.length : 0;
    return [{ kind, keep, add: now.slice(keep) }];
  }
}
