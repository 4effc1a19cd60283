import { DeputyError } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import type { TaskRequest } from '../../contract/task';
import { costOfAttempts } from '../../panel/rivals/cost';
import type { Placed } from '../../tasks/merge/ranking';
import { toRanked } from '../../tasks/merge/rivals';
import { rivalRequests } from '../../tasks/start/rival-requests';
import { hasChanges, statusOf, toTask } from '../../tasks/state/record';
import type { Answer, GlobalOptions } from '../answer';
import { nextSteps, taskText } from '../print/task';
import { withSession } from '../session';
import type { Session } from '../session';
import { indented, paragraphs, plain } from '../terminal/text';

const passes = ([best]: Placed[]): boolean => best?.verification?.result === 'passed';

function rankingText(placed: Placed[]): Answer['text'] {
  const name = placed[0]?.task.name;
  const next = passes(placed) ? [`diff ${name}`, `merge ${name}`] : [];
  return (colours) =>
    paragraphs(
      ...placed.map((each, index) => {
        const reasons = indented(plain(toRanked(each).reasons.join('\n')));
        return `${index + 1}. ${colours.bold(each.task.name)}\n${reasons}`;
      }),
      nextSteps(next, colours),
    );
}

export function rank(ids: string[], options: GlobalOptions): Promise<Answer> {
  return withSession(options, async ({ engine }) => {
    const placed = await engine.rivals.rank(ids, { interactive: true });
    return { json: placed.map(toRanked), text: rankingText(placed), exit: passes(placed) ? 'good' : 'bad' };
  });
}

/** Answers with the attempts, best first if they could be ranked. */
export async function compete(session: Session, request: TaskRequest, attempts: string): Promise<Answer> {
  const { engine, display, signal } = session;
  const length = /^\d$/.test(attempts) ? Number(attempts) : 0;
  if (length < LIMITS.fewestRivals || length > LIMITS.mostRivals)
    throw new DeputyError('invalid-request', `--attempts takes a number from 1 to ${LIMITS.mostRivals}.`);
  const rivals = Array.from({ length }, () => ({}));
  display.say((await costOfAttempts(engine, rivalRequests(request, rivals))).text);
  const ids = (await engine.rivals.compete(request, rivals)).map(({ id }) => id);
  if (signal.aborted) await Promise.all(ids.map((id) => engine.runs.cancel(id)));
  const tasks = await engine.tasks.wait(ids);
  const exit = tasks.some((task) => statusOf(task) === 'completed') ? 'good' : 'bad';
  try {
    if (!signal.aborted && tasks.some(hasChanges)) {
      const placed = await engine.rivals.rank(ids, { interactive: true });
      return { json: placed.map(({ task }) => toTask(task)), text: rankingText(placed), exit };
    }
  } catch (error) {
    if (!(error instanceof DeputyError)) throw error;
    display.warn(`They are not ranked. ${error.message}`);
  }
  const texts = await Promise.all(tasks.map((task) => taskText(engine, task)));
  return {
    json: tasks.map(toTask),
    text: (colours) => paragraphs(...texts.map((text) => text(colours))),
    exit,
  };
}
