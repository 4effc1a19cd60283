export type FailureCause = 'refused' | 'quota' | 'no-model' | 'empty' | 'provider' | 'workspace';

/** Why one request gave no usable answer. */
export type Trouble =
  /** The user did not consent. */
  | 'refused'
  /** The key or sign-in is missing or wrong. */
  | 'unauthorized'
  /** The model is unknown or withdrawn. */
  | 'stale'
  /** 429, or an overloaded provider. */
  | 'rate-limit'
  /** The editor has blocked Deputy for some minutes. */
  | 'lockout'
  | 'quota'
  /** The provider dropped a call that was not JSON. Where its text is known, see `ToolCall.rawInput`. */
  | 'malformed'
  /** The answer reached the output limit. */
  | 'too-long'
  | 'filtered'
  /** The request does not fit the context. */
  | 'overflow'
  /** The provider will never take this request, as with most 400s, so it is not sent again. */
  | 'rejected'
  /** Nothing answers at the address. */
  | 'unreachable'
  | 'empty'
  | 'idle'
  /** Anything else, which may pass: a 500, an error finish, a stream that broke off. */
  | 'provider';

/** What an adapter throws. `detail` is shown to the user, so it must hold no key. */
export class ModelError extends Error {
  override readonly name = 'ModelError';

  constructor(
    readonly kind: Trouble,
    readonly detail: string,
    readonly retryAfterMs?: number,
  ) {
    super(detail);
  }
}

/** The end of trying. Its message is for the user. */
export class ModelFailure extends Error {
  override readonly name = 'ModelFailure';

  constructor(
    override readonly cause: FailureCause,
    message: string,
    readonly trouble?: Trouble,
  ) {
    super(message);
  }
}

const DETAIL_CHARACTERS = 1_000;
const RESUME = 'Resume later, or change the model.';

const CAUSES: Partial<Record<Trouble, FailureCause>> = {
  refused: 'refused',
  unauthorized: 'refused',
  stale: 'no-model',
  overflow: 'no-model',
  quota: 'quota',
  'rate-limit': 'quota',
  lockout: 'quota',
  empty: 'empty',
};

export function failureFor(trouble: Trouble, model: string, detail: string): ModelFailure {
  const said = detail && ` (${detail.slice(0, DETAIL_CHARACTERS)})`;
  return new ModelFailure(CAUSES[trouble] ?? 'provider', wordsFor(trouble, model, said), trouble);
}

function wordsFor(trouble: Trouble, model: string, said: string): string {
  switch (trouble) {
    case 'refused':
      return `Deputy was not given permission to use ${model}. Try again and choose Allow, or change the model.`;
    case 'unauthorized':
      return `The provider of ${model} refused the key or sign-in${said}.`;
    case 'stale':
      return `${model} is not available${said}. Run "Deputy: Change Model".`;
    case 'quota':
      return `The quota for ${model} is used up${said}. ${RESUME}`;
    case 'rate-limit':
    case 'lockout':
      return `${model} is still rate limited${said}. ${RESUME}`;
    case 'empty':
      return `${model} gave an empty answer several times. ${RESUME}`;
    case 'idle':
      return `${model} stopped responding${said}. ${RESUME}`;
    case 'rejected':
      return `${model} rejected the request${said}. Change the model.`;
    case 'filtered':
      return `The content filter of ${model} stopped its answer${said}. Reword the task, or change the model.`;
    case 'unreachable':
      return `${model} cannot be reached${said}. ${RESUME}`;
    case 'overflow':
      return `The assignment does not fit the context of ${model}${said}. Shorten it, or choose a larger model.`;
    default:
      return `${model} failed${said}. ${RESUME}`;
  }
}
