import { INVESTIGATOR } from '../../agents/definition/built-in';
import type { ApprovalMode } from '../../contract/agent';
import { GIT_DENIAL } from '../../shell/denial';
import { checksFor } from '../../workspace/provision/inputs';
import { TaskCommands } from '../../workspace/task-commands';
import type { ChecksOutcome, CommandOptions, CommandOutcome } from '../../workspace/task-commands';
import { TaskSetup } from '../../workspace/provision/task-setup';
import type { TaskWorkspace } from '../../workspace/task-workspace';
import type { Uses } from '../parts/parts';
import type { Grant } from '../state/record';
import type { Permissions } from './permissions';

const DECLINED = 'The command was declined and did not run. Carry on without it, and say so in your report.';
const REPEAT =
  'If it cannot be done inside the sandbox, run the same command again, and the user will be asked.';

interface Call {
  timeoutSeconds?: number;
  approvals: ApprovalMode;
  signal: AbortSignal;
}

/** A child's commands, from approval to the single rerun outside the sandbox. */
export class ChildCommands {
  private readonly denied = new Map<string, string>();
  private readonly offered = new Set<string>();
  private readonly setup: TaskSetup;
  private readonly commands: TaskCommands;
  private running: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: Uses<
      'company' | 'conversations' | 'ledger' | 'provisioner' | 'repository' | 'settings' | 'shell'
    >,
    private readonly task: { id: string; workspace: TaskWorkspace; permissions: Permissions },
    private readonly tell: (text: string, level?: 'warning') => void,
  ) {
    const { repository, shell, company, provisioner, ledger } = parts;
    const { id, workspace } = task;
    const { snapshot } = ledger.get(id);
    this.setup = new TaskSetup({
      repository,
      workspace,
      provisioner,
      snapshot,
      steps: () => parts.settings().worktree.setup,
    });
    this.commands = new TaskCommands({ repository, workspace, shell, company, setup: this.setup });
  }

  /** Starts set-up for a new task that edits or investigates, as it will almost surely run something. */
  async prepare({ tools, approvals }: Grant): Promise<void> {
    const { agent, result } = this.parts.ledger.get(this.task.id);
    const likely = tools.includes('write') || agent === INVESTIGATOR;
    if (likely && !result && tools.includes('exec')) await this.startSetup(approvals);
  }

  run(command: string, call: Call): Promise<CommandOutcome | { declined: string }> {
    return this.track(this.approveAndRun(command, call));
  }

  runChecks(call: Call): Promise<ChecksOutcome | { declined: string }> {
    return this.track(this.approveAndCheck(call));
  }

  /** For a runner, whose commands do not come through here. */
  async setUp(call: Call): Promise<void> {
    if (this.task.permissions.mode(call.approvals) === 'decline') return;
    const notes = await this.setup.ensure(await this.task.workspace.worktree(), this.optionsFor(call));
    for (const note of notes) this.tell(note);
  }

  /** A stopped command's processes have ended, and its stray changes are set aside. */
  async idle(): Promise<void> {
    await this.running;
  }

  /** Call before the task's result is read. */
  close(): Promise<void> {
    return this.setup.stopEarly();
  }

  private track<Value>(outcome: Promise<Value>): Promise<Value> {
    this.running = Promise.allSettled([this.running, outcome]);
    return outcome;
  }

  private async startSetup(approvals: ApprovalMode): Promise<void> {
    if (await this.task.permissions.maySetUpUnasked(approvals)) this.setup.startEarly();
  }

  private async approveAndRun(command: string, call: Call): Promise<CommandOutcome | { declined: string }> {
    const { permissions, workspace } = this.task;
    const { approvals, signal } = call;
    const execute = async (unsandboxed = false): Promise<CommandOutcome> =>
      this.reported(await this.commands.run(command, { ...this.optionsFor(call), unsandboxed }));
    // Any other task that only reads is set up while the user decides.
    if (workspace.scope.patterns.length === 0) await this.startSetup(approvals);
    if (!(await permissions.approve('command', command, approvals, signal))) return { declined: DECLINED };
    if (await this.leaveSandbox(command, signal)) return execute(true);

    const outcome = await execute();
    const { denial } = outcome;
    // Outside the sandbox git's folder is a private copy, so a stash made there could not be popped inside.
    if (!denial || denial.startsWith(GIT_DENIAL)) return outcome;
    if (this.offered.has(command) || this.parts.settings().sandbox === 'required') return outcome;
    this.denied.set(command, denial);
    // Someone who chose not to be asked is interrupted only if the child insists.
    if (await permissions.runsUnasked(approvals)) return { ...outcome, notes: [...outcome.notes, REPEAT] };
    return (await this.leaveSandbox(command, signal)) ? execute(true) : outcome;
  }

  private async approveAndCheck(call: Call): Promise<ChecksOutcome | { declined: string }> {
    const { permissions, workspace } = this.task;
    const all = this.parts.settings().verify.commands;
    const files = (await workspace.capture()).changes.map(({ path }) => path);
    const checks = files.length > 0 ? checksFor(all, files, this.parts.repository.prefix) : all;
    if (checks.length > 0 && !(await permissions.approveChecks(checks, call.approvals, call.signal)))
      return { declined: DECLINED };
    const ran: ChecksOutcome['ran'] = [];
    for (const check of checks) {
      const outcome = await this.commands.runCheck(check, this.optionsFor(call));
      ran.push({ ...this.reported(outcome), command: check.command });
    }
    return { ran, skipped: all.filter((check) => !checks.includes(check)).map(({ command }) => command) };
  }

  private async leaveSandbox(command: string, signal: AbortSignal): Promise<boolean> {
    const detail = this.denied.get(command);
    if (detail === undefined || this.offered.has(command)) return false;
    this.offered.add(command);
    const title = 'The sandbox denied this. Run it once without the sandbox?';
    return this.task.permissions.confirm({ kind: 'unsandboxed', title, subject: command, detail }, signal);
  }

  private optionsFor({ timeoutSeconds, signal }: Call): CommandOptions {
    const { id, permissions } = this.task;
    return {
      timeoutSeconds,
      signal,
      onOutput: (text) => this.parts.conversations.stream(id, 'output', text),
      approveSetup: (changedInputs) => permissions.approveSetup(changedInputs, signal),
    };
  }

  /** Tells the user of what was set aside, or changed in their repository. */
  reported<Outcome extends Pick<CommandOutcome, 'gitChanges' | 'setAside'>>(outcome: Outcome): Outcome {
    const { gitChanges, setAside } = outcome;
    if (gitChanges.length > 0)
      this.tell(`A command with no sandbox changed your repository: ${gitChanges.join('; ')}`, 'warning');
    if (setAside.length > 0)
      this.tell(`Changes outside its scope were set aside: ${setAside.slice(0, 20).join(', ')}`);
    return outcome;
  }
}
