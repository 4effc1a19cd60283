import * as z from 'zod';
import { parseRequest } from '../../contract/errors';
import type { Ledger } from './ledger';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface WaitOptions {
  timeoutSeconds?: number;
  signal?: AbortSignal;
}

/**
 * Resolves when the condition holds, the time is up, the signal fires or the ledger closes.
 * Its timer keeps the process alive, even if all the work is done by another.
 */
export function until(ledger: Ledger, condition: () => boolean, options: WaitOptions = {}): Promise<void> {
  const { signal } = options;
  const seconds = parseRequest(z.number().nonnegative().optional(), options.timeoutSeconds, 'timeoutSeconds');
  if (signal?.aborted || condition()) return Promise.resolve();
  return new Promise((resolve, reject) => {
    const end = (error?: Error): void => {
      clearTimeout(timer);
      subscription.dispose();
      signal?.removeEventListener('abort', giveUp);
      ledger.waiters.delete(end);
      if (error) reject(error);
      else resolve();
    };
    const giveUp = (): void => end();
    const timer = setTimeout(giveUp, Math.min((seconds ?? Infinity) * 1000, LONGEST_TIMER_MS));
    const subscription = ledger.onDidApply(() => condition() && end());
    signal?.addEventListener('abort', giveUp);
    ledger.waiters.add(end);
  });
}
