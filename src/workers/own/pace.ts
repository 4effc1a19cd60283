import type { Assignment, ChildHost } from '../worker';

const ROUNDS_LEFT_AT_WARNING = 3;
const TIME_LEFT_AT_WARNING = 0.25;

/** Watches a child's rounds and time, so that it is warned of a limit and has room for its report. */
export class Pace {
  rounds = 0;
  private slowestAnswer = 0;
  private warnedOfTime = false;

  constructor(
    private readonly limits: Pick<Assignment, 'maxRounds' | 'seconds'>,
    private readonly host: Pick<ChildHost, 'secondsWorked' | 'onEvent'>,
  ) {}

  /** Why the next round must be the last, if it must. */
  limitReached(): string | undefined {
    const { maxRounds, seconds } = this.limits;
    if (this.rounds + 1 >= maxRounds) return `It ran out of rounds (${maxRounds}).`;
    return this.secondsLeft() < 2 * this.slowestAnswer ? `It ran out of time (${seconds} s).` : undefined;
  }

  warning(): string | undefined {
    const { maxRounds, seconds = 0 } = this.limits;
    const left = maxRounds - this.rounds - 1;
    if (left === ROUNDS_LEFT_AT_WARNING && this.rounds >= left) {
      return `You have ${left} rounds to finish in, this one included.`;
    }
    const soon = Math.max(seconds * TIME_LEFT_AT_WARNING, (ROUNDS_LEFT_AT_WARNING + 1) * this.slowestAnswer);
    if (this.warnedOfTime || this.secondsLeft() > soon) return undefined;
    this.warnedOfTime = true;
    return `You have about ${Math.floor(this.secondsLeft())} s left, your thinking included. Finish what matters most, and report.`;
  }

  async round<Answer>(ask: () => Promise<Answer>): Promise<Answer> {
    const { host } = this;
    host.onEvent({ kind: 'round', number: ++this.rounds });
    const before = host.secondsWorked();
    const answer = await ask();
    this.slowestAnswer = Math.max(this.slowestAnswer, host.secondsWorked() - before);
    return answer;
  }

  private secondsLeft(): number {
    return (this.limits.seconds ?? Infinity) - this.host.secondsWorked();
  }
}
