import { statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../contract/errors';
import type { Checkpoint } from './checkpoint';
import { readBytes, readLines } from './journal-lines';
import type { JournalLine } from './journal-lines';

const SLICE_BYTES = 256 * 1024;
const EDGE_BYTES = 256;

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

/** Hears of each record that counts, once it is applied. */
type Hear<Event> = (line: JournalLine, events: Event[]) => void;

/** A position in a journal, and the state up to it. */
export class JournalReader<State, Event> {
  state: State;
  offset = 0;
  seq = 0;
  /** The state began from a checkpoint, and lacks what that leaves out. */
  partial = false;
  private edge: Buffer = Buffer.alloc(0);

  constructor(
    private readonly file: string,
    private readonly projection: Projection<State, Event>,
    private readonly report: (problem: string) => void = () => undefined,
  ) {
    this.state = projection.empty();
  }

  size(): number {
    return statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
  }

  resume({ state, seq, offset }: Checkpoint): void {
    this.state = this.projection.load(state);
    this.seq = seq;
    this.partial = true;
    this.moveTo(offset);
  }

  /** False once the file has been deleted or cut, even if it has grown again since. */
  isIntact(): boolean {
    return (
      this.offset === 0 || (this.size() >= this.offset && this.bytesBefore(this.offset).equals(this.edge))
    );
  }

  read(hear?: Hear<Event>): void {
    while (this.readSlice(Infinity, hear));
  }

  /** Reads in slices, so that a long journal does not hold up the editor. */
  async readGently(): Promise<void> {
    while (this.readSlice(Infinity)) await setImmediate();
  }

  /** Takes over the state of a reader that began at the first line, and is not ahead of this one. */
  complete(whole: JournalReader<State, Event> = new JournalReader(this.file, this.projection)): void {
    while (whole.readSlice(this.seq));
    this.state = whole.state;
    this.partial = false;
  }

  private readSlice(lastSeq: number, hear?: Hear<Event>): boolean {
    const size = this.size();
    if (size <= this.offset) return false;
    const { lines, end } = readLines(this.file, this.offset, size, SLICE_BYTES);
    for (const line of lines) {
      if (line.seq <= this.seq) continue;
      if (line.seq > lastSeq) return false;
      if (line.seq > this.seq + 1) {
        this.report(`Record ${this.seq + 1} in ${this.file} is damaged. The others were read.`);
      }
      const events = this.parse(line);
      if (this.partial && events.some((event) => this.projection.needsHistory(this.state, event)))
        this.complete();
      this.seq = line.seq;
      for (const event of events) this.projection.apply(this.state, event);
      hear?.(line, events);
    }
    const advanced = end > this.offset;
    this.moveTo(end);
    return advanced;
  }

  private parse({ seq, events }: JournalLine): Event[] {
    return events.flatMap((event) => {
      try {
        return this.projection.parse(event) ?? [];
      } catch (error) {
        const what = `Record ${seq} in ${this.file} has a malformed ${event.type}`;
        this.report(`${what}, which is ignored: ${messageOf(error)}`);
        return [];
      }
    });
  }

  private moveTo(offset: number): void {
    this.edge = this.bytesBefore(offset);
    this.offset = offset;
  }

  private bytesBefore(offset: number): Buffer {
    const length = Math.min(EDGE_BYTES, offset);
    return readBytes(this.file, offset - length, length);
  }
}
