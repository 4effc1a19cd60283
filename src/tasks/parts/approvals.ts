import { Emitter } from '../../contract/events';
import type { CommandStep } from '../../contract/settings';
import type { RememberedApprovals } from '../../store/remembered-approvals';
import type { Audit } from './audit';
import type { Answer, Question, Questions } from './questions';

export type Card = Omit<Question, 'id' | 'answers'>;
type StepKind = 'checks' | 'setup';

export function describeSteps(steps: CommandStep[]): string {
  return steps.map(({ command, cwd }) => (cwd ? `(in ${cwd}) ${command}` : command)).join('\n');
}

/** Puts a question to the user, logs the answer, and remembers it for as long as the user says. */
export class Approvals {
  private readonly answered = new Emitter<void>();

  constructor(
    private readonly questions: Questions,
    private readonly remembered: RememberedApprovals,
    private readonly audit: Audit,
  ) {}

  isRemembered({ kind, subject, prefix }: Card, sandboxed: boolean): boolean {
    const prefixKinds = sandboxed ? ['prefix', 'sandboxed-prefix'] : ['prefix'];
    return (
      this.remembered.has(kind, subject) ||
      (prefix !== undefined && prefixKinds.some((each) => this.remembered.has(each, prefix)))
    );
  }

  /** Whether any command may run in the sandbox, for every task or for one of these. */
  allowsSandbox(tasks: string[]): boolean {
    return ['', ...tasks].some((id) => this.remembered.has('sandbox', id));
  }

  /** The card is withdrawn, as allowed, once an answer to another one makes `isCovered` true. */
  async ask(card: Card, answers: Answer[], signal: AbortSignal, isCovered?: () => boolean): Promise<Answer> {
    const covered = new AbortController();
    const watching = this.answered.event(() => isCovered?.() && covered.abort());
    const question: Omit<Question, 'id'> = { ...card, answers: [...answers, 'decline'] };
    const answer = await this.questions
      .ask(question, AbortSignal.any([signal, covered.signal]))
      .finally(() => watching.dispose());
    if (answer) {
      await this.remember(card, answers, answer);
      this.answered.fire();
      await this.log(card, answer, 'user');
      return answer;
    }
    if (signal.aborted) return 'decline';
    await this.log(card, 'allow', 'earlier answer');
    return 'allow';
  }

  async confirm(card: Card, signal: AbortSignal): Promise<boolean> {
    return (await this.ask(card, ['allow'], signal)) === 'allow';
  }

  log(card: Card, answer: Answer, by: 'user' | 'setting' | 'earlier answer'): Promise<void> {
    return this.audit.record('approval', {
      tasks: card.tasks,
      kind: card.kind,
      subject: card.subject,
      answer,
      by,
    });
  }

  hasApprovedSteps(kind: StepKind, steps: CommandStep[]): boolean {
    return steps.length === 0 || this.remembered.has(kind, JSON.stringify(steps));
  }

  /** Commands from workspace settings are approved once for each value. */
  async approveSteps(
    kind: StepKind,
    steps: CommandStep[],
    tasks: string[],
    signal: AbortSignal,
  ): Promise<boolean> {
    if (this.hasApprovedSteps(kind, steps)) return true;
    const card: Card = {
      kind,
      tasks,
      title: `Run this repository's ${kind === 'checks' ? 'checks' : 'set-up'}?`,
      subject: describeSteps(steps),
      detail: 'They come from the workspace settings. You are asked again if they change.',
    };
    const approved = await this.confirm(card, signal);
    if (approved) await this.rememberSteps(kind, steps);
    return approved;
  }

  rememberSteps(kind: StepKind, steps: CommandStep[]): Promise<void> {
    return this.remembered.add(kind, JSON.stringify(steps));
  }

  confirmSetupInputs(
    steps: CommandStep[],
    inputs: string[],
    tasks: string[],
    signal: AbortSignal,
    who = 'a child',
  ): Promise<boolean> {
    const detail = `Set-up has the network, and ${who} changed what it reads: ${inputs.join(', ')}.`;
    const title = 'Run set-up on changed inputs?';
    return this.confirm({ kind: 'setup', tasks, title, subject: describeSteps(steps), detail }, signal);
  }

  forget(): Promise<void> {
    return this.remembered.forget();
  }

  private async remember(
    { kind, subject, prefix, tasks }: Card,
    answers: Answer[],
    answer: Answer,
  ): Promise<void> {
    if (answer === 'allow-always') await this.remembered.add(kind, subject);
    // A prefix that was allowed in the sandbox is not thereby allowed outside it.
    if (answer === 'allow-prefix' && prefix)
      await this.remembered.add(answers.includes('sandbox-task') ? 'sandboxed-prefix' : 'prefix', prefix);
    // On disk, since its follow-up may run in another process.
    if (answer === 'sandbox-task') for (const id of tasks) await this.remembered.add('sandbox', id);
    if (answer === 'sandbox-repository') await this.remembered.add('sandbox', '');
    if (answer === 'sandbox-always') await this.remembered.add('sandbox', '', 'everywhere');
  }
}
