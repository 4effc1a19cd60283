import type { Answer } from '../../contract/answers';
import { DeputyError } from '../../contract/errors';
import { Emitter } from '../../contract/events';
import { newId } from '../state/names';

export type { Answer };

export interface Question {
  id: string;
  kind: 'command' | 'url' | 'tool' | 'unsandboxed' | 'scope' | 'setup' | 'checks' | 'hand-over';
  tasks: string[];
  title: string;
  /** Exactly what would be allowed. */
  subject: string;
  /** The start of a command, by which others like it can be allowed. */
  prefix?: string;
  detail?: string;
  answers: Answer[];
}

export function requireOffered(question: Question, answer: Answer): void {
  if (question.answers.includes(answer)) return;
  throw new DeputyError('invalid-request', `This question cannot be answered with "${answer}".`);
}

/** This window's cards that wait for the user. They live only as long as the work that asked. */
export class Questions {
  private readonly changed = new Emitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly open = new Map<string, { question: Question; settle: (answer: Answer) => void }>();

  pending(): Question[] {
    return [...this.open.values()].map(({ question }) => question);
  }

  /** An answer to a card that has gone, as after a double click, does nothing. */
  answer(id: string, answer: Answer): void {
    const card = this.open.get(id);
    if (card) requireOffered(card.question, answer);
    card?.settle(answer);
  }

  /** Resolves with nothing when the work is stopped first. */
  ask(question: Omit<Question, 'id'>, signal: AbortSignal): Promise<Answer | undefined> {
    if (signal.aborted) return Promise.resolve(undefined);
    const id = newId();
    return new Promise((resolve) => {
      const settle = (answer?: Answer): void => {
        clearInterval(keepAlive);
        signal.removeEventListener('abort', withdraw);
        this.open.delete(id);
        this.changed.fire();
        resolve(answer);
      };
      // The answer may come from another process.
      const keepAlive = setInterval(() => undefined, 60_000);
      const withdraw = (): void => settle();
      signal.addEventListener('abort', withdraw);
      this.open.set(id, { question: { ...question, id }, settle });
      this.changed.fire();
    });
  }
}
