import { strictest } from '../../contract/agent';
import type { ApprovalMode } from '../../contract/agent';
import { messageOf } from '../../contract/errors';
import type { RepoPath } from '../../git/core/ids';
import { toFolderPath } from '../../git/core/paths';
import { Scope } from '../../scope/scope';
import type { Card } from '../parts/approvals';
import type { Uses } from '../parts/parts';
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
    const card: Card = { kind, tasks: [this.id], title: TITLES[kind], subject };
    const key = `${kind} ${subject}`;
    const mode = this.mode(limit);
    if (mode !== 'ask') {
      await approvals.log(card, mode === 'run' ? 'allow' : 'decline', 'setting');
      return this.noted(mode === 'run');
    }
    if (this.allowed.has(key) || approvals.isRemembered(card)) {
      await approvals.log(card, 'allow', 'earlier answer');
      return true;
    }
    if (kind === 'command') card.detail = await this.sandboxNote();
    const answer = await this.whileAsking(() =>
      approvals.ask(card, ['allow', 'allow-task', 'allow-always'], signal),
    );
    if (answer === 'allow-task') this.allowed.add(key);
    return this.noted(answer !== 'decline');
  }

  async confirm(card: Omit<Card, 'tasks'>, signal: AbortSignal): Promise<boolean> {
    const asked = (): Promise<boolean> => this.parts.approvals.confirm({ ...card, tasks: [this.id] }, signal);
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
    return this.whileAsking(() => approvals.confirmSetupInputs(worktree.setup, inputs, tasks, signal));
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

  private async sandboxNote(): Promise<string> {
    const { active, reason } = await this.parts.shell.sandbox();
    return active
      ? "It runs in a sandbox, in the task's own worktree."
      : `It runs with no sandbox, with all your rights. ${reason ?? ''}`.trim();
  }

  private noted(allowed: boolean): boolean {
    this.refused ||= !allowed;
    return allowed;
  }
}
