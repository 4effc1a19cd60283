import type { FixProof } from '../../contract/reproduction';
import type { TranscriptEntry } from '../../contract/transcript';
import type { Live } from '../parts/conversations';
import type { Uses } from '../parts/parts';
import { collisions, scopeOf } from '../state/claims';
import { delegationMessages } from '../state/delegation-messages';
import type { DelegationMessage } from '../state/delegation-messages';
import { dependants, latest, waitingBehind, withPredecessors } from '../state/lineage';
import { hasEnded, samePlace } from '../state/record';
import type { TaskRecord } from '../state/record';
import { until } from '../state/until';
import type { WaitOptions } from '../state/until';
import type { Scheduler } from './scheduler';

/** Looks at a folder's tasks, and waits for them. Nothing here changes anything. */
export class Tasks {
  constructor(
    private readonly parts: Uses<'conversations' | 'ledger' | 'otherWindows' | 'place'>,
    private readonly scheduler: Pick<Scheduler, 'has' | 'woundUp'>,
  ) {}

  /** The open and the recent ones. `loadHistory` adds the rest. */
  list(): TaskRecord[] {
    return [...this.parts.ledger.state.tasks.values()].filter((task) => this.owns(task));
  }

  /** Those that run or hold a scope. */
  unsettled(): TaskRecord[] {
    return this.parts.ledger.unsettled().filter((task) => this.owns(task));
  }

  owns({ place }: Pick<TaskRecord, 'place'>): boolean {
    return samePlace(place, this.parts.place);
  }

  async loadHistory(): Promise<void> {
    await this.parts.ledger.loadHistory();
    this.parts.ledger.refresh();
  }

  find(id: string): TaskRecord | undefined {
    return this.parts.ledger.find(id);
  }

  resolve(idOrName: string): Promise<TaskRecord> {
    return this.parts.ledger.resolve(idOrName);
  }

  latest(id: string): TaskRecord | undefined {
    return latest(this.parts.ledger, id);
  }

  dependants(id: string): TaskRecord[] {
    return dependants(this.parts.ledger, id);
  }

  withPredecessors(ids: string[]): TaskRecord[] {
    return withPredecessors(this.parts.ledger, ids);
  }

  waitingBehind(id: string): TaskRecord[] {
    return waitingBehind(this.parts.ledger, this.parts.ledger.get(id));
  }

  /** The tasks that would keep this one from taking its scope again. */
  holdersOf(task: TaskRecord): TaskRecord[] {
    return collisions(this.parts.ledger, scopeOf(task), task).map(({ holder }) => holder);
  }

  /** What the newest verdict on a task says of a finding's reproduction, also once the task is merged. */
  proofOf(id: string, finding: string): FixProof | undefined {
    const verdict = [...this.parts.ledger.state.verifications.values()].findLast(({ tasks }) =>
      tasks.includes(id),
    );
    return verdict?.reproductions?.find((proof) => proof.finding === finding);
  }

  runsHere(id: string): boolean {
    return this.scheduler.has(id);
  }

  live(id: string): Live | undefined {
    return this.parts.conversations.live(id) ?? this.parts.otherWindows.live(id);
  }

  async transcript(id: string): Promise<TranscriptEntry[]> {
    return this.parts.conversations.read((await this.resolve(id)).id);
  }

  async messages(id: string): Promise<DelegationMessage[]> {
    return delegationMessages(await this.resolve(id));
  }

  async wait(ids?: string[], options?: WaitOptions): Promise<TaskRecord[]> {
    const { ledger } = this.parts;
    ledger.refresh();
    const tasks = ids
      ? await Promise.all(ids.map((id) => this.resolve(id)))
      : this.unsettled().filter((task) => !hasEnded(task));
    const now = (): TaskRecord[] => tasks.map(({ id }) => ledger.get(id));
    await until(ledger, () => now().every(hasEnded), options);
    await this.scheduler.woundUp(tasks.map((task) => task.id));
    return now();
  }
}
