import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { DeputyError, codeOf, messageOf } from '../contract/errors';
import { Emitter } from '../contract/events';
import { readCheckpoint, writeCheckpoint } from './checkpoint';
import { readHighWater, writeHighWater } from './high-water';
import { encodeLine } from './journal-lines';
import { JournalReader } from './journal-reader';
import type { Projection } from './journal-reader';
import { storageError } from './storage-error';

const CHECKPOINT_EVERY_BYTES = 256 * 1024;

/**
 * An append-only log that several processes share with no lock, so that a crash leaves none behind.
 * Each line claims the next sequence number and the first claim in the file wins. A writer reads
 * back, and if it lost, decides again on the newer state.
 */
export class Journal<State, Event extends { type: string }> {
  /** Damage that was found and passed over. */
  readonly problems: string[] = [];
  /** On opening, its end was missing: it stopped inside a record, or had once held more records. */
  cut: { kept: number; had: number } | undefined;
  private readonly applied = new Emitter<Event>();
  readonly onDidApply = this.applied.event;
  private readonly found = new Emitter<string>();
  readonly onDidFindProblem = this.found.event;
  private readonly restarted = new Emitter<State>();
  /** The file was deleted or cut while in use, and has been read anew. Gives the state from before. */
  readonly onDidRestart = this.restarted.event;
  private readonly writer = randomUUID().slice(0, 8);
  private reader: JournalReader<State, Event>;
  private checkpointed = 0;
  private checkpointing: Promise<void> = Promise.resolve();
  private loading: Promise<void> | undefined;

  private constructor(
    readonly file: string,
    private readonly projection: Projection<State, Event>,
  ) {
    this.reader = this.newReader();
  }

  /** Writes nothing. */
  static async open<State, Event extends { type: string }>(
    file: string,
    projection: Projection<State, Event>,
  ): Promise<Journal<State, Event>> {
    const journal = new Journal(file, projection);
    const { reader } = journal;
    try {
      const had = await readHighWater(file);
      const checkpoint = reader.size() > 0 ? await readCheckpoint(file, projection.reader) : undefined;
      if (checkpoint) reader.resume(checkpoint);
      journal.checkpointed = reader.offset;
      await reader.readGently();
      if (reader.offset < reader.size() || reader.seq < had) journal.cut = { kept: reader.seq, had };
    } catch (error) {
      throw storageError(error, file);
    }
    return journal;
  }

  get state(): State {
    return this.reader.state;
  }

  /** Takes in what other processes have written. */
  refresh(): void {
    this.takeIn();
  }

  /** Records all the events or none. `decide` sees the newest state, may throw, and may run again. */
  append(decide: (state: State) => Event[]): void {
    this.takeIn();
    for (;;) {
      const events = decide(this.state);
      if (events.length === 0) return;
      this.requireReadable(events);
      const seq = this.reader.seq + 1;
      let failure: unknown;
      try {
        // Not recursive: a repository that has been deleted stays deleted.
        if (!existsSync(dirname(this.file))) mkdirSync(dirname(this.file));
        appendFileSync(this.file, encodeLine(seq, this.writer, events));
      } catch (error) {
        failure = error;
      }
      if (this.takeIn().includes(seq)) return this.checkpointIfDue();
      if (failure && codeOf(failure) !== 'EEXIST') throw storageError(failure, this.file);
    }
  }

  /** Resolves once what was appended would survive a power cut. */
  async flush(): Promise<void> {
    const { seq } = this.reader;
    if (seq === 0) return;
    try {
      const handle = await open(this.file, 'r+');
      await handle.datasync().finally(() => handle.close());
    } catch (error) {
      // The next read finds that it is gone, and has it written again.
      if (codeOf(error) === 'ENOENT') return;
      throw storageError(error, this.file);
    }
    await writeHighWater(this.file, Math.min(seq, this.reader.seq));
  }

  /** The state from the first line on, with what the checkpoint leaves out. */
  async replay(): Promise<State> {
    return (await this.readWhole()).state;
  }

  /** Brings in what the checkpoint left out. */
  async loadHistory(): Promise<void> {
    if (!this.reader.partial) return;
    this.loading ??= this.readWhole()
      .then((whole) => {
        this.takeIn();
        if (this.reader.partial) this.reader.complete(whole);
      })
      .finally(() => (this.loading = undefined));
    await this.loading;
  }

  checkpointIfDue(): void {
    if (this.reader.offset - this.checkpointed < CHECKPOINT_EVERY_BYTES) return;
    this.checkpointed = this.reader.offset;
    this.checkpointing = this.checkpointing.then(async () => {
      await setImmediate();
      const { offset, seq, state } = this.reader;
      if (!this.reader.isIntact()) return;
      await writeCheckpoint(this.file, this.projection.reader, {
        offset,
        seq,
        state: this.projection.save(state),
      });
    });
  }

  close(): Promise<void> {
    return this.checkpointing;
  }

  private newReader(): JournalReader<State, Event> {
    return new JournalReader(this.file, this.projection, (problem) => {
      this.problems.push(problem);
      queueMicrotask(() => this.found.fire(problem));
    });
  }

  private async readWhole(): Promise<JournalReader<State, Event>> {
    const whole = new JournalReader(this.file, this.projection);
    await whole.readGently();
    return whole;
  }

  /** Returns the numbers of this writer's records among those that were read. */
  private takeIn(): number[] {
    const own: number[] = [];
    const applied: Event[] = [];
    try {
      const before = this.reader.isIntact() ? undefined : this.state;
      const reader = before ? this.newReader() : this.reader;
      reader.read((line, events) => {
        if (before) return;
        if (line.writer === this.writer) own.push(line.seq);
        applied.push(...events);
      });
      if (before) {
        this.reader = reader;
        this.checkpointed = 0;
        this.restarted.fire(before);
      }
    } catch (error) {
      throw storageError(error, this.file);
    } finally {
      for (const event of applied) this.applied.fire(event);
    }
    return own;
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
}
