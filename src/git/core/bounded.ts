import { DeputyError } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';

/** Limits the time of work whose arguments a model chose. */
export async function withinSearchTime<Value>(
  stop: AbortSignal,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  const timeout = AbortSignal.timeout(LIMITS.searchSeconds * 1000);
  try {
    return await work(AbortSignal.any([stop, timeout]));
  } catch (error) {
    if (!timeout.aborted) throw error;
    const message = `It was stopped after ${LIMITS.searchSeconds} s. Ask about fewer files, or more simply.`;
    throw new DeputyError('limit-exceeded', message);
  }
}
