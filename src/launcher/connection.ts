import { fork, type ChildProcess, type ForkOptions, type SpawnOptions } from 'node:child_process';
import type { Lane, Order, Reply, Tether } from './job';
import { signalGroup } from './process-group';

const START_MILLISECONDS = 10_000;
const IDLE_MILLISECONDS = 300_000;
const GRACE_MILLISECONDS = 1_000;

/** It says nothing about the job, which may well succeed if tried again. */
export class LauncherLost extends Error {}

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

  constructor(program: string, lane: Lane, log: (message: string) => void) {
    const options = {
      // The editor's own flags may name a debugger's port.
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      // In a session and a group of its own, its gits share one priority and can be ended together.
      // On Windows, detaching would open a console window.
      detached: process.platform !== 'win32',
      windowsHide: true,
    } satisfies SpawnOptions & ForkOptions;
    const child = (this.child = fork(program, [lane], options));
    child.stderr?.setEncoding('utf8').on('data', (text: string) => log(`The launcher: ${text}`));
    child.on('exit', (code, signal) => void this.failPending(signal ?? `exit code ${code}`));
    const patience = setTimeout(() => child.kill('SIGKILL'), START_MILLISECONDS);
    this.ready = new Promise<void>((resolve, reject) => {
      child.on('message', (reply: Reply) => (reply.type === 'ready' ? resolve() : this.receive(reply)));
      child.on('error', reject).on('exit', reject);
    }).finally(() => clearTimeout(patience));
  }

  get open(): boolean {
    const { connected, exitCode, signalCode } = this.child;
    return connected && exitCode === null && signalCode === null;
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

  /** Callers clean up after a failure, so what the launcher started is first given time to end. */
  private async failPending(cause: string): Promise<void> {
    if (this.pending.size === 0) return;
    // Windows ends a launcher's children with it.
    signalGroup(this.child, 'SIGTERM');
    await new Promise((resolve) => setTimeout(resolve, GRACE_MILLISECONDS));
    const lost = new LauncherLost(`Deputy's launcher process ended with ${cause}. Try again.`);
    for (const { reject } of this.pending.values()) reject(lost);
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
