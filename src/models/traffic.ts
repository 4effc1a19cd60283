import { setTimeout as sleep } from 'node:timers/promises';
import { abortable } from '../contract/abortable';
import { Emitter } from '../contract/events';
import { failureFor, type Trouble } from './failures';
import type { ModelInfo } from './model';

export interface Timing {
  /** A stream that is silent for this long is given up. */
  idleMs: number;
  /** The same for the request that may have a consent dialog open. */
  consentMs: number;
  /** Tasks that start this soon after consent was refused fail without asking again. */
  refusalMs: number;
  /** The pause before a failed request is repeated. */
  retryMs: number;
  /** The first pause after a rate limit. It doubles up to `maxBackoffMs`. */
  backoffMs: number;
  maxBackoffMs: number;
  lockoutMs: number;
}

const DEFAULT_TIMING: Timing = {
  idleMs: 180_000,
  consentMs: 900_000,
  refusalMs: 3_000,
  retryMs: 1_000,
  backoffMs: 4_000,
  maxBackoffMs: 60_000,
  lockoutMs: 300_000,
};

export type Wait = 'rate-limit' | 'budget' | undefined;

/** Leave to send one request. */
export interface Pass {
  mayAskConsent: boolean;
  accepted(): void;
  /** Must be called, however the request ends. */
  ended(outcome: Trouble | 'answered' | 'aborted'): void;
}

interface Consent {
  given: boolean;
  asking?: Promise<void>;
  refusedUntil: number;
}

interface Backoff {
  strikes: number;
  until: number;
}

/** What all requests share: one consent question a vendor, one back-off a model, and the request budget. */
export class Traffic {
  readonly timing: Timing;
  /** Sent since the editor started. */
  requests = 0;
  private readonly changed = new Emitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly budget: () => number;
  private requestsAtResume = 0;
  private readonly held = new Set<() => void>();
  private readonly consents = new Map<string, Consent>();
  private readonly backoffs = new Map<string, Backoff>();

  constructor(options: { budget: () => number; timing?: Partial<Timing> }) {
    this.budget = options.budget;
    this.timing = { ...DEFAULT_TIMING, ...options.timing };
  }

  /** The budget is spent and work is waiting for more. */
  get paused(): boolean {
    return this.held.size > 0 && this.spent();
  }

  /** Grants the budget once more. */
  resume(): void {
    this.requestsAtResume = this.requests;
    this.refresh();
  }

  /** Call when the budget may have changed. */
  refresh(): void {
    this.forgetRefusals();
    for (const wake of this.held) wake();
    this.changed.fire();
  }

  /** Lets the next request ask for consent again at once. */
  forgetRefusals(): void {
    for (const consent of this.consents.values()) consent.refusedUntil = 0;
  }

  async admit(model: ModelInfo, signal: AbortSignal, onWait: (on: Wait) => void = () => {}): Promise<Pass> {
    const consent = entryOf(this.consents, model.vendor, { given: false, refusedUntil: 0 });
    const backoff = entryOf(this.backoffs, `${model.vendor}/${model.id}`, { strikes: 0, until: 0 });
    let waiting: Wait;
    const waitOn = (on: Wait): void => {
      if (waiting !== on) onWait((waiting = on));
    };
    try {
      for (;;) {
        signal.throwIfAborted();
        const now = performance.now();
        if (now < consent.refusedUntil) {
          consent.refusedUntil = now + this.timing.refusalMs;
          throw failureFor('refused', model.name, '');
        } else if (consent.asking) {
          await abortable(consent.asking, signal);
        } else if (now < backoff.until) {
          waitOn('rate-limit');
          await sleep(backoff.until - now, undefined, { signal });
        } else if (this.spent()) {
          waitOn('budget');
          await this.hold(signal);
        } else {
          return this.issuePass(consent, backoff);
        }
      }
    } finally {
      waitOn(undefined);
    }
  }

  private spent(): boolean {
    const budget = this.budget();
    return budget > 0 && this.requests - this.requestsAtResume >= budget;
  }

  private async hold(signal: AbortSignal): Promise<void> {
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => (wake = resolve));
    this.held.add(wake);
    this.changed.fire();
    try {
      await abortable(woken, signal);
    } finally {
      this.held.delete(wake);
      this.changed.fire();
    }
  }

  private issuePass(consent: Consent, backoff: Backoff): Pass {
    const mayAskConsent = !consent.given;
    const pauseAtStart = backoff.until;
    let letOthersThrough = (): void => {};
    if (mayAskConsent) {
      consent.asking = new Promise((resolve) => {
        letOthersThrough = () => {
          letOthersThrough = () => {};
          consent.asking = undefined;
          resolve();
        };
      });
    }
    this.requests++;
    this.changed.fire();
    return {
      mayAskConsent,
      accepted: () => {
        consent.given = true;
        letOthersThrough();
      },
      ended: (outcome) => {
        if (outcome === 'refused') {
          consent.given = false;
          consent.refusedUntil = performance.now() + this.timing.refusalMs;
        }
        // Requests that were in flight together hit the same limit, which counts once.
        const isNews = backoff.until === pauseAtStart;
        if (outcome === 'answered' && isNews) backoff.strikes = 0;
        if (outcome === 'lockout') backoff.until = performance.now() + this.timing.lockoutMs;
        if (outcome === 'rate-limit' && isNews) {
          const pause = Math.min(this.timing.backoffMs * 2 ** backoff.strikes++, this.timing.maxBackoffMs);
          backoff.until = performance.now() + pause;
        }
        letOthersThrough();
      },
    };
  }
}

function entryOf<Value>(map: Map<string, Value>, key: string, initial: Value): Value {
  const value = map.get(key) ?? initial;
  map.set(key, value);
  return value;
}
