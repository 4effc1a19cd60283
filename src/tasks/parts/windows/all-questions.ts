import { messageOf } from '../../../contract/errors';
import type { Uses } from '../parts';
import type { Answer, Question } from '../questions';

/** The cards that wait for the user, whichever process asked. */
export class AllQuestions {
  constructor(private readonly parts: Uses<'chores' | 'otherWindows' | 'questions' | 'warn'>) {}

  pending(): Question[] {
    const own = this.parts.questions.pending();
    return [...own, ...this.parts.otherWindows.questions().filter(({ id }) => !this.askedHere(id))];
  }

  askedHere(id: string): boolean {
    return this.parts.questions.pending().some((question) => question.id === id);
  }

  /** If another process does not take the answer, its card comes back with a warning. */
  answer(id: string, answer: Answer): void {
    const { chores, otherWindows, questions, warn } = this.parts;
    if (this.askedHere(id)) return questions.answer(id, answer);
    chores.add(otherWindows.answer(id, answer).catch((error: unknown) => warn(messageOf(error))));
  }
}
