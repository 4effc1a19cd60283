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
  constructor(
    private readonly questions: Questions,
    private readonly remembered: RememberedApprovals,
    private readonly audit: Audit,
  ) {}

  isRemembered(card: Pick<Card, 'kind' | 'subject'>): boolean {
    return this.remembered.has(card.kind, card.subject);
  }

  async ask(card: Card, answers: Answer[], signal: AbortSignal): Promise<Answer> {
    const answer = await this.questions.ask({ ...card, answers: [...answers, 'decline'] }, signal);
    if (!answer) return 'decline';
    if (answer === 'allow-always') await this.remembered.add(card.kind, card.subject);
    await this.log(card, answer, 'user');
    return answer;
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
  ): Promise<boolean> {
    const detail = `Set-up has the network, and a child changed what it reads: ${inputs.join(', ')}.`;
    const title = 'Run set-up on changed inputs?';
    return this.confirm({ kind: 'setup', tasks, title, subject: describeSteps(steps), detail }, signal);
  }

  forget(): Promise<void> {
    return this.remembered.forget();
  }
}
