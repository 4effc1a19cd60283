import { randomUUID } from 'node:crypto';

export const OWN_VENDOR = 'deputy';

type Options = Record<string, unknown> | undefined;

/**
 * VS Code 1.114 does not tell a provider that a request was cancelled once it has begun. Both ends of a
 * request to a connected model are in this process, so its signal goes round the editor.
 */
const signals = new Map<string, AbortSignal>();

export function markRequest(options: Options, signal: AbortSignal): { options: Options; forget(): void } {
  const deputyRequest = randomUUID();
  signals.set(deputyRequest, signal);
  return { options: { ...options, deputyRequest }, forget: () => void signals.delete(deputyRequest) };
}

/** A marked request that its sender has forgotten was given up before it arrived. */
export function unmarkRequest({ deputyRequest, ...options }: Options = {}): {
  options: Options;
  signals: AbortSignal[];
} {
  if (typeof deputyRequest !== 'string') return { options, signals: [] };
  return { options, signals: [signals.get(deputyRequest) ?? AbortSignal.abort()] };
}
