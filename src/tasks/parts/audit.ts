import { join } from 'node:path';
import type { AgentCatalog } from '../../agents/catalog';
import { messageOf } from '../../contract/errors';
import { appendAudit } from '../../store/audit-log';
import { executionSeconds } from '../state/delegation-messages';
import type { TaskRecord } from '../state/record';

const SUMMARY_CHARACTERS = 100;

export class Audit {
  private tail: Promise<void> = Promise.resolve();

  constructor(
    private readonly stateDir: string,
    private readonly catalog: AgentCatalog,
    private readonly warn: (text: string) => void,
  ) {}

  async path(): Promise<string> {
    return (await this.catalog.current()).policy.logPath ?? this.defaultPath();
  }

  /** Never rejects: what is logged has already happened. */
  record(event: string, details: Record<string, unknown>): Promise<void> {
    const line = { timestamp: new Date().toISOString(), event, ...details };
    return (this.tail = this.tail
      .then(async () => appendAudit(await this.path(), line))
      .catch((error: unknown) => {
        return appendAudit(this.defaultPath(), line).then(
          () => this.warn(`${messageOf(error)} The audit line went to ${this.defaultPath()}.`),
          () => this.warn(`${messageOf(error)} An audit line could not be written.`),
        );
      }));
  }

  /** Logs the task's newest answered delegation. */
  async delegation(task: TaskRecord): Promise<void> {
    const delegation = task.delegations.findLast((each) => each.answered);
    if (!delegation?.answered) return;
    await this.record('delegation', {
      task: task.id,
      from_agent: delegation.from,
      to_agent: delegation.to,
      task_summary: [...task.request.description].slice(0, SUMMARY_CHARACTERS).join(''),
      success: delegation.answered.status === 'success',
      execution_time: executionSeconds(task, delegation, delegation.answered),
    });
  }

  idle(): Promise<void> {
    return this.tail;
  }

  private defaultPath(): string {
    return join(this.stateDir, 'audit.jsonl');
  }
}
