import { setTimeout as sleep } from 'node:timers/promises';
import { abortable } from '../contract/abortable';
import type { TokenUsage } from '../contract/usage';
import { failureFor, type Trouble } from './failures';
import { callsOf, reminder, textOf } from './model';
import type { AssistantMessage, Model, ModelMessage, ModelRequest, ToolCall } from './model';
import { readAnswer, type Delta } from './read-answer';
import type { Traffic, Wait } from './traffic';

export interface Asked {
  message: AssistantMessage;
  text: string;
  calls: ToolCall[];
}

export interface AskOptions {
  traffic: Traffic;
  signal: AbortSignal;
  /** Asked at each attempt. */
  model(): Promise<Model>;
  reselectModel?(): Promise<Model>;
  /** `hints` say what was wrong with the last answer, and go at the end of the conversation. */
  request(model: Model, hints: ModelMessage[]): Promise<ModelRequest>;
  /** The provider found the request too large; the next one should be smaller. */
  onOverflow?(): void;
  onDelta?(delta: Delta): void;
  onWait?(on: Wait): void;
  /** Called for every request, answered or not. */
  onUsage?(usage: TokenUsage): void;
  /** What had been streamed of an answer that is not used. */
  onAbandoned?(streamed: Record<Delta['kind'], string>): void;
  onRetry?(why: string): void;
}

interface Remedy {
  retries: number;
  why: string;
  hint?: string;
}

/** Any other trouble would only come again, so its request is not repeated. */
const REMEDIES: Partial<Record<Trouble, Remedy>> = {
  stale: { retries: 1, why: 'The model is no longer available' },
  'rate-limit': { retries: 6, why: 'The model is rate limited' },
  lockout: { retries: 1, why: 'The provider has locked Deputy out for a few minutes' },
  overflow: { retries: 2, why: 'The conversation was too large for the model' },
  idle: { retries: 1, why: 'The model stopped responding' },
  unreachable: { retries: 1, why: 'The model could not be reached' },
  provider: { retries: 2, why: 'The request failed' },
  empty: {
    retries: 2,
    why: 'The answer was empty',
    hint: 'Your last answer was empty. Call a tool.',
  },
  malformed: {
    retries: 2,
    why: 'A tool call was malformed',
    hint: 'Your last tool call was not valid JSON, so nothing in that answer ran. Send it again with valid arguments.',
  },
  'too-long': {
    retries: 2,
    why: 'The answer was too long',
    hint: 'Your last answer was too long, so nothing in it ran. Do less at a time: fewer calls and smaller edits.',
  },
};

/** One whole answer, after a bounded number of retries. Throws a ModelFailure, or the signal's reason. */
export async function askWithRetries(options: AskOptions): Promise<Asked> {
  const { traffic, signal, onDelta } = options;
  const { timing } = traffic;
  const failures = new Map<Trouble, number>();
  let hints: ModelMessage[] = [];
  let reselected: Model | undefined;
  for (;;) {
    const model = reselected ?? (await abortable(options.model(), signal));
    const request = await abortable(options.request(model, hints), signal);
    const permit = await traffic.admit(model, signal, options.onWait);
    const reading = await readAnswer(model, request, { permit, timing, signal, onDelta });
    options.onUsage?.(reading.usage);
    if (!reading.error) {
      const { answer, usage } = reading;
      const author = { vendor: model.vendor, id: model.id };
      const message: AssistantMessage = { role: 'assistant', ...answer, usage, model: author };
      return { message, text: textOf(message), calls: callsOf(message) };
    }

    options.onAbandoned?.(reading.streamed);
    signal.throwIfAborted();
    const { kind, detail, retryAfterMs = 0 } = reading.error;
    if (retryAfterMs > timing.maxRetryAfterMs) {
      const minutes = Math.ceil(retryAfterMs / 60_000);
      throw failureFor('rate-limit', model.name, `it asks for a pause of ${minutes} minutes: ${detail}`);
    }
    const remedy = REMEDIES[kind];
    const count = (failures.get(kind) ?? 0) + 1;
    failures.set(kind, count);
    const helpless =
      (kind === 'stale' && !options.reselectModel) || (kind === 'overflow' && !options.onOverflow);
    if (!remedy || helpless || count > remedy.retries) throw failureFor(kind, model.name, detail);

    options.onRetry?.(`${remedy.why}. Trying again.`);
    if (remedy.hint) hints = [reminder(remedy.hint)];
    if (kind === 'stale') reselected = await options.reselectModel?.();
    if (kind === 'overflow') options.onOverflow?.();
    if (kind === 'provider' || kind === 'unreachable')
      await sleep(timing.retryMs * count, undefined, { signal });
  }
}
