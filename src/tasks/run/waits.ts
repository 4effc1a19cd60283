import type { Uses } from '../parts/parts';
import type { WaitReason } from '../state/record';
import type { WorkClock } from './work-clock';

/** Shows a task as waiting, and stops its clock, for as long as anything holds it up. */
export class Waits {
  private questions = 0;
  private traffic: WaitReason | undefined;
  private shown: WaitReason | undefined;
  private resumeClock: (() => void) | undefined;

  constructor(
    private readonly parts: Uses<'appendIfPossible'>,
    private readonly id: string,
    private readonly clock: WorkClock,
  ) {}

  async whileAsking<Value>(question: () => Promise<Value>): Promise<Value> {
    this.questions += 1;
    // Asked before the status changes, so that a task shown as waiting always has its question.
    const answer = question();
    this.show();
    return answer.finally(() => {
      this.questions -= 1;
      this.show();
    });
  }

  onTraffic(reason: WaitReason | undefined): void {
    this.traffic = reason;
    this.show();
  }

  private show(): void {
    const on = this.questions > 0 ? 'approval' : this.traffic;
    if (on === this.shown) return;
    this.shown = on;
    this.resumeClock?.();
    this.resumeClock = on && this.clock.pause();
    this.parts.appendIfPossible({ type: 'task-waiting', id: this.id, on });
  }
}
