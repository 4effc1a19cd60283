import type { StoredEntry } from '../../contract/conversation';
import type { AssistantMessage, ModelMessage } from '../../models/model';
import { History, sinceHandOvers } from './history';

/** A child's conversation. The model is sent nothing that has not been stored through here. */
export class Conversation {
  readonly entries: StoredEntry[];
  readonly history = new History();

  constructor(
    earlier: StoredEntry[],
    private readonly store: (entries: StoredEntry[]) => void,
  ) {
    this.entries = sinceHandOvers(earlier);
    for (const entry of this.entries) this.history.add(entry);
  }

  get messages(): ModelMessage[] {
    return [...this.history.messages];
  }

  add(...entries: StoredEntry[]): void {
    this.entries.push(...entries);
    for (const entry of entries) this.history.add(entry);
    this.store(entries);
  }

  remind(text: string): void {
    this.add({ kind: 'reminder', text });
  }

  tellUser(text: string): void {
    this.add({ kind: 'notice', text });
  }

  /** Returns the answer as it was stored. */
  addAnswer(answer: AssistantMessage): AssistantMessage {
    const { model, stop, usage, providerData } = answer;
    const taken = new Set(this.entries.flatMap((entry) => (entry.kind === 'tool-call' ? entry.callId : [])));
    const blocks = answer.blocks.map((block) =>
      block.kind === 'tool-call' ? { ...block, callId: claimId(block.callId, taken) } : block,
    );
    const entries = blocks.map((block): StoredEntry => {
      if (block.kind !== 'tool-call') return block;
      const { name: tool, ...call } = block;
      return { ...call, tool };
    });
    this.add({ kind: 'answer', model, stop, usage, providerData }, ...entries);
    return { ...answer, blocks };
  }
}

/** Some providers number their calls from zero in every answer, or not at all. */
function claimId(given: string, taken: Set<string>): string {
  let id = given;
  for (let n = taken.size; !id || taken.has(id); n++) id = `call_${n}`;
  taken.add(id);
  return id;
}
