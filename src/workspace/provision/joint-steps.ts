import { abortable } from '../../contract/abortable';
import type { StepOptions } from '../../shell/step';

/** A child that ends is soon followed by its verdict, which needs the same set-up. */
const LINGER_MILLISECONDS = 5_000;

interface Run<Value> {
  done: Promise<Value>;
  stop: AbortController;
  waiters: Set<StepOptions>;
  lingering?: NodeJS.Timeout;
}

/** One run for all who want the same at once. Each sees its output, and it stops when nobody is left. */
export class JointSteps<Value> {
  private readonly runs = new Map<string, Run<Value>>();

  has(key: string): boolean {
    return this.runs.has(key);
  }

  async join(
    key: string,
    waiter: StepOptions,
    work: (options: StepOptions) => Promise<Value>,
  ): Promise<Value> {
    waiter.signal.throwIfAborted();
    const run = this.runs.get(key) ?? this.start(key, work);
    clearTimeout(run.lingering);
    run.waiters.add(waiter);
    try {
      return await abortable(run.done, waiter.signal);
    } finally {
      run.waiters.delete(waiter);
      if (run.waiters.size === 0)
        run.lingering = setTimeout(() => run.stop.abort(), LINGER_MILLISECONDS).unref();
    }
  }

  async stop(): Promise<void> {
    const runs = [...this.runs.values()];
    for (const { stop } of runs) stop.abort();
    await Promise.allSettled(runs.map(({ done }) => done));
  }

  private start(key: string, work: (options: StepOptions) => Promise<Value>): Run<Value> {
    const [stop, waiters] = [new AbortController(), new Set<StepOptions>()];
    const done = work({
      signal: stop.signal,
      onProgress: (progress) => waiters.forEach(({ onProgress }) => onProgress?.(progress)),
    }).finally(() => this.runs.delete(key));
    const run = { done, stop, waiters };
    this.runs.set(key, run);
    return run;
  }
}
