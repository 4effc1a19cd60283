import { join } from 'node:path';
import { DeputyError } from '../../contract/errors';
import type { Event } from '../../contract/events';
import { Journal } from '../../store/journal';
import type { JournalEvent } from './events';
import { isSettled } from './record';
import type { TaskRecord } from './record';
import { applyEvent, emptyState } from './state';
import type { State } from './state';
import { loadWorkingSet, saveWorkingSet } from './working-set';

type Decision = JournalEvent[] | ((state: State) => JournalEvent[]);

export function journalFile(stateDir: string): string {
  return join(stateDir, 'journal.jsonl');
}

/** The one state of a repository's tasks, and the only way to change it. */
export class Ledger {
  readonly onDidApply: Event<JournalEvent>;
  private readonly unsettledIds = new Set<string>();
  private history: Promise<void> | undefined;

  private constructor(private readonly journal: Journal<State, JournalEvent>) {
    this.onDidApply = journal.onDidApply;
    for (const task of this.state.tasks.values()) if (!isSettled(task)) this.unsettledIds.add(task.id);
  }

  static async open(stateDir: string): Promise<Ledger> {
    const opened: { ledger?: Ledger } = {};
    const journal = await Journal.open<State, JournalEvent>(journalFile(stateDir), {
      empty: emptyState,
      apply(state, event) {
        applyEvent(state, event);
        if (state === opened.ledger?.state) opened.ledger.track('task' in event ? event.task : event);
      },
      save: saveWorkingSet,
      load: loadWorkingSet,
    });
    return (opened.ledger = new Ledger(journal));
  }

  get state(): State {
    return this.journal.state;
  }

  get problems(): string[] {
    return this.journal.problems;
  }

  /** Tasks that run or hold a scope, without a walk through history. */
  unsettled(): TaskRecord[] {
    return [...this.unsettledIds].map((id) => this.get(id));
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
    return (this.history ??= this.journal.replay().then((whole) => {
      this.refresh();
      const { state } = this;
      state.tasks = new Map([...whole.tasks, ...state.tasks]);
      state.groups = new Map([...whole.groups, ...state.groups]);
      if (whole.landed === state.landed) state.merges = whole.merges;
    }));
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

  close(): Promise<void> {
    return this.journal.close();
  }

  private track(subject: object): void {
    const task = 'id' in subject ? this.find(String(subject.id)) : undefined;
    if (!task) return;
    if (isSettled(task)) this.unsettledIds.delete(task.id);
    else this.unsettledIds.add(task.id);
  }
}
