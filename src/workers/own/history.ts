import type { Shortening, StoredEntry } from '../../contract/conversation';
import { reminder } from '../../models/model';
import type { AssistantMessage, Block, ModelMessage, ToolResult } from '../../models/model';
import { cutMiddle } from '../cut';

const CUT_OFF = 'The task stopped before this call finished. Check what it did before relying on it.';
const NO_ROOM = 'There was no room for more; ask for less at a time.';

/** Without the work of agents that have handed the task over. */
export function sinceHandOvers(entries: StoredEntry[]): StoredEntry[] {
  let kept: [number, StoredEntry][] = [];
  for (const [index, entry] of entries.entries()) {
    if (entry.kind === 'hand-over') kept = kept.filter(([position]) => position < entry.keeps);
    else kept.push([index, entry]);
  }
  return kept.map(([, entry]) => entry);
}

/** The messages that a conversation's entries stand for. Every call has a result, even one that was cut off. */
export class History {
  messages: ModelMessage[] = [];
  /** The latest assignment, then all that was added to it. */
  private assignment: ModelMessage[] = [];
  /** Open for more blocks until something else is said. */
  private answer?: AssistantMessage;
  private results: ToolResult[] = [];

  add(entry: StoredEntry): void {
    switch (entry.kind) {
      case 'prompt':
        if (!entry.adds) this.assignment = [];
        return this.say({ role: 'user', text: entry.sent ?? entry.text }, true);
      case 'reminder':
        return this.say(reminder(entry.text), entry.lasting);
      case 'answer':
        return void this.beginAnswer({ model: entry.model, providerData: entry.providerData });
      case 'text':
      case 'thinking':
        return entry.abandoned ? undefined : this.addBlock(entry);
      case 'tool-call': {
        const { tool: name, ...call } = entry;
        this.addBlock({ ...call, name });
        if (this.results.length === 0) this.messages.push({ role: 'results', results: this.results });
        return void this.results.push({ callId: call.callId, text: CUT_OFF, failed: true });
      }
      case 'tool-result': {
        this.answer = undefined;
        const result = this.results.find(({ callId }) => callId === entry.callId);
        return void (result && entry.text && Object.assign(result, { text: entry.text, failed: !entry.ok }));
      }
      case 'summary': {
        const { before, after } = this.shortened(entry);
        this.messages = [...before, reminder(entry.text), ...after];
      }
    }
  }

  /** What stays on either side of a summary, and what it replaces. The first and the present assignment stay. */
  shortened({ kept, cutTo }: Shortening): Record<'before' | 'replaced' | 'after', ModelMessage[]> {
    const { messages, assignment } = this;
    const answers = messages.flatMap((message, index) => (message.role === 'assistant' ? index : []));
    const older = messages.slice(0, answers[answers.length - kept] ?? messages.length);
    const stays = (message: ModelMessage): boolean => message === messages[0] || assignment.includes(message);
    const cut = (message: ModelMessage): ModelMessage =>
      cutTo === undefined || assignment.includes(message) ? message : cutMessage(message, cutTo);
    return {
      before: older.filter(stays).map(cut),
      replaced: older.filter((message) => !stays(message)),
      after: messages.slice(older.length).map(cut),
    };
  }

  private say(message: ModelMessage, lasting = false): void {
    this.answer = undefined;
    this.messages.push(message);
    if (lasting) this.assignment.push(message);
  }

  private beginAnswer(origin: Pick<AssistantMessage, 'model' | 'providerData'>): AssistantMessage {
    this.results = [];
    return (this.answer = { role: 'assistant', blocks: [], ...origin });
  }

  /** Blocks of the first release have no `answer` entry before them. */
  private addBlock(block: Block): void {
    const answer = this.answer ?? this.beginAnswer({});
    if (answer.blocks.push(block) === 1) this.messages.push(answer);
  }
}

function cutMessage(message: ModelMessage, characters: number): ModelMessage {
  if (message.role === 'user') return { ...message, text: cutMiddle(message.text, characters) };
  if (message.role !== 'results') return message;
  const results = message.results.map((each) => ({
    ...each,
    text: cutMiddle(each.text, characters, NO_ROOM),
  }));
  return { ...message, results };
}
