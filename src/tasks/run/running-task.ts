import type { TaskRequest } from '../../contract/task';
import type { Activity, Usage } from '../../contract/transcript';
import { withRequest, type TokenUsage } from '../../contract/usage';
import { treeOf } from '../../git/snapshots/fold';
import type { Snapshot } from '../../git/snapshots/snapshot';
import type { TaskWorkspace } from '../../workspace/task-workspace';
import type { Parts } from '../parts/parts';
import type { Provenance } from '../start/admission';
import { noActivity, noUsage } from '../state/record';
import type { TaskRecord } from '../state/record';
import { Permissions } from './permissions';
import { Waits } from './waits';
import { WorkClock } from './work-clock';

/** Starts a task and resolves once it has ended. The signal stops it. */
export type RunToEnd = (
  request: TaskRequest,
  provenance: Provenance,
  signal: AbortSignal,
) => Promise<TaskRecord>;

/** The state that lasts through all the attempts at one task. */
export class RunningTask {
  readonly clock = new WorkClock();
  readonly waits: Waits;
  readonly permissions: Permissions;
  /** From the user, and not yet given to the child. */
  readonly messages: string[] = [];
  usage: Usage = noUsage();
  activity: Activity = noActivity();

  constructor(
    readonly parts: Parts,
    readonly id: string,
    readonly signal: AbortSignal,
    private readonly runToEnd: RunToEnd,
  ) {
    this.waits = new Waits(parts, id, this.clock);
    this.permissions = new Permissions(parts, id, (question) => this.waits.whileAsking(question));
  }

  get record(): TaskRecord {
    return this.parts.ledger.get(this.id);
  }

  /** Adds a notice to the task's record and its transcript. With a level, it is also a notification. */
  tell(text: string, level?: 'info' | 'warning'): void {
    const { parts, id } = this;
    parts.appendIfPossible({ type: 'task-noticed', id, text });
    parts.conversations.add(id, { kind: 'notice', text });
    if (level) parts.notices.fire({ level, text: `${this.record.name}: ${text}`, task: id });
  }

  /** Journalled at once, so that what a task has cost survives a crash. */
  countRequest(request: TokenUsage): void {
    const { parts, id } = this;
    const usage = (this.usage = withRequest(this.usage, request));
    parts.conversations.update(id, { usage });
    parts.appendIfPossible({ type: 'usage-counted', id, usage });
  }

  addActivity({ read, searched, ran, fetched }: Activity): void {
    const before = this.activity;
    this.activity = {
      read: [...new Set([...before.read, ...read])],
      searched: [...new Set([...before.searched, ...searched])],
      ran: [...before.ran, ...ran],
      fetched: [...new Set([...before.fetched, ...fetched])],
    };
  }

  /** Runs a read-only task on this one's files as they are now. */
  consult(
    request: TaskRequest,
    provenance: Provenance,
    { workspace, signal }: { workspace: TaskWorkspace; signal: AbortSignal },
  ): Promise<TaskRecord> {
    return this.clock.excluding(async () => {
      const parent = this.record;
      const snapshot = await this.filesNow(workspace);
      return this.runToEnd(request, { ...provenance, parent, snapshot }, signal);
    });
  }

  private async filesNow(workspace: TaskWorkspace): Promise<Snapshot> {
    const { snapshot, base = snapshot.commit, scope } = this.record;
    const commit = scope.length > 0 ? (await workspace.capture()).commit : base;
    return { ...snapshot, commit, tree: await treeOf(this.parts.repository, commit) };
  }
}
