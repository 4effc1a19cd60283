import { ModelError, type Trouble } from '../../src/models/failures';
import {
  callsOf,
  streamOf,
  withRulesInline,
  type Answer as WholeAnswer,
  type StreamEvent,
  MAX_TOOLS,
  REMINDER_PREFIX,
  textsOf,
  type Model,
  type ModelInfo,
  type Block,
  type ModelRequest,
  type Models,
} from '../../src/models/model';

/** What a script sees of one request. */
export interface Turn {
  /** The first message: the rules and the assignment. */
  prompt: string;
  /** The newest assignment, which is a follow-up's if there is one. */
  latestPrompt: string;
  /** The model's turns since the latest prompt; 0 at first. */
  round: number;
  /** The results of the previous turn's calls. */
  lastResults: string[];
  /** What Deputy added at the end of this request, such as "this is your last round". */
  reminder?: string;
  tools: string[];
  request: ModelRequest;
  signal: AbortSignal;
}

/** An Error among the parts is thrown at that point of the stream. */
export type Step = Block | Error | Finish;
type Finish = { kind: 'finish' } & Partial<Pick<WholeAnswer, 'stop' | 'usage' | 'providerData'>>;
export type Answer = Step | Step[] | AsyncIterable<Block>;
export type Script = (turn: Turn) => Answer | Promise<Answer>;

export const say = (text: string): Block => ({ kind: 'text', text });

export const think = (text: string, signature?: string): Block => ({ kind: 'thinking', text, signature });

/** What the provider says at the end of an answer. Without one, it ends normally and gives no count. */
export const finish = (how: Omit<Finish, 'kind'>): Step => ({ kind: 'finish', ...how });

/** The model gives the call a fresh id each time that it is sent. */
export const call = (name: string, input: unknown = {}): Block => ({
  kind: 'tool-call',
  callId: '',
  name,
  input,
});

export const report = (summary: string, extra: object = {}): Block =>
  call('report', { status: 'success', summary, ...extra });

/** One answer a round, starting over at each follow-up. The last one repeats. */
export const steps =
  (...turns: (Answer | Script)[]): Script =>
  (turn) => {
    const step = turns[Math.min(turn.round, turns.length - 1)]!;
    return typeof step === 'function' ? step(turn) : step;
  };

/** One answer a request, retries included, whoever asks. The last one repeats. */
export function inOrder(...answers: (Answer | Script)[]): Script {
  let sent = 0;
  return (turn) => steps(...answers)({ ...turn, round: sent++ });
}

/** A stream that never yields and ignores cancellation. */
export const hang = (): Promise<never> => new Promise(() => {});

const failure = (kind: Trouble, message: string, fields: object = {}) =>
  Object.assign(new ModelError(kind, message), { name: 'Error' }, fields);

/** Typed for the engine, and with the name, code and words that the editor and its providers give them. */
export const failures = {
  refused: () =>
    failure('refused', 'The language model cannot be used by this extension.', { code: 'NoPermissions' }),
  notFound: () => failure('stale', 'The language model is unknown.', { code: 'NotFound' }),
  unsupported: () => failure('stale', 'Request Failed: 400 {"error":{"code":"model_not_supported"}}'),
  rateLimited: () => failure('rate-limit', 'Too many requests.', { name: 'ChatRateLimited' }),
  blocked: () => failure('lockout', 'The extension has been temporarily blocked.', { code: 'Blocked' }),
  quota: () => failure('quota', 'The monthly allowance is used up.', { name: 'ChatQuotaExceeded' }),
  malformed: () => failure('malformed', 'Invalid JSON for tool call'),
  tooLong: () => failure('too-long', 'Response too long.'),
  cancelled: () => failure('provider', 'Canceled'),
  provider: (message = 'Server error: 500') => failure('provider', message),
};

export interface ScriptedOptions extends Partial<ModelInfo> {
  /** What countTokens answers, which may be wrong. Requests are always measured at four characters a token. */
  countTokens?: (text: string) => number;
  /** The user's answer to the consent dialog, asked at each request until it is yes. */
  consent?: () => Promise<boolean>;
}

const trueTokens = (text: string) => Math.ceil(text.length / 4);

/** A model that follows a script, and throws on any request that the editor or a provider would mishandle. */
export class ScriptedModel implements Model {
  readonly id: string;
  readonly name: string;
  readonly vendor: string;
  readonly family: string;
  maxInputTokens: number;
  readonly price: ModelInfo['price'];
  readonly billedByRequest?: number;
  readonly requests: ModelRequest[] = [];
  readonly turns: Turn[] = [];
  /** Each rule that a request broke. */
  readonly violations: string[] = [];
  /** Each text whose tokens were counted. */
  readonly counted: string[] = [];
  private calls = 0;
  private consented = false;

  constructor(
    public script: Script,
    private readonly options: ScriptedOptions = {},
  ) {
    this.id = options.id ?? 'scripted';
    this.name = options.name ?? this.id;
    this.vendor = options.vendor ?? 'scripted';
    this.family = options.family ?? this.id;
    this.maxInputTokens = options.maxInputTokens ?? 128_000;
    this.price = options.price;
    this.billedByRequest = options.billedByRequest;
  }

  async countTokens(text: string): Promise<number> {
    this.counted.push(text);
    return (this.options.countTokens ?? trueTokens)(text);
  }

  async *send(
    request: ModelRequest,
    signal: AbortSignal,
    onAccepted?: () => void,
  ): AsyncIterable<StreamEvent> {
    const ending = {};
    for await (const event of streamOf(this.play(request, signal, ending, onAccepted))) {
      yield event.kind === 'answer' ? { ...event, answer: { ...event.answer, ...ending } } : event;
    }
  }

  private async *play(
    request: ModelRequest,
    signal: AbortSignal,
    ending: object,
    onAccepted?: () => void,
  ): AsyncIterable<Block> {
    const turn = turnOf({ ...request, messages: [...request.messages] }, signal);
    this.requests.push(turn.request);
    this.turns.push(turn);
    const violation = brokenRule(request, this.maxInputTokens);
    if (violation) {
      this.violations.push(violation);
      throw new Error(`The scripted model refuses this request: ${violation}`);
    }
    this.consented ||= (await this.options.consent?.()) ?? true;
    if (!this.consented) throw failures.refused();
    // A script that fails at once stands for a request that was never accepted.
    const accepting = setImmediate(() => onAccepted?.());
    const answer = await this.script(turn);
    clearImmediate(accepting);
    if (Symbol.asyncIterator in answer) onAccepted?.();
    for await (const step of Symbol.asyncIterator in answer ? answer : [answer].flat()) {
      if (signal.aborted) throw failures.cancelled();
      if (step instanceof Error) throw step;
      if (step.kind === 'finish') {
        const { kind, ...how } = step;
        Object.assign(ending, how);
        continue;
      }
      yield step.kind === 'tool-call' && !step.callId ? { ...step, callId: `call-${++this.calls}` } : step;
    }
  }
}

export const modelsOf = (...models: Model[]): Models => ({ list: async () => models });

export function turnOf(request: ModelRequest, signal: AbortSignal): Turn {
  const messages = withRulesInline(request);
  const textAt = (index: number) => textsOf(messages[index] ?? { role: 'user', text: '' }).join('');
  const latest = messages.findLastIndex((m) => m.role === 'user' && !m.text.startsWith(REMINDER_PREFIX));
  const lastTurn = messages.findLastIndex((m) => m.role === 'assistant');
  const results = lastTurn > latest ? messages[lastTurn + 1] : undefined;
  const last = messages.length - 1;
  return {
    prompt: textAt(0),
    latestPrompt: textAt(latest),
    round: messages.slice(latest).filter((m) => m.role === 'assistant').length,
    lastResults: results?.role === 'results' ? textsOf(results) : [],
    reminder: last > latest && ['user', 'reminder'].includes(messages[last]!.role) ? textAt(last) : undefined,
    tools: request.tools.map((tool) => tool.name),
    request,
    signal,
  };
}

export function brokenRule(request: ModelRequest, maxInputTokens: number): string | undefined {
  const { tools } = request;
  const messages = withRulesInline(request);
  const names = tools.map((tool) => tool.name);
  if (messages[0]?.role !== 'user') return 'the first message must be a user message';
  if (messages.at(-1)?.role === 'assistant') return 'the last message must not be an assistant message';
  if (names.length > MAX_TOOLS) return `more than ${MAX_TOOLS} tools`;
  if (names.some((name) => !/^[\w-]+$/.test(name))) return 'a tool name is not valid';
  if (new Set(names).size < names.length) return 'two tools share a name';
  if (/"(pattern":"[^^]|maxLength":\d{4})/.test(JSON.stringify(tools))) return 'llama.cpp refuses a schema';
  if (request.toolRequired && names.length !== 1) return 'a required call needs exactly one tool';

  const ids = new Set<string>();
  for (const [index, message] of messages.entries()) {
    if (!textsOf(message).some(Boolean)) return 'a message is empty';
    const before = messages[index - 1];
    const asked = before?.role === 'assistant' ? callsOf(before).map((each) => each.callId) : [];
    const answered = message.role === 'results' ? message.results.map((each) => each.callId) : [];
    if (asked.join() !== answered.join()) return 'each call needs its result in the next message';
    for (const id of asked) {
      if (ids.has(id)) return 'two calls share an id';
      ids.add(id);
    }
  }
  const size = [JSON.stringify(tools), ...messages.flatMap(textsOf)].map(trueTokens).reduce((a, b) => a + b);
  return size > maxInputTokens ? `${size} tokens would be pruned to ${maxInputTokens}` : undefined;
}
