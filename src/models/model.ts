import type { TokenUsage } from '../contract/usage';

/** Two vendors can list one id, so it takes both to name a model. */
export interface ModelRef {
  vendor: string;
  id: string;
}

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cachedInput?: number;
}

export interface ModelInfo extends ModelRef {
  name: string;
  family: string;
  maxInputTokens: number;
  price?: Price;
  /** How much of an allowance each request takes, whatever its size. 0 is free. */
  billedByRequest?: number;
  /** A longer silence to allow, for a server that sends nothing while it reads or writes a call. */
  patienceMs?: number;
}

interface Replayed {
  /** The adapter's own JSON, which is stored and handed back to it unchanged. */
  providerData?: unknown;
}

export interface ToolCall extends Replayed {
  callId: string;
  name: string;
  input: unknown;
  /** What the model wrote, when that was not JSON. `input` is then `{}`, and the call is not run. */
  rawInput?: string;
}

export type Block =
  | ({ kind: 'text'; text: string } & Replayed)
  | ({ kind: 'thinking'; text: string; signature?: string } & Replayed)
  | ({ kind: 'tool-call' } & ToolCall);

/** `end` is the model's own end of its turn, with or without calls. An error finish is thrown instead. */
export type StopReason = 'end' | 'length' | 'filtered';

export interface Answer extends Replayed {
  blocks: Block[];
  stop: StopReason;
  /** Left out when the provider gave no count. Without `cost`, the model's price applies. */
  usage?: TokenUsage;
}

export interface AssistantMessage extends Partial<Answer> {
  role: 'assistant';
  blocks: Block[];
  /** Signatures and provider data are valid for this model alone. Unknown in old conversations. */
  model?: ModelRef;
}

export interface ToolResult {
  callId: string;
  text: string;
  failed?: boolean;
}

export type ModelMessage =
  | { role: 'user'; text: string }
  /** Deputy's own steering. It can follow results, and each adapter puts it where its provider allows. */
  | { role: 'reminder'; text: string }
  | AssistantMessage
  | { role: 'results'; results: ToolResult[] };

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: object;
}

export interface ModelRequest {
  /** The rules. For a provider with no system role, see `withRulesInline`. */
  system?: string;
  messages: ModelMessage[];
  tools: ToolSpec[];
  /** A wish for a call, with exactly one tool. A provider that cannot force one ignores it. */
  toolRequired?: boolean;
  /** The same for all requests that share a prefix, so that a provider can route them to its cache. */
  cacheKey?: string;
  modelOptions?: Record<string, unknown>;
}

export type StreamEvent =
  /** The next few characters, for display only. */
  | { kind: 'text' | 'thinking'; text: string }
  /** Something came that cannot be shown, such as a piece of a call. */
  | { kind: 'alive' }
  /** The whole answer, and the last event. A stream that ends without it broke off. */
  | { kind: 'answer'; answer: Answer };

export interface Model extends ModelInfo {
  /**
   * Failures are thrown as a `ModelError` while the stream is read, and are not retried here. `onAccepted`
   * is called once the user has consented, which can be long before the first event.
   */
  send(request: ModelRequest, signal: AbortSignal, onAccepted?: () => void): AsyncIterable<StreamEvent>;
  countTokens(text: string): Promise<number>;
}

export interface Models {
  /** The models that can call tools. */
  list(): Promise<Model[]>;
  /** A model that is not listed, but that the user can name, such as `anthropic/NAME`. */
  find?(name: string): Promise<Model | undefined>;
  /** The outside agents that can take a task in place of a model. */
  runners?(): Promise<Model[]>;
  /** Refuses, with the way out, if that one cannot start. */
  runner?(id: string): Promise<Model>;
}

export const MAX_TOOLS = 128;

/** Tells a reminder from an assignment once both have become user messages. */
export const REMINDER_PREFIX = '[Deputy] ';

export const reminder = (text: string): ModelMessage => ({ role: 'reminder', text: REMINDER_PREFIX + text });

/** A model's full name, as it is stored. */
export const keyOf = ({ vendor, id }: ModelRef): string => `${vendor}/${id}`;

export const textOf = ({ blocks }: { blocks: Block[] }): string =>
  blocks.map((block) => (block.kind === 'text' ? block.text : '')).join('');

export const callsOf = ({ blocks }: { blocks: Block[] }): ToolCall[] =>
  blocks.filter((block) => block.kind === 'tool-call');

/** Everything in a message that takes room in a model's context. */
export function textsOf(message: ModelMessage): string[] {
  if (message.role === 'results') return message.results.map((result) => result.text);
  if (message.role !== 'assistant') return [message.text];
  return message.blocks.map((block) =>
    block.kind === 'tool-call' ? block.name + JSON.stringify(block.input) : block.text,
  );
}

/** The messages for a provider with no system role: the rules open the first user message. */
export function withRulesInline({ system, messages }: ModelRequest): ModelMessage[] {
  if (!system) return messages;
  const [first, ...rest] = messages;
  if (first?.role !== 'user') return [{ role: 'user', text: system }, ...messages];
  return [{ role: 'user', text: `${system}\n\n${first.text}` }, ...rest];
}

/** The stream of a provider that gives only pieces of text and whole calls, with no stop reason or usage. */
export async function* streamOf(pieces: AsyncIterable<Block>): AsyncIterable<StreamEvent> {
  const blocks: Block[] = [];
  for await (const piece of pieces) {
    const last = blocks.at(-1);
    if (piece.kind === 'text' && last?.kind === 'text') last.text += piece.text;
    else blocks.push({ ...piece });
    yield piece.kind === 'tool-call' ? { kind: 'alive' } : { kind: piece.kind, text: piece.text };
  }
  yield { kind: 'answer', answer: { blocks, stop: 'end' } };
}
