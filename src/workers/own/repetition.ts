import type { ToolCall } from '../../models/model';

const WARN_AT = 3;
const STOP_AT = 5;

/** Notices a child that asks the same thing again and again while nothing changes. */
export class Repetition {
  /** The child should be made to report. */
  circling = false;
  private readonly seen = new Map<string, { times: number; round: number }>();

  /** Returns a warning for the model, if one is due. Copies within one round count once. */
  count(call: ToolCall, round: number): string | undefined {
    const key = JSON.stringify([
      call.name,
      Object.entries(call.input ?? {}).sort(([a], [b]) => (a < b ? -1 : 1)),
    ]);
    const before = this.seen.get(key);
    const times = (before?.times ?? 0) + (before?.round === round ? 0 : 1);
    this.seen.set(key, { times, round });
    this.circling ||= times >= STOP_AT;
    if (times < WARN_AT) return undefined;
    return `You have made this same call ${times} times, and nothing has changed in between. Do something else, or report; otherwise you will be stopped.`;
  }

  /** After a write or a command, the same question may have a new answer. */
  reset(): void {
    this.seen.clear();
  }
}
