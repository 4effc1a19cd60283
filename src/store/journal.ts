import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { DeputyError, messageOf } from '../contract/errors';
import { Emitter } from '../contract/events';
import { readCheckpoint, writeCheckpoint } from './checkpoint';
import { encodeLine, readLines } from './journal-lines';
import type { JournalLine } from './journal-lines';
import { storageError } from './storage-error';

const SLICE_BYTES = 256 * 1024;
const CHECKPOINT_EVERY_BYTES = 256 * 1024;

export interface Projection<State, Event> {
  /** Names this way of reading. Readers that understand different events keep separate checkpoints. */
  reader: string;
  /** Gives nothing for an event that it does not know, and throws for a malformed one. */
  parse(event: { type: string }): Event | undefined;
  empty(): State;
  apply(state: State, event: Event): void;
  /** Whether the event bears on something that `save` may have left out. */
  needsHistory(state: State, event: Event): boolean;
  /** The part of the state that is worth having at once, as JSON. */
  save(state: State): unknown;
  load(saved: unknown): State;
}

/**
 * An append-only log that several processes share with no lock, so that a crash leaves none behind.
 * Each line claims the next sequence number and the first claim in the file wins. A writer reads
 * back, and if it lost, decides again on the newer state.
 */
export class Journal<State, Event extends { type: string }> {
  /** Damage that was found and passed over. */
  readonly problems: string[] = [];
  private readonly applied = new Emitter<Event>();
  readonly onDidApply = this.applied.event;
  private readonly found = new Emitter<string>();
  readonly onDidFindProblem = this.found.event;
  private readonly writer = randomUUID().slice(0, 8);
  private offset = 0;
  private seq = 0;
  private ownSeq = 0;
  private checkpointed = 0;
  private checkpointing: Promise<void> = Promise.resolve();
  private current: State;
  /** The state began from a checkpoint, and lacks what that leaves out. */
  private partial = false;
  private loading: Promise<void> | undefined;

  private constructor(
    readonly file: string,
    private readonly projection: Projection<State, Event>,
  ) {
    this.current = projection.empty();
  }

  static async open<State, Event extends { type: string }>(
    file: string,
    projection: Projection<State, Event>,
  ): Promise<Journal<State, Event>> {
    const journal = new Journal(file, projection);
    try {
      const checkpoint = journal.size() > 0 ? await readCheckpoint(file, projection.reader) : undefined;
      if (checkpoint) {
        journal.current = projection.load(checkpoint.state);
        journal.offset = journal.checkpointed = checkpoint.offset;
        journal.seq = checkpoint.seq;
        journal.partial = true;
      }
      await journal.catchUp();
      if (journal.offset < journal.size()) {
        journal.problems.push(
          `The last record in ${file} was cut short and is ignored. Nothing else is lost.`,
        );
      }
    } catch (error) {
      throw storageError(error, file);
    }
    return journal;
  }

  get state(): State {
    return this.current;
  }

  /** Takes in what other processes have written. */
  refresh(): void {
    const events: Event[] = [];
    try {
      while (this.readSlice(events));
    } catch (error) {
      throw storageError(error, this.file);
    } finally {
      for (const event of events) this.applied.fire(event);
    }
  }

  /** Records all the events or none. `decide` sees the newest state, may throw, and may run again. */
  append(decide: (state: State) => Event[]): void {
    this.refresh();
    for (;;) {
      const events = decide(this.current);
      if (events.length === 0) return;
      this.requireReadable(events);
      const seq = this.seq + 1;
      let failure: unknown;
      try {
        mkdirSync(dirname(this.file), { recursive: true });
        appendFileSync(this.file, encodeLine(seq, this.writer, events));
      } catch (error) {
        failure = error;
      }
      const applied: Event[] = [];
      while (this.readSlice(applied));
      const won = this.ownSeq === seq;
      for (const event of applied) this.applied.fire(event);
      if (won) return this.checkpointIfDue();
      if (failure) throw storageError(failure, this.file);
    }
  }

  /** Resolves once what was appended would survive a power cut. */
  async flush(): Promise<void> {
    if (this.offset === 0) return;
    try {
      const handle = await open(this.file, 'a');
      await handle.datasync().finally(() => handle.close());
    } catch (error) {
      throw storageError(error, this.file);
    }
  }

  /** The state from the first line on, with what the checkpoint leaves out. */
  async replay(): Promise<State> {
    const whole = new Journal(this.file, this.projection);
    await whole.catchUp();
    return whole.state;
  }

  /** Brings in what the checkpoint left out. */
  async loadHistory(): Promise<void> {
    if (!this.partial) return;
    const whole = new Journal(this.file, this.projection);
    this.loading ??= whole
      .catchUp()
      .then(() => {
        this.refresh();
        this.adopt(whole, this.seq);
      })
      .finally(() => (this.loading = undefined));
    await this.loading;
  }

  close(): Promise<void> {
    return this.checkpointing;
  }

  private size(): number {
    return statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
  }

  private async catchUp(): Promise<void> {
    while (this.readSlice([])) await setImmediate();
  }

  /** Takes over the state of a reader that began at the first line, once it has read record `seq`. */
  private adopt(whole: Journal<State, Event>, seq: number): void {
    while (whole.readSlice([], seq));
    this.current = whole.current;
    this.partial = false;
  }

  private requireReadable(events: Event[]): void {
    for (const event of JSON.parse(JSON.stringify(events)) as Event[]) {
      try {
        this.projection.parse(event);
      } catch (error) {
        throw new DeputyError(
          'storage',
          `Deputy cannot record a malformed ${event.type}: ${messageOf(error)}`,
        );
      }
    }
  }

  private report(problem: string): void {
    this.problems.push(problem);
    queueMicrotask(() => this.found.fire(problem));
  }

  private parse({ seq, events }: JournalLine): Event[] {
    return events.flatMap((event) => {
      try {
        return this.projection.parse(event) ?? [];
      } catch (error) {
        this.report(
          `Record ${seq} in ${this.file} has a malformed ${event.type}, which is ignored: ${messageOf(error)}`,
        );
        return [];
      }
    });
  }

  private readSlice(applied: Event[], lastSeq = Infinity): boolean {
    const size = this.size();
    if (size < this.offset) {
      throw new DeputyError('storage', `${this.file} was deleted or cut while in use. Reload the window.`);
    }
    if (size === this.offset) return false;
    const { lines, end } = readLines(this.file, this.offset, size, SLICE_BYTES);
    for (const line of lines) {
      if (line.seq <= this.seq) continue;
      if (line.seq > lastSeq) return false;
      if (line.seq > this.seq + 1) {
        this.report(`Record ${this.seq + 1} in ${this.file} is damaged. The others were read.`);
      }
      const events = this.parse(line);
      if (this.partial && events.some((event) => this.projection.needsHistory(this.current, event))) {
        this.adopt(new Journal(this.file, this.projection), this.seq);
      }
      this.seq = line.seq;
      if (line.writer === this.writer) this.ownSeq = line.seq;
      for (const event of events) {
        this.projection.apply(this.current, event);
        applied.push(event);
      }
    }
    const advanced = end > this.offset;
    this.offset = end;
    return advanced;
  }

  checkpointIfDue(): void {
    if (this.offset - this.checkpointed < CHECKPOINT_EVERY_BYTES) return;
    this.checkpointed = this.offset;
    this.checkpointing = this.checkpointing.then(async () => {
      await setImmediate();
      const state = this.projection.save(this.current);
      await writeCheckpoint(this.file, this.projection.reader, { offset: this.offset, seq: this.seq, state });
    });
  }
}
