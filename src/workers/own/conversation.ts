import { failureFor } from '../../models/failures';
import {
  callsOf,
  reminder,
  textsOf,
  type Model,
  type ModelMessage,
  type Block,
  type ToolSpec,
} from '../../models/model';
import { TokenCounter } from '../../models/tokens';
import { cutMiddle } from '../cut';

const USABLE_SHARE = 0.9;
/** Below this share of the limit, no error in the estimate can matter. */
const COUNT_FROM = 0.4;
/** Trimming goes well below the limit, so that the prefix then stays stable for several rounds. */
const TRIM_TO = 0.75;
const OVERFLOW_FACTOR = 0.6;
const SHORTEST_RESULT = 200;
const DROPPED = '[Dropped to save room. Ask again if you still need it.]';

/** A child's messages, kept within the model's context. Assignments stay whole, and so do call-result pairs. */
export class Conversation {
  readonly tokens = new TokenCounter();
  private readonly messages: ModelMessage[] = [];
  private readonly pinned = new Set<ModelMessage>();
  private readonly callIds = new Set<string>();
  private limit = Infinity;
  private lastSize = 0;

  constructor(private readonly onTrim: () => void) {}

  pin(message: ModelMessage): void {
    this.pinned.add(message);
    this.add(message);
  }

  add(...messages: ModelMessage[]): void {
    this.messages.push(...messages);
    for (const message of messages) {
      if (message.role === 'assistant') for (const { callId } of callsOf(message)) this.callIds.add(callId);
    }
  }

  /** Some providers number their calls from zero in every answer, or not at all. */
  withUniqueIds(blocks: Block[]): Block[] {
    return blocks.map((call) => {
      if (call.kind !== 'tool-call') return call;
      let { callId } = call;
      for (let n = this.callIds.size; !callId || this.callIds.has(callId); n++) callId = `call_${n}`;
      this.callIds.add(callId);
      return { ...call, callId };
    });
  }

  /** The provider's own measure is the truth, whatever the model declared or counted. */
  overflowed(): void {
    this.limit = this.lastSize * OVERFLOW_FACTOR;
  }

  async fit(model: Model, tools: ToolSpec[], closing: ModelMessage[]): Promise<ModelMessage[]> {
    const limit = Math.min(this.limit, model.maxInputTokens * USABLE_SHARE);
    const size = (): number => this.tokens.total([...tools, ...this.messages, ...closing]);
    const measure = async (): Promise<number> => {
      await this.tokens.count(model, [...tools, ...this.messages]);
      return size();
    };

    if (size() > limit * COUNT_FROM && (await measure()) > limit) {
      while (size() > limit * TRIM_TO && this.dropOldOutput());
      while (size() > limit * TRIM_TO && this.dropOldTurn());
      while ((await measure()) > limit) {
        if (this.halveLatestOutput() || this.dropLatestTurn()) continue;
        throw failureFor(
          'overflow',
          model.name,
          `about ${size()} tokens, with room for ${Math.floor(limit)}`,
        );
      }
      this.onTrim();
    }
    this.lastSize = size();
    return [...this.messages, ...closing];
  }

  /** Where the turn begins whose results the model has yet to see; past the end if there is none. */
  private latestTurn(): number {
    const index = this.messages.findLastIndex((message) => message.role === 'assistant');
    return this.messages[index + 1]?.role === 'results' ? index : this.messages.length;
  }

  private dropOldOutput(): boolean {
    const isLong = (text: string): boolean => text.length > SHORTEST_RESULT;
    const index = this.messages.findIndex((each) => each.role === 'results' && textsOf(each).some(isLong));
    return index < this.latestTurn() && this.changeResults(index, (text) => (isLong(text) ? DROPPED : text));
  }

  private dropOldTurn(): boolean {
    const index = this.messages.findIndex((message) => !this.pinned.has(message));
    if (index < 0 || index >= this.latestTurn()) return false;
    this.messages.splice(index, this.messages[index + 1]?.role === 'results' ? 2 : 1);
    return true;
  }

  private halveLatestOutput(): boolean {
    const index = this.latestTurn() + 1;
    const message = this.messages[index];
    const longest = Math.max(0, ...(message ? textsOf(message) : []).map((text) => text.length));
    if (longest <= 2 * SHORTEST_RESULT) return false;
    const hint = 'There was no room for more; ask for less at a time.';
    return this.changeResults(index, (text) => cutMiddle(text, Math.floor(longest / 2), hint));
  }

  /** The calls themselves can be too large, as when a big file was written. */
  private dropLatestTurn(): boolean {
    const index = this.latestTurn();
    const results = this.messages[index + 1];
    if (!results) return false;
    const outcome = cutMiddle(textsOf(results).join('\n'), 2 * SHORTEST_RESULT);
    this.messages.splice(
      index,
      2,
      reminder(`Your last calls were too large to keep. They gave:\n${outcome}`),
    );
    return true;
  }

  private changeResults(index: number, change: (text: string) => string): boolean {
    const message = this.messages[index];
    if (message?.role !== 'results') return false;
    const results = message.results.map(({ callId, text }) => ({ callId, text: change(text) }));
    this.messages[index] = { role: 'results', results };
    return true;
  }
}
