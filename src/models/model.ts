export interface ModelInfo {
  id: string;
  name: string;
  vendor: string;
  family: string;
  maxInputTokens: number;
}

export interface ToolCall {
  callId: string;
  name: string;
  input: unknown;
}

export interface ToolResult {
  callId: string;
  text: string;
}

/** The editor has no system role, keeps one text of an assistant's turn, and wants results on their own. */
export type ModelMessage =
  | { role: 'user'; text: string }
  | { role: 'assistant'; text: string; calls: ToolCall[] }
  | { role: 'results'; results: ToolResult[] };

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: object;
}

export interface ModelRequest {
  messages: ModelMessage[];
  tools: ToolSpec[];
  /** Forces a call. Allowed only with exactly one tool. */
  toolRequired?: boolean;
  modelOptions?: Record<string, unknown>;
}

export type ModelPart = { kind: 'text'; text: string } | ({ kind: 'tool-call' } & ToolCall);

export interface Model extends ModelInfo {
  /**
   * Failures are thrown as the provider gave them, while the stream is read. `onAccepted` is called
   * once the user has consented, which can be long before the first part.
   */
  send(request: ModelRequest, signal: AbortSignal, onAccepted?: () => void): AsyncIterable<ModelPart>;
  countTokens(text: string): Promise<number>;
}

export interface Models {
  /** The models that can call tools. */
  list(): Promise<Model[]>;
}

export const MAX_TOOLS = 128;

/** Begins a user message that Deputy wrote to steer a conversation, as opposed to an assignment. */
export const REMINDER_PREFIX = '[Deputy] ';

export const reminder = (text: string): ModelMessage => ({ role: 'user', text: REMINDER_PREFIX + text });

/** Everything in a message that takes room in a model's context. */
export function textsOf(message: ModelMessage): string[] {
  if (message.role === 'results') return message.results.map((result) => result.text);
  if (message.role === 'user') return [message.text];
  return [message.text, ...message.calls.map((call) => call.name + JSON.stringify(call.input))];
}
