import { Readable } from 'node:stream';
import type { Job, Order, Reply } from './job';

/** The launcher's side: does the jobs that its parent orders, for as long as that lives. */
export function serve(jobs: Job<never, unknown, unknown>[]): void {
  const running = new Map<number, { stopper: AbortController; input: Readable }>();
  // A reply can only fail because the parent has gone.
  const reply = (message: Reply): void => void process.send?.(message, () => {});

  async function run({ id, name, request }: Order & { type: 'run' }): Promise<void> {
    const [stopper, input] = [new AbortController(), new Readable({ read() {} })];
    running.set(id, { stopper, input });
    try {
      const job = jobs.find((each) => each.name === name);
      if (!job) throw new Error(`The launcher has no job named ${name}. Reload the window.`);
      const tell = (note: unknown): void => reply({ type: 'note', id, note });
      const result = await job.run(request as never, { signal: stopper.signal, input, tell });
      reply({ type: 'result', id, result });
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      reply({ type: 'failure', id, message, code });
    } finally {
      running.delete(id);
    }
  }

  process.on('message', (order: Order) => {
    if (order.type === 'run') void run(order);
    else if (order.type === 'input') running.get(order.id)?.input.push(order.chunk);
    else running.get(order.id)?.stopper.abort();
  });
  // What it started then fares as if the parent had started it: commands end, and git finishes.
  process.on('disconnect', () => process.exit());
  reply({ type: 'ready' });
}
