import { setTimeout as sleep } from 'node:timers/promises';
import { abortable } from '../contract/abortable';
import { failureFor, type Trouble } from './failures';
import { reminder, type AssistantMessage, type Model, type ModelMessage, type ModelRequest } from './model';
import { readStream, type Streamed } from './stream';
import type { Traffic, Wait } from './traffic';

export interface TurnOptions {
  traffic: Traffic;
  signal: AbortSignal;
  /** Asked at each attempt. */
  model(): Promise<Model>;
  reselectModel?(): Promise<Model>;
  /** `hints` go at the end of the conversation, for this attempt only. */
  request(model: Model, hints: ModelMessage[]): Promise<ModelRequest>;
  /** The provider found the request too large; the next one should be smaller. */
  onOverflow?(): void;
  onText?(text: string): void;
  onWait?(on: Wait): void;
  onAttempt?(streamed: Streamed, request: ModelRequest): void;
  onRetry?(why: string): void;
}

interface Remedy {
  retries: number;
  why: string;
  hint?: string;
}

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
export async function askWithRetries(
  options: TurnOptions,
): Promise<Streamed & { message: AssistantMessage }> {
  const { traffic, signal } = options;
  const failures = new Map<Trouble, number>();
  let hints: ModelMessage[] = [];
  let reselected: Model | undefined;
  for (;;) {
    const model = reselected ?? (await abortable(options.model(), signal));
    const request = await abortable(options.request(model, hints), signal);
    const pass = await traffic.admit(model, signal, options.onWait);
    const streamed = await readStream(model, request, {
      pass,
      timing: traffic.timing,
      signal,
      onText: options.onText,
    });
    options.onAttempt?.(streamed, request);
    if (!streamed.trouble) {
      const author = { vendor: model.vendor, id: model.id };
      return { ...streamed, message: { role: 'assistant', blocks: [], ...streamed.answer, model: author } };
    }

    const { kind, detail } = streamed.trouble;
    if (kind === 'aborted') throw signal.reason;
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
    if (kind === 'provider') await sleep(traffic.timing.retryMs * count, undefined, { signal });
  }
}
