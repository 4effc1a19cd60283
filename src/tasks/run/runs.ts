import { DeputyError, parseRequest } from '../../contract/errors';
import { promptSchema, type TaskRequest } from '../../contract/task';
import { chooseModel } from '../../models/choose-model';
import { keyOf } from '../../models/model';
import { runnerIn } from '../../models/runners';
import type { Uses } from '../parts/parts';
import type { DelegateOptions } from '../start/admission';
import { continuationOf } from '../start/follow-up';
import type { Continuation, MoreScope } from '../start/follow-up';
import { hasEnded, type TaskRecord } from '../state/record';
import type { Scheduler } from './scheduler';

/** Starts, continues and stops tasks. */
export class Runs {
  constructor(
    private readonly parts: Uses<
      'catalog' | 'chores' | 'conversations' | 'ledger' | 'models' | 'repository' | 'traffic' | 'worktrees'
    >,
    private readonly scheduler: Scheduler,
    private readonly stopChecks: (ids?: string[]) => Promise<void>,
  ) {}

  delegate(request: TaskRequest, options: DelegateOptions = {}): Promise<TaskRecord> {
    if (options.origin === 'user') this.parts.traffic.forgetRefusals();
    return this.scheduler.start(request, options);
  }

  /** With `scope` or `proposeScope`, it may edit more than the task that it continues. */
  followUp(id: string, prompt: string, more: MoreScope = {}): Promise<TaskRecord> {
    return this.continue(id, { kind: 'follow-up', prompt, more });
  }

  /** A running child gets the message before its next round. */
  async send(id: string, text: string): Promise<void> {
    await this.scheduler.send(id, parseRequest(promptSchema, text, 'The message'));
  }

  resume(id: string): Promise<TaskRecord> {
    return this.continue(id, { kind: 'resume' });
  }

  /** Has the child make its change again, on the user's present files. */
  redo(id: string): Promise<TaskRecord> {
    return this.continue(id, { kind: 'redo' });
  }

  cancel(id: string): Promise<TaskRecord> {
    return this.scheduler.cancel(id);
  }

  async stopAll(): Promise<void> {
    await Promise.all([this.scheduler.stopAll(), this.stopChecks()]);
  }

  /** Takes effect at the task's next round, or in its follow-up. */
  async changeModel(idOrName: string, requested: string): Promise<void> {
    const { ledger, models } = this.parts;
    const task = await ledger.resolve(idOrName);
    const { model } = await chooseModel(models, { requested });
    if (!hasEnded(task) && [task.model, keyOf(model)].some(runnerIn)) {
      const message = `A runner cannot take over or hand over in the middle of a task. Stop ${task.name}, change it, then resume.`;
      throw new DeputyError('in-use', message);
    }
    await ledger.appendDurably([
      { type: 'task-recalled', task },
      { type: 'model-changed', id: task.id, model: keyOf(model), chosen: true },
    ]);
  }

  private async continue(id: string, how: Continuation): Promise<TaskRecord> {
    const { request, provenance } = await continuationOf(this.parts, id, how);
    this.parts.traffic.forgetRefusals();
    const task = await this.scheduler.start(request, provenance);
    if (task.follows) this.parts.chores.add(this.retire(task.follows, task));
    return task;
  }

  /** Stops the checks of a task that was continued, and frees its worktree unless the follow-up uses it. */
  private async retire(id: string, successor: TaskRecord): Promise<void> {
    await this.stopChecks([id]);
    if (successor.lease.owner === successor.id) await this.parts.worktrees.release(id);
  }
}
