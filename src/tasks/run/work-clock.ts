const TICK_MS = 250;

/** Counts the time that a child spends working, in ticks, so that a sleeping machine adds none. */
export class WorkClock {
  /** Since the start, or the last `renew`. */
  seconds = 0;
  private pauses = 0;
  private timer: NodeJS.Timeout | undefined;

  start(limit: number, onTimeout: () => void): void {
    let last = performance.now();
    this.stop();
    this.renew();
    this.timer = setInterval(() => {
      const now = performance.now();
      if (this.pauses === 0) this.seconds += Math.min(now - last, 4 * TICK_MS) / 1000;
      last = now;
      if (this.seconds < limit) return;
      this.stop();
      onTimeout();
    }, TICK_MS);
  }

  renew(): void {
    this.seconds = 0;
  }

  stop(): void {
    clearInterval(this.timer);
  }

  /** Returns the function that ends the pause. */
  pause(): () => void {
    this.pauses += 1;
    return () => void (this.pauses -= 1);
  }

  async excluding<Value>(work: () => Promise<Value>): Promise<Value> {
    const resume = this.pause();
    return work().finally(resume);
  }
}
