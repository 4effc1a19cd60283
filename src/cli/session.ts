import { apiCalls } from '../api/calls';
import { DeputyError, codeOf, messageOf } from '../contract/errors';
import type { Subscription } from '../contract/events';
import type { Engine } from '../tasks/engine';
import { Engines } from '../tasks/engines';
import { Interruption } from './answer';
import type { Answer, GlobalOptions } from './answer';
import { terminalServices } from './services';
import { ownSettingsFile } from './settings-files';
import { Display } from './terminal/display';
import { answerQuestions } from './terminal/questions';

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface Session {
  engine: Engine;
  api: ReturnType<typeof apiCalls>;
  display: Display;
  /** Fires at Ctrl+C. */
  signal: AbortSignal;
  interrupt(): void;
}

/** The engine's own advice names commands of the editor. */
export function forTerminal(error: unknown): unknown {
  if (codeOf(error) !== 'no-model') return error;
  const cause = messageOf(error).replace(/ (Sign in to|Run "Deputy:).*$/s, '');
  const advice = `Give --model PROVIDER/NAME, such as --model ollama/qwen3, or --runner ID, or set deputy.model in ${ownSettingsFile()}. \`deputy doctor\` lists the models and runners.`;
  return new DeputyError('no-model', `${cause} ${advice}`);
}

/** Stops only what this process runs. An editor's tasks are its own. */
export async function stopOwnWork(engine: Engine): Promise<void> {
  const own = engine.tasks.unsettled().filter(({ id }) => engine.tasks.runsHere(id));
  await Promise.all([...own.map(({ id }) => engine.runs.cancel(id)), engine.gate.stopChecks()]);
}

/** The panel has a button to go on past a budget. Here, resuming is that button. */
function stopAtBudget({ engine, display }: Session): Subscription {
  return engine.onDidChange((change) => {
    const task = change.kind === 'task' && engine.tasks.runsHere(change.id) && engine.tasks.find(change.id);
    if (!task || task.progress.status !== 'waiting' || task.progress.on !== 'budget') return;
    display.warn(`${task.name} is stopped: deputy.requestBudget or deputy.costBudget is used up.`);
    engine.runs.cancel(task.id).catch((error: unknown) => display.warn(messageOf(error)));
  });
}

/** Opens the engine for one command. One that only looks changes nothing, not even what a dead process left. */
export async function withSession(
  options: GlobalOptions & { onlyLooks?: boolean },
  work: (session: Session) => Promise<Answer>,
): Promise<Answer> {
  const { services, problems } = await terminalServices(options);
  const engines = new Engines(services, { passive: true });
  const display = new Display(process.stderr);
  for (const problem of problems) display.warn(problem);
  engines.onDidOpen((opened) =>
    opened.onDidNotify(({ level, text }) => display[level === 'info' ? 'say' : 'warn'](text)),
  );
  const engine = await engines.open();

  const stopping = new AbortController();
  const interrupt = (): void => {
    stopping.abort();
    stopOwnWork(engine).catch((error: unknown) => display.warn(messageOf(error)));
  };
  const session = { engine, api: apiCalls(engines), display, signal: stopping.signal, interrupt };
  for (const name of STOP_SIGNALS) process.once(name, interrupt);
  const following = [
    display.follow(engine),
    answerQuestions(engine, display, interrupt),
    stopAtBudget(session),
  ];
  try {
    if (!options.onlyLooks) await engine.upkeep.recover();
    const answer = await work(session);
    return stopping.signal.aborted ? { ...answer, exit: 'interrupted' } : answer;
  } catch (error) {
    throw stopping.signal.aborted ? new Interruption() : forTerminal(error);
  } finally {
    for (const each of following) each.dispose();
    await engines.dispose();
    for (const name of STOP_SIGNALS) process.off(name, interrupt);
  }
}
