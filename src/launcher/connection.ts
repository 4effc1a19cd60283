import { fork, type ChildProcess } from 'node:child_process';
import type { Order, Reply, Tether } from './job';

const IDLE_MILLISECONDS = 300_000;

interface Pending {
  resolve(result: unknown): void;
  reject(error: Error): void;
  tell?(note: unknown): void;
}

/** One launcher process, which ends when it has long been idle. */
export class Connection {
  /** Rejects if the process could not start. */
  readonly ready: Promise<void>;
  private readonly child: ChildProcess;
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;
  private idleTimer?: NodeJS.Timeout;

  constructor(program: string) {
    const options = {
      // The editor's own flags may name a debugger's port.
      execArgv: [],
      serialization: 'advanced' as const,
      stdio: 'ignore' as const,
      // Linux shares the cores between sessions, so in one of its own no number of gits crowds the editor out.
      // On Windows, detaching would open a console window.
      detached: process.platform !== 'win32',
      windowsHide: true,
    };
    this.child = fork(program, options);
    this.ready = new Promise((resolve, reject) => {
      this.child.on('message', (reply: Reply) => (reply.type === 'ready' ? resolve() : this.receive(reply)));
      this.child.on('error', reject);
      this.child.on('exit', (code, signal) => {
        const lost = new Error(
          `Deputy's launcher process ended with ${signal ?? `exit code ${code}`}. Try again.`,
        );
        for (const each of [{ reject }, ...this.pending.values()]) each.reject(lost);
      });
    });
  }

  get open(): boolean {
    return this.child.connected;
  }

  async run(name: string, request: unknown, { signal, input, tell }: Tether<never>): Promise<unknown> {
    const id = ++this.lastId;
    const abort = (): void => this.send({ type: 'abort', id });
    const outcome = new Promise((resolve, reject) => this.pending.set(id, { resolve, reject, tell }));
    clearTimeout(this.idleTimer);
    try {
      this.send({ type: 'run', id, name, request });
      signal?.addEventListener('abort', abort);
      input?.on('data', (chunk: Buffer) => this.send({ type: 'input', id, chunk }));
      input?.on('end', () => this.send({ type: 'input', id, chunk: null }));
      return await outcome;
    } finally {
      signal?.removeEventListener('abort', abort);
      this.pending.delete(id);
      if (this.pending.size === 0) this.idleTimer = setTimeout(() => this.close(), IDLE_MILLISECONDS).unref();
    }
  }

  close(): void {
    if (this.open) this.child.disconnect();
  }

  private send(order: Order): void {
    // An order can only fail because the launcher has gone, and its exit tells of that.
    this.child.send(order, () => {});
  }

  private receive(reply: Exclude<Reply, { type: 'ready' }>): void {
    const pending = this.pending.get(reply.id);
    if (reply.type === 'note') pending?.tell?.(reply.note);
    else if (reply.type === 'result') pending?.resolve(reply.result);
    else pending?.reject(Object.assign(new Error(reply.message), reply.code && { code: reply.code }));
  }
}
