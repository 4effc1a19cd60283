import type { Task } from '../../contract/task';
import { label } from '../../contract/wording';
import { followUp as startFollowUp } from '../../panel/actions/compose';
import { investigate as startInvestigation } from '../../review/investigate';
import { typedScope } from '../../scope/typed';
import { hasEnded, statusOf, toTask } from '../../tasks/state/record';
import type { Answer, GlobalOptions } from '../answer';
import { inFolder } from '../folder';
import { taskText } from '../print/task';
import { withSession } from '../session';
import type { Session } from '../session';
import { paragraphs } from '../terminal/text';
import { carryOutPlan } from './plan';
import { compete } from './rivals';

export async function answerWhenEnded(
  { engine, signal }: Session,
  { id }: Pick<Task, 'id'>,
): Promise<Answer> {
  // Ctrl+C may have come while the task was being accepted.
  if (signal.aborted) await engine.runs.cancel(id);
  await engine.tasks.wait([id]);
  const task = await engine.tasks.resolve(id);
  return {
    json: toTask(task),
    text: await taskText(engine, task),
    exit: statusOf(task) === 'completed' ? 'good' : 'bad',
  };
}

interface RunOptions extends GlobalOptions {
  scope?: string[];
  proposeScope?: boolean;
  agent?: string;
  runner?: string;
  attempts?: string;
}

export function run(prompt: string, options: RunOptions): Promise<Answer> {
  return withSession(options, async (session) => {
    const { agent, model, runner, proposeScope, attempts = '1' } = options;
    const scope = options.scope?.map((pattern) => inFolder(session.engine.folder, pattern));
    const request = { description: label(prompt), prompt, scope, proposeScope, agent, model, runner };
    if (attempts !== '1') return compete(session, request, attempts);
    return answerWhenEnded(session, await session.api.delegate(request));
  });
}

export function investigate(question: string, options: GlobalOptions): Promise<Answer> {
  return withSession(options, async (session) => {
    const lead = { kind: 'question', question } as const;
    return answerWhenEnded(session, await startInvestigation(session.engine, lead, { model: options.model }));
  });
}

async function carryOn(
  session: Session,
  id: string,
  model: string | undefined,
  start: () => Promise<Pick<Task, 'id'>>,
): Promise<Answer> {
  if (model) await session.engine.runs.changeModel(id, model);
  return answerWhenEnded(session, await start());
}

export function followUp(
  id: string,
  prompt: string,
  options: GlobalOptions & { scope?: string[] },
): Promise<Answer> {
  return withSession(options, (session) => {
    const { engine } = session;
    const scope = typedScope(options.scope?.map((pattern) => inFolder(engine.folder, pattern)) ?? []);
    return carryOn(session, id, options.model, () => startFollowUp(engine, { id, prompt, scope }));
  });
}

export function resume(id: string, options: GlobalOptions): Promise<Answer> {
  return withSession(options, (session) =>
    session.engine.groups.find(id)?.kind === 'plan'
      ? carryOutPlan(session, id)
      : carryOn(session, id, options.model, () => session.api.resume(id)),
  );
}

export function stop(id: string, options: GlobalOptions): Promise<Answer> {
  return withSession(options, async ({ engine }) => {
    const task = await engine.runs.cancel(id);
    return { json: toTask(task), text: await taskText(engine, task), exit: hasEnded(task) ? 'good' : 'bad' };
  });
}

export function watch(named: string[], options: GlobalOptions): Promise<Answer> {
  return withSession(options, async ({ engine, display, signal }) => {
    const chosen = await Promise.all(named.map((id) => engine.tasks.resolve(id)));
    const unfinished = engine.tasks.unsettled().filter((task) => !hasEnded(task));
    const ids = (chosen.length > 0 ? chosen : unfinished).map((task) => task.id);
    display.watch(ids);
    const tasks = await engine.tasks.wait(ids, { signal });
    const texts = await Promise.all(tasks.map((task) => taskText(engine, task)));
    return {
      json: tasks.map(toTask),
      text: (colours) => paragraphs(...texts.map((text) => text(colours))) || 'No task is running.',
      exit: tasks.every((task) => statusOf(task) === 'completed') ? 'good' : 'bad',
    };
  });
}
