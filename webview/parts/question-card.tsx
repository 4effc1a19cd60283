import type { JSX } from 'preact';
import { ANSWERS, answerLabel } from '../../src/contract/answers';
import { spelledOut } from '../../src/contract/wording';
import type { QuestionCard } from '../../src/panel/protocol/overview';
import { Icon } from './icon';
import { Offers } from './offers';

function Card({ question }: { question: QuestionCard }): JSX.Element {
  const offers = ANSWERS.filter((answer) => question.answers.includes(answer)).map((answer) => ({
    label: answerLabel(question, answer),
    primary: answer === 'allow',
    action: { kind: 'answer', question: question.id, answer } as const,
  }));
  return (
    <div class="card question edge-asking" role="group" aria-label={question.title}>
      <p class="card-title">
        <Icon name="shield tone-asking" />
        {question.title}
      </p>
      <pre class="subject">{spelledOut(question.subject)}</pre>
      {question.detail && <p class="hint">{question.detail}</p>}
      <Offers offers={offers} />
    </div>
  );
}

/** With `about`, only the questions about those tasks. */
export function Questions({
  questions = [],
  about,
}: {
  questions?: QuestionCard[];
  about?: string[];
}): JSX.Element {
  return (
    <>
      {questions
        .filter((question) => !about || question.tasks.some((id) => about.includes(id)))
        .map((question) => (
          <Card key={question.id} question={question} />
        ))}
    </>
  );
}
