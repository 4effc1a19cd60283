const TICK_MS = 250;

/** Counts the time that a child spends working, in ticks, so that a sleeping machine adds none. */
export class WorkClock {
  private pauses = 0;
  private timer: NodeJS.Timeout | undefined;

  start(seconds: number, onTimeout: () => void): void {
    let left = seconds * 1000;
    let last = performance.now();
    this.stop();
    this.timer = setInterval(() => {
      const now = performance.now();
      if (this.pauses === 0) left -= Math.min(now - last, 4 * TICK_MS);
      last = now;
      if (left > 0) return;
      this.stop();
      onTimeout();
    }, TICK_MS);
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
