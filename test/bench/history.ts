import assert from 'node:assert/strict';
import { execaSync } from 'execa';
import { Boards } from '../../src/panel/boards';
import type { Desk } from '../../src/panel/desk';
import type { HostMessage } from '../../src/panel/protocol/messages';
import { PanelSession } from '../../src/panel/session';
import { Engines } from '../../src/tasks/engines';
import { plainServices } from '../support/plain-services';
import { UserRepository } from '../support/repository';
import { call, report, ScriptedModel, steps } from '../support/scripted-model';
import { job, quiet, record, timeOf } from './measure';
import { median } from './tables.mjs';

const REPEATS = 5;
const never = () => ({ dispose() {} });
const desk = { trusted: () => true, onDidChangeSetup: never, onDidChangeFiles: never } as unknown as Desk;

function newWindow(folder: string) {
  const model = new ScriptedModel(
    steps(call('read_file', { path: 'README.md' }), report('It is a project.')),
  );
  return new Engines(plainServices(folder, `${folder}-user`, model, { maxParallel: 8 }));
}

/** The past tasks are really run. */
async function repositoryWith(tasks: number) {
  const { root } = UserRepository.create();
  const engines = newWindow(root);
  const engine = await engines.open();
  for (let done = 0; done < tasks; done += 100) {
    await Promise.all(
      Array.from({ length: 100 }, (_, n) =>
        engine.runs.delegate({ description: `Task ${done + n}`, prompt: 'Look.' }),
      ),
    );
    await engine.tasks.wait();
  }
  await engines.dispose();
  return root;
}

/** From a new engine to the panel's first rows, and from a request to its row. */
async function timePanel(folder: string, description: string) {
  let hear = (_: HostMessage) => {};
  const rowFor = (start: string) =>
    new Promise<void>((resolve) => {
      hear = (message) => {
        const changes = message.type === 'changes' ? message.changes : [];
        if (changes.some((each) => each.kind === 'task' && each.row.description.startsWith(start))) resolve();
      };
    });
  const engines = newWindow(folder);
  const boards = new Boards(engines, { onDidChangeFiles: never, onDidChangeSetup: never });
  const session = new PanelSession({ engines, boards, desk, log: console.error }, (message) => hear(message));
  const open = await timeOf(() =>
    Promise.all([rowFor('Task'), session.receive({ type: 'ready', page: { kind: 'list' } })]),
  );
  const engine = await engines.open();
  await engine.idle();
  const change = await timeOf(() =>
    Promise.all([rowFor(description), engine.runs.delegate({ description, prompt: 'Look.' })]),
  );
  await engine.tasks.wait();
  session.dispose();
  boards.dispose();
  await engines.dispose();
  return { open, change };
}

/** `command` is the path of the built `deputy`. Each figure of a round is the median of a few repeats. */
export async function measureHistory(command: string) {
  const [few, many] = [await repositoryWith(500), await repositoryWith(5_000)];
  const node = (...args: string[]) => execaSync(process.execPath, args, { cwd: many }).stdout;
  for (let round = 0; round < job.rounds; round++) {
    await quiet();
    const repeats: Record<string, number>[] = [];
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      const description = `New ${round}.${repeat}`;
      const [short, long] = [await timePanel(few, description), await timePanel(many, description)];
      const list = await timeOf(() => assert.ok(node(command, 'list').includes(description)));
      const bare = await timeOf(() => node('-e', ''));
      repeats.push({ ...long, 'open 500': short.open, 'change 500': short.change, list, 'bare node': bare });
    }
    for (const name of Object.keys(repeats[0]!))
      record({ [name]: median(repeats.map((each) => each[name]!)) });
  }
}
