import { relative, sep } from 'node:path';
import { count } from '../../contract/wording';
import { Ledger } from '../../tasks/state/ledger';
import { isMergeable, isSettled, samePlace, statusOf, toTask } from '../../tasks/state/record';
import type { TaskRecord } from '../../tasks/state/record';
import type { Answer, GlobalOptions } from '../answer';
import { workspaceFolder } from '../folder';
import { oneLine } from '../terminal/text';
import type { Colours } from '../terminal/text';

const LATEST = 20;

function dateOf(time: number): string {
  const local = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 16).replace('T', ' ');
}

function stateOf(task: TaskRecord): string {
  if (task.disposition !== 'open') return task.disposition;
  return isMergeable(task) ? `${statusOf(task)}, not merged` : statusOf(task);
}

function table(tasks: TaskRecord[], colours: Colours): string[] {
  const widest = (text: (task: TaskRecord) => string): number =>
    tasks.reduce((most, task) => Math.max(most, text(task).length), 0);
  const [names, states] = [widest((task) => task.name), widest(stateOf)];
  return tasks.map((task) =>
    [
      colours.bold(oneLine(task.name).padEnd(names)),
      (isSettled(task) ? String : colours.cyan)(stateOf(task).padEnd(states)),
      colours.dim(dateOf(task.createdAt)),
      oneLine(task.request.description),
    ].join('  '),
  );
}

/** Reads the journal alone. Starting git and loading the engine would take longer than all the rest. */
export async function list(options: GlobalOptions & { all?: boolean }): Promise<Answer> {
  const { folder, checkout } = await workspaceFolder(options);
  const { root, gitDir, commonDir, stateDir } = checkout;
  const below = (from: string, to: string): string => relative(from, to).replaceAll(sep, '/');
  const place = {
    checkout: below(commonDir, gitDir),
    prefix: folder === root ? '' : `${below(root, folder)}/`,
  };
  const whole = options.all || options.json;
  const ledger = await Ledger.open(stateDir);
  if (whole) await ledger.loadHistory();
  await ledger.close();
  for (const problem of ledger.problems) process.stderr.write(`warning: ${oneLine(problem)}\n`);

  const tasks = [...ledger.state.tasks.values()]
    .filter((task) => samePlace(task.place, place))
    .sort((a, b) => a.createdAt - b.createdAt);
  const shown = tasks.filter((task, index) => whole || !isSettled(task) || index >= tasks.length - LATEST);
  const rest =
    shown.length < tasks.length
      ? [`These are ${count(shown.length, 'task')}, the open and the latest. Add --all for the rest.`]
      : [];
  return {
    json: shown.map(toTask),
    text: (colours) =>
      [...table(shown, colours), ...rest].join('\n') ||
      'There are no tasks yet. Start one with: deputy run PROMPT',
  };
}
