import { setTimeout as sleep } from 'node:timers/promises';
import { abortable } from '../contract/abortable';
import { Emitter } from '../contract/events';
import type { TokenUsage } from '../contract/usage';
import { failureFor, type ModelError } from './failures';
import { keyOf, type ModelInfo } from './model';

export interface Timing {
  /** A stream that is silent for this long is given up. */
  idleMs: number;
  /** The same for the request that may have a consent dialog open. */
  consentMs: number;
  /** An answer that shows life but never ends is given up after this long. */
  answerMs: number;
  /** Tasks that start this soon after consent was refused fail without asking again. */
  refusalMs: number;
  /** The pause before a failed request is repeated. */
  retryMs: number;
  /** The first pause after a rate limit. It doubles up to `maxBackoffMs`. */
  backoffMs: number;
  maxBackoffMs: number;
  lockoutMs: number;
  /** A longer Retry-After is not waited for: the task stops, to be resumed. */
  maxRetryAfterMs: number;
}

const DEFAULT_TIMING: Timing = {
  idleMs: 180_000,
  consentMs: 900_000,
  answerMs: 3_600_000,
  refusalMs: 3_000,
  retryMs: 1_000,
  backoffMs: 4_000,
  maxBackoffMs: 60_000,
  lockoutMs: 300_000,
  maxRetryAfterMs: 600_000,
};

export type Wait = 'rate-limit' | 'budget' | undefined;

/** Permission to send one request. */
export interface Permit {
  mayAskConsent: boolean;
  accepted(): void;
  /** Must be called, however the request ends. */
  ended(usage: TokenUsage, error?: ModelError): void;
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

/** What all requests share: each vendor's consent, each model's back-off, and the budgets. */
export class Traffic {
  readonly timing: Timing;
  /** Sent since this process started. */
  requests = 0;
  /** What they cost in US dollars, as far as prices are known. */
  cost = 0;
  private readonly changed = new Emitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly budget: () => number;
  private readonly costBudget: () => number;
  private atResume = { requests: 0, cost: 0 };
  private readonly held = new Set<() => void>();
  private readonly consents = new Map<string, Consent>();
  private readonly backoffs = new Map<string, Backoff>();

  constructor(options: { budget: () => number; costBudget?: () => number; timing?: Partial<Timing> }) {
    this.budget = options.budget;
    this.costBudget = options.costBudget ?? (() => 0);
    this.timing = { ...DEFAULT_TIMING, ...options.timing };
  }

  /** A budget is spent and work is waiting for more. */
  get paused(): boolean {
    return this.held.size > 0 && this.spentBudget !== undefined;
  }

  get spentBudget(): 'requests' | 'cost' | undefined {
    const limits = { requests: this.budget(), cost: this.costBudget() };
    return (['requests', 'cost'] as const).find(
      (kind) => limits[kind] > 0 && this[kind] - this.atResume[kind] >= limits[kind],
    );
  }

  /** Grants the budgets once more. */
  resume(): void {
    this.atResume = { requests: this.requests, cost: this.cost };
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

  async admit(model: ModelInfo, signal: AbortSignal, onWait: (on: Wait) => void = () => {}): Promise<Permit> {
    const consent = entryOf(this.consents, model.vendor, { given: false, refusedUntil: 0 });
    const backoff = entryOf(this.backoffs, keyOf(model), { strikes: 0, until: 0 });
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
        } else if (this.spentBudget) {
          waitOn('budget');
          await this.hold(signal);
        } else {
          return this.issuePermit(consent, backoff);
        }
      }
    } finally {
      waitOn(undefined);
    }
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

  private issuePermit(consent: Consent, backoff: Backoff): Permit {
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
      ended: ({ cost = 0 }, error) => {
        if (error?.kind === 'refused') {
          consent.given = false;
          consent.refusedUntil = performance.now() + this.timing.refusalMs;
        }
        // Requests that were in flight together hit the same limit, which counts once.
        const isNews = backoff.until === pauseAtStart;
        if (!error && isNews) backoff.strikes = 0;
        const pause = error && this.pauseAfter(error, backoff, isNews);
        if (pause) backoff.until = Math.max(backoff.until, performance.now() + pause);
        letOthersThrough();
        this.cost += cost;
        if (cost > 0) this.changed.fire();
      },
    };
  }

  private pauseAfter({ kind, retryAfterMs }: ModelError, backoff: Backoff, isNews: boolean): number {
    const { backoffMs, maxBackoffMs, lockoutMs, maxRetryAfterMs } = this.timing;
    if (retryAfterMs) return retryAfterMs > maxRetryAfterMs ? 0 : retryAfterMs;
    if (kind === 'lockout') return lockoutMs;
    return kind === 'rate-limit' && isNews ? Math.min(backoffMs * 2 ** backoff.strikes++, maxBackoffMs) : 0;
  }
}

function entryOf<Value>(map: Map<string, Value>, key: string, initial: Value): Value {
  const value = map.get(key) ?? initial;
  map.set(key, value);
  return value;
}
