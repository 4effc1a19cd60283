import { z } from 'zod';
import { parseRequest } from '../../contract/errors';
import type { Ledger } from './ledger';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface WaitOptions {
  timeoutSeconds?: number;
  signal?: AbortSignal;
}

/** Resolves when the condition holds, the time is up or the signal fires, whichever is first. */
export function until(ledger: Ledger, condition: () => boolean, options: WaitOptions = {}): Promise<void> {
  const { signal } = options;
  const seconds = parseRequest(z.number().nonnegative().optional(), options.timeoutSeconds, 'timeoutSeconds');
  if (signal?.aborted || condition()) return Promise.resolve();
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      subscription.dispose();
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer =
      seconds === undefined ? undefined : setTimeout(end, Math.min(seconds * 1000, LONGEST_TIMER_MS));
    const subscription = ledger.onDidApply(() => condition() && end());
    signal?.addEventListener('abort', end);
  });
}
