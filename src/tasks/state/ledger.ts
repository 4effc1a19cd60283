import { join } from 'node:path';
import { DeputyError } from '../../contract/errors';
import type { Event } from '../../contract/events';
import { Journal } from '../../store/journal';
import type { JournalEvent } from './events';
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
  readonly onDidFindProblem: Event<string>;

  private constructor(private readonly journal: Journal<State, JournalEvent>) {
    this.onDidApply = journal.onDidApply;
    this.onDidFindProblem = journal.onDidFindProblem;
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

  close(): Promise<void> {
    return this.journal.close();
  }
}
