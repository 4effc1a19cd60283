import { DeputyError } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import type { GitOptions, Repository } from './repository';

const MOST_BYTES = 2 * 1024 * 1024;

export interface BoundedOutput {
  text: string;
  /** Git had more to say, and was stopped. */
  cut: boolean;
}

/** Limits the time and the output of a command whose arguments a model chose. */
export async function readBounded(
  repository: Repository,
  args: string[],
  options: GitOptions & { signal: AbortSignal },
): Promise<BoundedOutput> {
  const timeout = AbortSignal.timeout(LIMITS.searchSeconds * 1000);
  const signal = AbortSignal.any([options.signal, timeout]);
  try {
    const { bytes, cut } = await repository.gitBytes(args, { maxBytes: MOST_BYTES, ...options, signal });
    return { text: bytes.toString(), cut };
  } catch (error) {
    if (!timeout.aborted) throw error;
    const message = `It was stopped after ${LIMITS.searchSeconds} s. Ask about fewer files, or more simply.`;
    throw new DeputyError('limit-exceeded', message);
  }
}
