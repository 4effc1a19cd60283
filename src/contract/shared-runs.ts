import { setTimeout } from 'node:timers/promises';

const GATHER_MILLISECONDS = 3;

/** Work that costs the same for many callers as for one. Children started together ask for it together. */
export class SharedRuns<Call, Outcome> {
  private next?: { calls: Call[]; outcome: Promise<Outcome> };
  private running: Promise<unknown> = Promise.resolve();

  constructor(private readonly run: (calls: Call[]) => Promise<Outcome>) {}

  /** The run always begins after the call. Calls made together, or during an earlier run, share it. */
  join(call: Call): Promise<Outcome> {
    if (!this.next) {
      const calls: Call[] = [];
      const outcome = Promise.allSettled([this.running, setTimeout(GATHER_MILLISECONDS)]).then(() => {
        this.next = undefined;
        return this.run(calls);
      });
      this.next = { calls, outcome };
      this.running = outcome;
    }
    this.next.calls.push(call);
    return this.next.outcome;
  }
}
