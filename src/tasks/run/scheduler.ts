import { setMaxListeners } from 'node:events';
import { DeputyError } from '../../contract/errors';
import type { Parts } from '../parts/parts';
import { admit } from '../start/admission';
import type { Provenance } from '../start/admission';
import { hasEnded, samePlace } from '../state/record';
import type { TaskRecord } from '../state/record';
import { until } from '../state/until';
import type { RunToEnd } from './running-task';
import { INTERRUPTED, TaskRun } from './task-run';

/** How long a stop waits for another window to act on it. */
const FOREIGN_STOP_SECONDS = 10;

/** The tasks that this window runs. */
export class Scheduler {
  private readonly runs = new Map<string, TaskRun>();
  private readonly admissions = new Set<Promise<unknown>>();
  private readonly closing = new AbortController();

  constructor(private readonly parts: Parts) {
    setMaxListeners(0, this.closing.signal);
    parts.ledger.onDidApply((event) => {
      if (event.type === 'task-stop-requested') this.runs.get(event.id)?.stop();
      // Another window took this one for dead, so the task may lose its scope and its worktree.
      if (event.type === 'task-adopted') this.runs.get(event.id)?.stop(INTERRUPTED);
    });
  }

  get closed(): AbortSignal {
    return this.closing.signal;
  }

  has(id: string): boolean {
    return this.runs.has(id);
  }

  /** Resolves once the task would survive a power cut. Its work has begun by then. */
  async start(request: unknown, provenance: Provenance): Promise<TaskRecord> {
    const [task] = await this.startAll([request], provenance);
    return task as TaskRecord;
  }

  /** All of them are accepted, or none. */
  async startAll(requests: unknown[], provenance: Provenance): Promise<TaskRecord[]> {
    if (this.closed.aborted) throw new DeputyError('in-use', 'The window is closing, so nothing new starts.');
    const admission = this.launch(requests, provenance);
    this.admissions.add(admission);
    const ids = await admission.finally(() => this.admissions.delete(admission));
    await this.parts.ledger.flush();
    return ids.map((id) => this.parts.ledger.get(id));
  }

  async cancel(idOrName: string): Promise<TaskRecord> {
    const { ledger } = this.parts;
    const { id } = await ledger.resolve(idOrName);
    const run = this.runs.get(id);
    if (run) {
      run.stop();
      await run.done;
    } else if (!hasEnded(ledger.get(id))) {
      ledger.append([{ type: 'task-stop-requested', id }]);
      await until(ledger, () => hasEnded(ledger.get(id)), { timeoutSeconds: FOREIGN_STOP_SECONDS });
    }
    return ledger.get(id);
  }

  /** Passes the user's words to a running child, in this process or another. */
  async send(idOrName: string, text: string): Promise<void> {
    const { ledger, otherWindows } = this.parts;
    const task = await ledger.resolve(idOrName);
    if (hasEnded(task) || task.window === ledger.window) return this.sendHere(task.id, text);
    await otherWindows.send(task.window, { kind: 'message', task: task.id, text });
  }

  sendHere(id: string, text: string): void {
    if (this.runs.get(id)?.send(text)) return;
    const { name } = this.parts.ledger.get(id);
    throw new DeputyError('invalid-request', `${name} has done its last round. Send this as a follow-up.`);
  }

  async stopAll(): Promise<void> {
    const { ledger, place } = this.parts;
    await Promise.allSettled(this.admissions);
    const unfinished = ledger.unsettled().filter((task) => !hasEnded(task) && samePlace(task.place, place));
    // All are told before any ends, so that none takes a freed slot.
    for (const { id } of unfinished) this.runs.get(id)?.stop();
    await Promise.all(unfinished.map(({ id }) => this.cancel(id)));
  }

  /** Resolves once those of the tasks that have ended here are also logged. */
  async woundUp(ids: string[]): Promise<void> {
    const ended = ids.filter((id) => hasEnded(this.parts.ledger.get(id)));
    await Promise.allSettled(ended.flatMap((id) => this.runs.get(id)?.done ?? []));
  }

  async dispose(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled(this.admissions);
    await Promise.allSettled([...this.runs.values()].map((run) => run.done));
  }

  private async launch(requests: unknown[], provenance: Provenance): Promise<string[]> {
    return (await admit(this.parts, requests, provenance)).map((admitted) => {
      const { id } = admitted.task;
      const run = new TaskRun(this.parts, admitted, provenance, this.runToEnd, this.closed);
      this.runs.set(id, run);
      this.parts.chores.add(run.done.finally(() => this.runs.delete(id)));
      return id;
    });
  }

  private readonly runToEnd: RunToEnd = async (request, provenance, signal) => {
    const { id } = await this.start(request, provenance);
    const run = this.runs.get(id);
    const stop = (): void => void (this.closed.aborted || run?.stop());
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    await run?.done;
    signal.removeEventListener('abort', stop);
    return this.parts.ledger.get(id);
  };
}
