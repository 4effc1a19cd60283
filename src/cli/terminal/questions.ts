import select from '@inquirer/select';
import PQueue from 'p-queue';
import { answerLabel } from '../../contract/answers';
import { messageOf } from '../../contract/errors';
import type { Subscription } from '../../contract/events';
import { spelledOut } from '../../contract/wording';
import type { Engine } from '../../tasks/engine';
import type { Question } from '../../tasks/parts/questions';
import { ownSettingsFile } from '../settings-files';
import type { Display } from './display';
import { coloursFor, indented, oneLine, paragraphs } from './text';

const BY_APPROVALS = 'Set deputy.approvals to "run" in SETTINGS to allow it.';
const WAYS_TO_ALLOW: Record<Question['kind'], string> = {
  command: BY_APPROVALS,
  url: BY_APPROVALS,
  tool: BY_APPROVALS,
  unsandboxed: 'Grant what it needs with deputy.sandboxGrants in SETTINGS.',
  scope: 'No setting allows it: give a wider --scope.',
  checks:
    'Approve them once on a terminal or in the editor, or give deputy.verify.commands the same value in SETTINGS.',
  setup:
    'Approve it on a terminal or in the editor. For unchanged inputs, it is enough to give deputy.worktree.setup the same value in SETTINGS.',
  'hand-over':
    'Set deputy.delegation.requireConfirmation to false and deputy.delegation.fallbackStrategy to "best_effort" in SETTINGS to allow it.',
};

export function canAsk(): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true && process.stderr.isTTY === true;
}

/** The last choice is the default, so that a stray Enter agrees to nothing. Gives nothing if it is broken off. */
export async function choose<Value>(
  message: string,
  choices: { name: string; value: Value }[],
  { signal, interrupt }: { signal: AbortSignal; interrupt(): void },
): Promise<Value | undefined> {
  const { cyan, bold, dim } = coloursFor(process.stderr);
  const style = {
    answer: cyan,
    highlight: cyan,
    message: (text: string) => bold(text),
    help: dim,
    keysHelpTip: () => undefined,
  };
  try {
    return await select(
      { message, choices, default: choices.at(-1)?.value, theme: { prefix: '?', style } },
      { signal, output: process.stderr },
    );
  } catch {
    // While it asks, Ctrl+C arrives as a key and not as a signal.
    if (!signal.aborted) interrupt();
    return undefined;
  }
}

/** On a terminal, puts each question of the shown tasks to the user. In a pipe, declines this process's own. */
export function answerQuestions(engine: Engine, display: Display, interrupt: () => void): Subscription {
  const taken = new Map<string, AbortController>();
  const turns = new PQueue({ concurrency: 1 });
  const namesOf = ({ tasks }: Question): string => tasks.map((id) => engine.tasks.find(id)?.name).join(', ');

  async function ask(question: Question, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const { id, title, subject, detail, answers } = question;
    const answer = await display.pausedFor(() => {
      const about = paragraphs(
        `${namesOf(question)} asks:`,
        indented(spelledOut(subject)),
        detail && spelledOut(detail),
      );
      process.stderr.write(`\n${about}\n`);
      const choices = answers.map((value) => ({ value, name: answerLabel(question, value) }));
      return choose(oneLine(title), choices, { signal, interrupt });
    });
    if (answer) await engine.questions.answer(id, answer);
  }

  async function decline(question: Question): Promise<void> {
    const way = WAYS_TO_ALLOW[question.kind].replace('SETTINGS', () => ownSettingsFile());
    display.warn(
      `${namesOf(question)}: declined, as there is no terminal to ask on. ${question.title} ${oneLine(question.subject)}\n  ${way}`,
    );
    await engine.questions.answer(question.id, 'decline');
  }

  function isOurs({ id, tasks }: Question): boolean {
    return engine.questions.askedHere(id) || (canAsk() && tasks.some((task) => display.shows(engine, task)));
  }

  function look(): void {
    const pending = engine.questions.pending().filter(isOurs);
    for (const [id, asking] of taken) if (!pending.some((each) => each.id === id)) asking.abort();
    for (const question of pending.filter(({ id }) => !taken.has(id))) {
      const asking = new AbortController();
      taken.set(question.id, asking);
      turns
        .add(() => (canAsk() ? ask(question, asking.signal) : decline(question)))
        .catch((error: unknown) => display.warn(messageOf(error)));
    }
  }

  const subscriptions = [
    engine.onDidChange(({ kind }) => kind === 'questions' && look()),
    display.onDidWatch(look),
  ];
  return {
    dispose() {
      for (const each of subscriptions) each.dispose();
      for (const asking of taken.values()) asking.abort();
    },
  };
}
