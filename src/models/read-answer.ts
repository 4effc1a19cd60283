import { abortable } from '../contract/abortable';
import { messageOf } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { NO_TOKENS, type TokenUsage } from '../contract/usage';
import { ModelError } from './failures';
import { callsOf, textOf, type Answer, type Model, type ModelRequest } from './model';
import { estimateUsage, priced } from './tokens';
import type { Permit, Timing } from './traffic';

export type Delta = { kind: 'text' | 'thinking'; text: string };

/** How one request went. */
export type Reading = { usage: TokenUsage } & (
  | { answer: Answer; error?: undefined }
  /** `streamed` is what had come by then. */
  | { error: ModelError; streamed: Record<Delta['kind'], string> }
);

interface ReadOptions {
  permit: Permit;
  timing: Timing;
  signal: AbortSignal;
  onDelta?: (delta: Delta) => void;
}

const tooLong = (): ModelError => new ModelError('too-long', 'its answer was cut off at the length limit');

function requireUsable(answer: Answer | undefined): Answer {
  if (!answer) throw new ModelError('provider', 'the answer broke off before its end');
  const calls = callsOf(answer).length;
  if (answer.stop === 'filtered') throw new ModelError('filtered', '');
  if (answer.stop === 'length' || calls > LIMITS.callsPerRound) throw tooLong();
  if (calls === 0 && !textOf(answer).trim()) throw new ModelError('empty', '');
  return answer;
}

/** Sends one request and reads its whole answer. Never throws, and never waits on a silent stream. */
export async function readAnswer(
  model: Model,
  request: ModelRequest,
  { permit, timing, signal, onDelta }: ReadOptions,
): Promise<Reading> {
  const streamed = { text: '', thinking: '' };
  let answer: Answer | undefined;
  let begun = false;

  const cancellation = new AbortController();
  const stop = AbortSignal.any([signal, cancellation.signal]);
  const giveUpAfter = (ms: number, why: string): NodeJS.Timeout =>
    setTimeout(() => cancellation.abort(new ModelError('idle', `${why} ${Math.ceil(ms / 1000)} s`)), ms);
  const idleMs = Math.max(timing.idleMs, model.patienceMs ?? 0);
  const firstMs = permit.mayAskConsent ? Math.max(timing.consentMs, idleMs) : idleMs;
  let silence = giveUpAfter(firstMs, 'nothing came for');
  const endless = giveUpAfter(timing.answerMs, 'one answer took more than');
  const heard = (): void => {
    if (stop.aborted) return;
    permit.accepted();
    clearTimeout(silence);
    silence = giveUpAfter(idleMs, 'nothing came for');
  };

  const read = async (): Promise<Answer> => {
    stop.throwIfAborted();
    for await (const event of model.send(request, stop, heard)) {
      stop.throwIfAborted();
      heard();
      begun = true;
      if (event.kind === 'answer') answer = event.answer;
      else if (event.kind !== 'alive') {
        streamed[event.kind] += event.text;
        onDelta?.(event);
      }
      if (streamed.text.length + streamed.thinking.length > LIMITS.answerCharacters) throw tooLong();
    }
    return requireUsable(answer);
  };

  const outcome = await abortable(read(), stop).then(
    (whole) => ({ answer: whole }),
    (thrown: unknown) => {
      const cause: unknown = stop.aborted ? stop.reason : thrown;
      cancellation.abort();
      return {
        error: cause instanceof ModelError ? cause : new ModelError('provider', messageOf(cause)),
        streamed,
      };
    },
  );
  clearTimeout(silence);
  clearTimeout(endless);

  // A request that was turned away used nothing.
  const blocks = answer?.blocks ?? [{ kind: 'text', text: streamed.thinking + streamed.text }];
  const usage = begun ? priced(answer?.usage ?? estimateUsage(request, blocks), model.price) : NO_TOKENS;
  permit.ended(usage, 'error' in outcome ? outcome.error : undefined);
  return { ...outcome, usage };
}
