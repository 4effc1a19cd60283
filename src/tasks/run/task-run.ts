import { messageOf } from '../../contract/errors';
import type { TaskWorkspace } from '../../workspace/task-workspace';
import type { Parts } from '../parts/parts';
import type { Admitted, Provenance } from '../start/admission';
import { awaitPredecessors, predecessorReports, startingPoint } from '../start/starting-point';
import type { Ending } from '../state/record';
import { attemptUntilDone } from './attempts';
import { finish } from './finish';
import { RunningTask } from './running-task';
import type { RunToEnd } from './running-task';
import { validate } from './validation';

export const INTERRUPTED: Ending = {
  status: 'interrupted',
  error: 'Its window closed before it finished. Resume it to carry on.',
};

/** One task's life in this window, from the queue to its ending. */
export class TaskRun {
  readonly done: Promise<void>;
  private readonly stopping = new AbortController();
  private readonly task: RunningTask;
  private stoppedAs: Ending | undefined;
  private listening = true;
  private workspace: TaskWorkspace | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly admitted: Admitted,
    private readonly provenance: Provenance,
    runToEnd: RunToEnd,
    private readonly closing: AbortSignal,
  ) {
    const signal = AbortSignal.any([this.stopping.signal, closing]);
    this.task = new RunningTask(parts, admitted.task.id, signal, runToEnd);
    this.done = this.runToEnding();
  }

  stop(ending: Ending = { status: 'cancelled' }): void {
    this.stoppedAs ??= ending;
    this.stopping.abort();
  }

  /** Queues a message for the child's next round. False once it has no more rounds. */
  send(text: string): boolean {
    if (this.listening) this.task.messages.push(text);
    return this.listening;
  }

  private stopListening(): void {
    this.listening = false;
    for (const text of this.task.messages.splice(0)) {
      this.task.tell(`It ended before it got your message. Send this as a follow-up: ${text}`, 'warning');
    }
  }

  private async runToEnding(): Promise<void> {
    const { parts, task, closing } = this;
    const { conversations } = parts;
    conversations.begin(task.id, this.provenance.history ?? []);
    const reached = await this.waitAndWork().catch((error: unknown): Ending => ({
      status: 'failed',
      cause: 'workspace',
      error: messageOf(error),
    }));
    this.stopListening();
    const ending = task.signal.aborted
      ? { ...(this.stoppedAs ?? INTERRUPTED), report: reached.report }
      : reached;

    const { workspace } = this;
    await workspace?.settle();
    const { scope, visited } = task.record;
    const capture = workspace && scope.length > 0 ? () => workspace.capture({ full: visited }) : undefined;
    const { usage, activity } = task;
    await finish(parts, task.id, { ending, usage, activity, capture, closing }).finally(() =>
      conversations.end(task.id),
    );
  }

  private async waitAndWork(): Promise<Ending> {
    const { parts, task } = this;
    const { signal } = task;
    if (!(await this.isAgreed())) return { status: 'cancelled', error: 'The choice of agent was declined.' };
    const blocked = await awaitPredecessors(parts, task.record, signal);
    if (blocked) return blocked;
    // A child skips the queue: its parent holds a slot while it waits, so they could deadlock.
    if (this.provenance.parent) return this.work();

    // An abort frees a p-queue slot at once, so it is passed on only until the work begins.
    const queued = new AbortController();
    const leave = (): void => queued.abort();
    signal.throwIfAborted();
    signal.addEventListener('abort', leave);
    const work = (): Promise<Ending> => {
      signal.removeEventListener('abort', leave);
      return this.work();
    };
    return parts.slots.add(work, { signal: queued.signal });
  }

  private async isAgreed(): Promise<boolean> {
    const { task, parts } = this;
    const { ask, from, agent, reason, announcement } = this.admitted.first;
    if (announcement && !ask) parts.notices.fire({ level: 'info', text: announcement, task: task.id });
    if (!ask) return true;
    const subject = from ? `${from.id} → ${agent.id}` : agent.id;
    const card = {
      kind: 'hand-over',
      title: 'Give the task to this agent?',
      subject,
      detail: reason,
    } as const;
    return task.permissions.confirm(card, task.signal);
  }

  private async work(): Promise<Ending> {
    const { parts, task } = this;
    const { id } = task;
    task.signal.throwIfAborted();
    const start = await startingPoint(parts, task.record);
    if ('status' in start) return start;
    parts.ledger.append([{ type: 'task-started', id, at: Date.now(), ...start }]);

    const workspace = (this.workspace = parts.worktrees.workspaceOf(task.record));
    workspace.waiting = (wait) => task.clock.excluding(wait);
    workspace.onDidOpen(({ folder }) =>
      parts.appendIfPossible({ type: 'worktree-opened', id, path: folder }),
    );
    if (task.record.scope.length > 0) workspace.prepare();

    const { briefing = [], follows } = this.provenance;
    const reports = follows?.task.startedAt ? [] : predecessorReports(parts, task.record);
    const ending = await attemptUntilDone(task, workspace, [...reports, ...briefing]);
    this.stopListening();
    return task.signal.aborted ? ending : validate(task, workspace, ending);
  }
}
