import { abortable } from '../contract/abortable';
import { messageOf } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { ModelError, type Trouble } from './failures';
import { callsOf, textOf, type Answer, type Model, type ModelRequest, type ToolCall } from './model';
import type { Pass, Timing } from './traffic';

export interface Streamed {
  answer?: Answer;
  text: string;
  /** None of them may run when there is trouble. */
  calls: ToolCall[];
  trouble?: { kind: Trouble | 'aborted'; detail: string };
}

interface Reading {
  pass: Pass;
  timing: Timing;
  signal: AbortSignal;
  onText?: (text: string) => void;
}

/** Sends one request and reads its whole answer. Never throws, and never waits on a silent stream. */
export async function readStream(
  model: Model,
  request: ModelRequest,
  { pass, timing, signal, onText }: Reading,
): Promise<Streamed> {
  const streamed: Streamed = { text: '', calls: [] };
  const cancellation = new AbortController();
  const cancel = (): void => cancellation.abort();
  let silence: NodeJS.Timeout | undefined;
  const allowSilence = (ms: number): void => {
    clearTimeout(silence);
    silence = setTimeout(() => {
      streamed.trouble = { kind: 'idle', detail: `nothing came for ${Math.ceil(ms / 1000)} s` };
      cancel();
    }, ms);
  };
  const heard = (): void => {
    if (cancellation.signal.aborted) return;
    pass.accepted();
    allowSilence(timing.idleMs);
  };

  const read = async (): Promise<void> => {
    signal.throwIfAborted();
    for await (const part of model.send(request, cancellation.signal, heard)) {
      if (cancellation.signal.aborted) return;
      heard();
      if (part.kind === 'text') {
        streamed.text += part.text;
        onText?.(part.text);
      } else if (part.kind === 'answer') {
        Object.assign(streamed, {
          answer: part.answer,
          text: textOf(part.answer),
          calls: callsOf(part.answer),
        });
        if (part.answer.stop !== 'end')
          throw new ModelError(part.answer.stop === 'length' ? 'too-long' : 'filtered', '');
      }
      if (streamed.text.length > LIMITS.answerCharacters || streamed.calls.length > LIMITS.callsPerRound) {
        throw new ModelError('too-long', 'the answer was too long');
      }
    }
    if (!streamed.answer) throw new ModelError('provider', 'the answer broke off before its end');
    if (!streamed.text.trim() && streamed.calls.length === 0)
      streamed.trouble ??= { kind: 'empty', detail: '' };
  };

  signal.addEventListener('abort', cancel);
  allowSilence(pass.mayAskConsent ? timing.consentMs : timing.idleMs);
  try {
    await abortable(read(), cancellation.signal);
  } catch (error) {
    // A cancelled request throws a plain Error, so only the signal tells it from a failure.
    streamed.trouble ??= {
      kind: signal.aborted ? 'aborted' : error instanceof ModelError ? error.kind : 'provider',
      detail: messageOf(error),
    };
    cancel();
  }
  clearTimeout(silence);
  signal.removeEventListener('abort', cancel);
  pass.ended(streamed.trouble?.kind ?? 'answered');
  return streamed;
}
