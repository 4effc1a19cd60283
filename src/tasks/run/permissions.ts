import { strictest } from '../../contract/agent';
import type { ApprovalMode } from '../../contract/agent';
import { messageOf } from '../../contract/errors';
import type { CommandStep } from '../../contract/settings';
import type { RepoPath } from '../../git/core/ids';
import { toFolderPath } from '../../git/core/paths';
import { Scope } from '../../scope/scope';
import { prefixOf } from '../../shell/prefix';
import { describeSteps } from '../parts/approvals';
import type { Card } from '../parts/approvals';
import type { Uses } from '../parts/parts';
import type { Answer } from '../parts/questions';
import { requireFree } from '../state/claims';
import type { TaskRecord } from '../state/record';

const TITLES = { command: 'Run this command?', url: 'Fetch this address?', tool: 'Use this tool?' } as const;

/** What one running task may do beyond reading and editing, decided by the settings or by the user. */
export class Permissions {
  /** The user said no at least once, so trying again would only ask again. */
  refused = false;
  private readonly allowed = new Set<string>();

  constructor(
    private readonly parts: Uses<'approvals' | 'ledger' | 'place' | 'settings' | 'shell'>,
    private readonly id: string,
    private readonly whileAsking: <Value>(question: () => Promise<Value>) => Promise<Value>,
  ) {}

  mode(limit: ApprovalMode): ApprovalMode {
    return strictest(this.parts.settings().approvals, limit);
  }

  async approve(
    kind: keyof typeof TITLES,
    subject: string,
    limit: ApprovalMode,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { approvals } = this.parts;
    const { active, reason } = kind === 'command' ? await this.parts.shell.sandbox() : { active: false };
    const card: Card = { kind, tasks: [this.id], title: TITLES[kind], subject };
    const mode = this.mode(limit);
    // The user's standing answers were given for their own code.
    const isExposed = kind === 'command' && !active && this.whoseCode() !== undefined;
    if (mode === 'decline' || (mode === 'run' && !isExposed)) {
      await approvals.log(card, mode === 'run' ? 'allow' : 'decline', 'setting');
      return this.noted(mode === 'run');
    }
    if (kind === 'command') {
      card.prefix = prefixOf(subject);
      card.detail = active
        ? "It runs in a sandbox, in the task's own worktree."
        : `It runs with no sandbox, with all your rights. ${reason ?? ''}`.trim();
    }
    if (isExposed) return this.confirm(card, signal);

    const key = `${kind} ${subject}`;
    const isCovered = (): boolean =>
      this.allowed.has(key) ||
      approvals.isRemembered(card, active) ||
      (active && approvals.allowsSandbox(this.lineage()));
    if (isCovered()) {
      await approvals.log(card, 'allow', 'earlier answer');
      return true;
    }
    const answers: Answer[] = ['allow', 'allow-task', 'allow-always'];
    if (card.prefix) answers.push('allow-prefix');
    if (active) answers.push('sandbox-task', 'sandbox-repository', 'sandbox-always');
    const answer = await this.whileAsking(() => approvals.ask(card, answers, signal, isCovered));
    if (answer === 'allow-task') this.allowed.add(key);
    return this.noted(answer !== 'decline');
  }

  /** Whether commands run with no question, by a setting or an earlier answer. */
  async runsUnasked(limit: ApprovalMode): Promise<boolean> {
    const { approvals, shell } = this.parts;
    if (this.mode(limit) !== 'ask') return this.mode(limit) === 'run';
    return (await shell.sandbox()).active && approvals.allowsSandbox(this.lineage());
  }

  /** The checks need no question where they would start by themselves once the task has ended. */
  async approveChecks(checks: CommandStep[], limit: ApprovalMode, signal: AbortSignal): Promise<boolean> {
    const { approvals, shell } = this.parts;
    const { verify, fromWorkspace } = this.parts.settings();
    const subject = describeSteps(checks);
    if (this.mode(limit) === 'decline') return this.approve('command', subject, limit, signal);
    if (fromWorkspace.checks && !approvals.hasApprovedSteps('checks', verify.commands)) {
      const asked = (): Promise<boolean> =>
        approvals.approveSteps('checks', verify.commands, [this.id], signal);
      if (!this.noted(await this.whileAsking(asked))) return false;
    }
    const isOwn = this.whoseCode() === undefined;
    if (!verify.automatic || !isOwn || !(await shell.sandbox()).active)
      return this.approve('command', subject, limit, signal);
    await approvals.log(
      { kind: 'checks', tasks: [this.id], title: 'Run the checks', subject },
      'allow',
      'setting',
    );
    return true;
  }

  /** Set-up can run files that the child writes meanwhile, so it needs a sandbox or leave to run anything. */
  async maySetUpUnasked(limit: ApprovalMode): Promise<boolean> {
    const { approvals, shell } = this.parts;
    const { worktree, fromWorkspace } = this.parts.settings();
    if (worktree.setup.length === 0 || this.mode(limit) === 'decline' || this.whoseCode() !== undefined)
      return false;
    if (fromWorkspace.setup && !approvals.hasApprovedSteps('setup', worktree.setup)) return false;
    return this.mode(limit) === 'run' || (await shell.sandbox()).active;
  }

  async confirm(card: Omit<Card, 'tasks'>, signal: AbortSignal): Promise<boolean> {
    const whose = card.kind === 'command' || card.kind === 'unsandboxed' ? this.whoseCode() : undefined;
    const detail = whose ? `This code is not yours: it is ${whose}. ${card.detail ?? ''}` : card.detail;
    const asked = (): Promise<boolean> =>
      this.parts.approvals.confirm({ ...card, detail, tasks: [this.id] }, signal);
    return this.noted(await this.whileAsking(asked));
  }

  async approveSetup(changedInputs: RepoPath[], signal: AbortSignal): Promise<boolean> {
    const { approvals, place } = this.parts;
    const { worktree, fromWorkspace } = this.parts.settings();
    const tasks = [this.id];
    if (fromWorkspace.setup && !approvals.hasApprovedSteps('setup', worktree.setup)) {
      if (!(await this.whileAsking(() => approvals.approveSteps('setup', worktree.setup, tasks, signal))))
        return false;
    }
    if (changedInputs.length === 0) return true;
    const inputs = changedInputs.map((path) => toFolderPath(place.prefix, path));
    return this.whileAsking(() =>
      approvals.confirmSetupInputs(worktree.setup, inputs, tasks, signal, this.whoseCode()),
    );
  }

  /** Only the user widens a scope, whatever the approvals setting, and only while nobody holds the paths. */
  async widenScope(
    patterns: string[],
    reason: string,
    limit: ApprovalMode,
    signal: AbortSignal,
  ): Promise<{ granted: boolean; message: string }> {
    const { ledger, place } = this.parts;
    const refusal = (why: string): { granted: false; message: string } => ({
      granted: false,
      message: `${why} Stay within your scope, and say in your report what else must change.`,
    });
    try {
      const wanted = Scope.parse(patterns, place.prefix);
      const widened = (task: TaskRecord): string[] => {
        requireFree(ledger, wanted, task);
        return Scope.parse([...new Set([...task.scope, ...wanted.patterns])], place.prefix).patterns;
      };
      ledger.refresh();
      widened(ledger.get(this.id));
      if (wanted.patterns.length === 0) return refusal('Name at least one path.');
      if (this.mode(limit) === 'decline') return refusal('Requests are declined by a setting.');
      const subject = wanted.patterns.join('\n');
      const card = {
        kind: 'scope',
        title: 'Let it edit more files?',
        subject,
        detail: `It says: ${reason}`,
      } as const;
      if (!(await this.confirm(card, signal))) return refusal('The user declined.');
      await ledger.appendDurably(() => [
        { type: 'scope-granted', id: this.id, scope: widened(ledger.get(this.id)) },
      ]);
      return {
        granted: true,
        message: `Granted. Your scope is now ${ledger.get(this.id).scope.join(', ')}.`,
      };
    } catch (error) {
      return refusal(messageOf(error));
    }
  }

  private whoseCode(): string | undefined {
    return this.parts.ledger.get(this.id).snapshot.foreign?.whose;
  }

  /** To the user, a follow-up or a task's own helper is still that task. */
  private lineage(id = this.id): string[] {
    const task = this.parts.ledger.find(id);
    const earlier = task?.follows ?? task?.parent;
    return [id, ...(earlier ? this.lineage(earlier) : [])];
  }

  private noted(allowed: boolean): boolean {
    this.refused ||= !allowed;
    return allowed;
  }
}
