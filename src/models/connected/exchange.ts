import { randomBytes } from 'node:crypto';
import type { ModelRef, ModelRequest, StreamEvent } from '../model';
import type { Profile } from './profile';

/** One request to a connected model, whatever its format. */
export interface Exchange {
  profile: Profile;
  /** Only this model's own signatures are sent back to it. */
  self: ModelRef;
  key: string | undefined;
  request: ModelRequest;
  signal: AbortSignal;
  emit(event: StreamEvent): void;
}

/** Options can come from a repository's agent file, so none of them may choose the model or the messages. */
const PASSED_OPTIONS = new Set([
  'temperature',
  'top_p',
  'max_tokens',
  'max_completion_tokens',
  'frequency_penalty',
  'presence_penalty',
  'seed',
  'stop',
  'reasoning_effort',
]);

/** By the names that chat completions gives them. */
export function optionsOf({ modelOptions = {} }: ModelRequest): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(modelOptions)
      .map(([name, value]) => [name.replace(/(?<=[a-z])[A-Z]/g, '_$&').toLowerCase(), value] as const)
      .filter(([name]) => PASSED_OPTIONS.has(name)),
  );
}

export function outputLimitOf({ request, profile }: Exchange): number {
  const { max_tokens: older, max_completion_tokens: wish = older } = optionsOf(request);
  return typeof wish === 'number' ? Math.min(wish, profile.outputTokens) : profile.outputTokens;
}

const LONGEST_COUNTED_LIST = 100;

/** Local servers turn a schema into a grammar, which fails on most patterns and on large bounds. */
export function grammarSafe(schema: object): object {
  const isTooMuch = (key: string, value: unknown): boolean =>
    (key === 'pattern' && typeof value === 'string') ||
    (key === 'maxLength' && typeof value === 'number') ||
    (key === 'maxItems' && typeof value === 'number' && value > LONGEST_COUNTED_LIST);
  return JSON.parse(
    JSON.stringify({ properties: {}, ...schema }, (key, value: unknown) =>
      isTooMuch(key, value) ? undefined : value,
    ),
  ) as object;
}

/** Nine letters or digits, which even Mistral takes. */
export const freshCallId = (): string => randomBytes(5).toString('hex').slice(1);
