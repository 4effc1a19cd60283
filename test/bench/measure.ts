import { appendFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';

/** What scripts/bench.mjs asks of the process that it starts. */
export const job = JSON.parse(process.env.DEPUTY_BENCH ?? '{}') as {
  rows: string[];
  files: number;
  rounds: number;
  round: number;
  /** The longest wait for a quiet machine, in seconds. */
  settle: number;
  /** On the disk being measured. */
  scratch: string;
  figures: string;
};

/** Adds one round's value of each figure. Times are in milliseconds. */
export function record(figures: Record<string, number>) {
  appendFileSync(job.figures, `${JSON.stringify(figures)}\n`);
}

export async function timeOf(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** How long the work takes, and the longest that it keeps this process's event loop from turning. */
export async function watch(work: () => unknown) {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  // The monitor measures between its own ticks, so it needs one before the work and one after.
  await sleep(5);
  const time = await timeOf(work);
  await sleep(5);
  delay.disable();
  return { time, stall: delay.max / 1e6 };
}

/** Waits until what went before, such as the editor's start or the cleaning of worktrees, has left the cores idle. */
export async function quiet() {
  const idleTime = () => cpus().reduce((sum, { times }) => sum + times.idle, 0) / cpus().length;
  for (const deadline = Date.now() + job.settle * 1000; Date.now() < deadline;) {
    const before = idleTime();
    await sleep(500);
    if (idleTime() - before > 400) return;
  }
}
