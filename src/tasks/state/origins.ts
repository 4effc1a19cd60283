import type { Origin } from './record';

/** What follows from who asked for a task. */
interface OriginPolicy {
  /** Its checks start by themselves, where there is a sandbox. */
  checksUnasked: boolean;
  /** Its agent's rules can call for a second agent's judgement. */
  mayBeValidated: boolean;
  /** Its report is the answer even if it says "failed", so it is neither retried nor handed over. */
  reportIsFinal: boolean;
  /** It counts against `deputy.limits.depth`. */
  limitedInDepth: boolean;
}

const USUAL: OriginPolicy = {
  checksUnasked: false,
  mayBeValidated: true,
  reportIsFinal: false,
  limitedInDepth: false,
};

export const ORIGINS: Record<Origin, OriginPolicy> = {
  user: { ...USUAL, checksUnasked: true },
  api: USUAL,
  chat: USUAL,
  plan: USUAL,
  review: { ...USUAL, mayBeValidated: false },
  child: { ...USUAL, mayBeValidated: false, limitedInDepth: true },
  validation: { ...USUAL, mayBeValidated: false, reportIsFinal: true },
  peer: { ...USUAL, mayBeValidated: false, reportIsFinal: true },
};
