import type { ApprovalMode } from '../../contract/agent';
import { TaskCommands } from '../../workspace/task-commands';
import type { CommandOutcome } from '../../workspace/task-commands';
import type { TaskWorkspace } from '../../workspace/task-workspace';
import type { Uses } from '../parts/parts';
import type { Permissions } from './permissions';

const DECLINED = 'The command was declined and did not run. Carry on without it, and say so in your report.';
const REPEAT =
  'If it cannot be done inside the sandbox, run the same command again, and the user will be asked.';

/** A child's commands, from approval to the single rerun outside the sandbox. */
export class ChildCommands {
  private readonly denied = new Map<string, string>();
  private readonly offered = new Set<string>();
  private running: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: Uses<
      'conversations' | 'ledger' | 'provisioner' | 'repository' | 'settings' | 'shell'
    >,
    private readonly task: { id: string; workspace: TaskWorkspace; permissions: Permissions },
    private readonly tell: (text: string, level?: 'warning') => void,
  ) {}

  run(
    command: string,
    options: { timeoutSeconds?: number; approvals: ApprovalMode; signal: AbortSignal },
  ): Promise<CommandOutcome | { declined: string }> {
    const outcome = this.approveAndRun(command, options);
    this.running = Promise.allSettled([this.running, outcome]);
    return outcome;
  }

  /** A stopped command's processes have ended, and its stray changes are set aside. */
  async idle(): Promise<void> {
    await this.running;
  }

  private async approveAndRun(
    command: string,
    options: Parameters<ChildCommands['run']>[1],
  ): Promise<CommandOutcome | { declined: string }> {
    const { permissions } = this.task;
    const { approvals, signal } = options;
    if (!(await permissions.approve('command', command, approvals, signal))) return { declined: DECLINED };
    if (await this.leaveSandbox(command, signal))
      return this.execute(command, { ...options, unsandboxed: true });

    const outcome = await this.execute(command, options);
    if (!outcome.denial || this.offered.has(command) || this.parts.settings().sandbox === 'required')
      return outcome;
    this.denied.set(command, outcome.denial);
    // Someone who chose not to be asked is interrupted only if the child insists.
    if (permissions.mode(approvals) === 'run') return { ...outcome, notes: [...outcome.notes, REPEAT] };
    return (await this.leaveSandbox(command, signal))
      ? this.execute(command, { ...options, unsandboxed: true })
      : outcome;
  }

  private async leaveSandbox(command: string, signal: AbortSignal): Promise<boolean> {
    const detail = this.denied.get(command);
    if (detail === undefined || this.offered.has(command)) return false;
    this.offered.add(command);
    const title = 'The sandbox denied this. Run it once without the sandbox?';
    return this.task.permissions.confirm({ kind: 'unsandboxed', title, subject: command, detail }, signal);
  }

  private async execute(
    command: string,
    {
      timeoutSeconds,
      unsandboxed,
      signal,
    }: { timeoutSeconds?: number; unsandboxed?: boolean; signal: AbortSignal },
  ): Promise<CommandOutcome> {
    const { repository, shell, provisioner, conversations } = this.parts;
    const { id, workspace, permissions } = this.task;
    const commands = new TaskCommands({
      repository,
      workspace,
      shell,
      provisioner,
      snapshot: this.parts.ledger.get(id).snapshot.commit,
      setup: () => this.parts.settings().worktree.setup,
      approveSetup: (changedInputs) => permissions.approveSetup(changedInputs, signal),
    });
    const onOutput = (text: string): void => conversations.stream(id, 'output', text);
    const outcome = await commands.run(command, { timeoutSeconds, unsandboxed, signal, onOutput });
    if (outcome.gitChanges.length > 0) {
      this.tell(
        `A command with no sandbox changed your repository: ${outcome.gitChanges.join('; ')}`,
        'warning',
      );
    }
    if (outcome.setAside.length > 0) {
      this.tell(`Changes outside its scope were set aside: ${outcome.setAside.slice(0, 20).join(', ')}`);
    }
    return outcome;
  }
}
