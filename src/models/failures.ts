import { codeOf, messageOf } from '../contract/errors';

export type FailureCause = 'refused' | 'quota' | 'no-model' | 'empty' | 'provider' | 'workspace';

/** Why one request gave no usable turn. */
export type Trouble =
  | 'refused'
  | 'unauthorized'
  | 'stale'
  | 'rate-limit'
  | 'lockout'
  | 'quota'
  | 'malformed'
  | 'too-long'
  | 'overflow'
  | 'empty'
  | 'idle'
  | 'provider';

/** The end of trying. Its message is for the user. */
export class ModelFailure extends Error {
  override readonly name = 'ModelFailure';

  constructor(
    override readonly cause: FailureCause,
    message: string,
  ) {
    super(message);
  }
}

// Errors cross a process boundary and lose their class, so only name, code and message are left to go by.
const SIGNS: [Trouble, RegExp][] = [
  ['refused', /\bNoPermissions\b/],
  ['unauthorized', /\bUnauthorized\b/],
  ['stale', /\bNotFound\b|model_not_supported|model_not_found/],
  ['quota', /\bChatQuotaExceeded\b|insufficient_quota/],
  ['rate-limit', /\bChatRateLimited\b|rate.limit/i],
  ['lockout', /^Blocked\b/],
  ['malformed', /invalid json|malformed/i],
  ['overflow', /context.(length|window|size)|(prompt|input) is too long|exceeds? .{0,30}token limit/i],
  ['too-long', /response too long/i],
];

export function troubleOf(error: unknown): Trouble {
  const signs = `${codeOf(error) ?? ''} ${error instanceof Error ? error.name : ''} ${messageOf(error)}`;
  return SIGNS.find(([, sign]) => sign.test(signs))?.[0] ?? 'provider';
}

const DETAIL_CHARACTERS = 1_000;
const RESUME = 'Resume later, or change the model.';

export function failureFor(trouble: Trouble, model: string, detail: string): ModelFailure {
  const said = detail && ` (${detail.slice(0, DETAIL_CHARACTERS)})`;
  switch (trouble) {
    case 'refused':
      return new ModelFailure(
        'refused',
        `Deputy was not given permission to use ${model}. Try again and choose Allow, or change the model.`,
      );
    case 'unauthorized':
      return new ModelFailure('refused', `The provider of ${model} refused the key or sign-in${said}.`);
    case 'stale':
      return new ModelFailure('no-model', `${model} is not available${said}. Run "Deputy: Change Model".`);
    case 'quota':
      return new ModelFailure('quota', `The quota for ${model} is used up${said}. ${RESUME}`);
    case 'rate-limit':
    case 'lockout':
      return new ModelFailure('quota', `${model} is still rate limited after waiting${said}. ${RESUME}`);
    case 'empty':
      return new ModelFailure('empty', `${model} gave an empty answer several times. ${RESUME}`);
    case 'idle':
      return new ModelFailure('provider', `${model} stopped responding${said}. ${RESUME}`);
    case 'overflow':
      return new ModelFailure(
        'no-model',
        `The assignment does not fit the context of ${model}${said}. Shorten it, or choose a larger model.`,
      );
    default:
      return new ModelFailure('provider', `${model} failed${said}. ${RESUME}`);
  }
}
