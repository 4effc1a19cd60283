import { join } from 'node:path';
import { DeputyError } from '../../contract/errors';
import { Emitter } from '../../contract/events';
import type { Event } from '../../contract/events';
import { Journal } from '../../store/journal';
import type { JournalEvent } from './events';
import { mending } from './mend';
import { newId } from './names';
import { projection } from './projection';
import type { TaskRecord } from './record';
import type { State } from './state';

type Decision = JournalEvent[] | ((state: State) => JournalEvent[]);

export function journalFile(stateDir: string): string {
  return join(stateDir, 'journal.jsonl');
}

/** The one state of a repository's tasks, and the only way to change it. */
export class Ledger {
  readonly onDidApply: Event<JournalEvent>;
  /** This window's id in the journal. */
  readonly window = newId();
  /** Each ends a wait for the state to change, with an error or without. */
  readonly waiters = new Set<(error?: Error) => void>();
  private readonly found = new Emitter<string>();
  readonly onDidFindProblem = this.found.event;

  private constructor(private readonly journal: Journal<State, JournalEvent>) {
    this.onDidApply = journal.onDidApply;
    journal.onDidFindProblem((problem) => this.found.fire(problem));
    journal.onDidRestart((before) => this.mend(before));
  }

  static async open(stateDir: string): Promise<Ledger> {
    return new Ledger(await Journal.open(journalFile(stateDir), projection));
  }

  get state(): State {
    return this.journal.state;
  }

  get problems(): string[] {
    return this.journal.problems;
  }

  get cut(): Journal<State, JournalEvent>['cut'] {
    return this.journal.cut;
  }

  /** Tasks that run or hold a scope, without a walk through history. */
  unsettled(): TaskRecord[] {
    return [...this.state.unsettled].map((id) => this.get(id));
  }

  find(id: string): TaskRecord | undefined {
    return this.state.tasks.get(id);
  }

  get(id: string): TaskRecord {
    const task = this.find(id);
    if (task) return task;
    throw new DeputyError(
      'unknown-task',
      `There is no task "${id}". List the tasks to see their ids and names.`,
    );
  }

  /** By id or name, however old. */
  async resolve(idOrName: unknown): Promise<TaskRecord> {
    if (typeof idOrName !== 'string') throw new DeputyError('invalid-request', 'A task id must be a string.');
    this.refresh();
    const loaded = (): TaskRecord | undefined =>
      this.find(idOrName) ??
      this.unsettled().find((task) => task.name === idOrName) ??
      [...this.state.tasks.values()].findLast((task) => task.name === idOrName);
    if (!loaded()) await this.loadHistory();
    return loaded() ?? this.get(idOrName);
  }

  loadHistory(): Promise<void> {
    return this.journal.loadHistory();
  }

  /** All of history, without keeping it in memory. */
  replay(): Promise<State> {
    return this.journal.replay();
  }

  refresh(): void {
    this.journal.refresh();
  }

  /** Records events that need not survive a power cut. A decision sees the newest state, and may run twice. */
  append(decision: Decision): void {
    this.journal.append(Array.isArray(decision) ? () => decision : decision);
  }

  async appendDurably(decision: Decision): Promise<void> {
    this.append(decision);
    await this.flush();
  }

  flush(): Promise<void> {
    return this.journal.flush();
  }

  /** Spares the next opening a long read. Appending does this by itself. */
  checkpointIfDue(): void {
    this.journal.checkpointIfDue();
  }

  endWaits(error?: Error): void {
    for (const end of this.waiters) end(error);
  }

  close(): Promise<void> {
    this.endWaits();
    return this.journal.close();
  }

  private mend(before: State): void {
    const recorded = { ...this.state, tasks: new Map(this.state.tasks) };
    // Callers in this window may still hold the id of a task that the journal has lost.
    this.state.tasks = new Map([...before.tasks, ...recorded.tasks]);
    this.append(mending(before, recorded, this.window));
    this.found.fire(
      `${this.journal.file} was deleted or cut while in use. Running tasks and open results have been recorded again. Other tasks, verdicts, transcripts and the undo of merges may be lost.`,
    );
  }
}
