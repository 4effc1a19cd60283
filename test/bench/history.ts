import { Boards } from '../../src/panel/boards';
import type { Desk } from '../../src/panel/desk';
import type { HostMessage } from '../../src/panel/protocol/messages';
import { PanelSession } from '../../src/panel/session';
import { Engines } from '../../src/tasks/engines';
import { plainServices } from '../support/plain-services';
import { UserRepository } from '../support/repository';
import { call, report, ScriptedModel, steps } from '../support/scripted-model';
import { Samples } from './measure';

const SIZES = [500, 5_000];
const ROUNDS = 15;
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
export async function measureHistory() {
  const samples = new Samples();
  const folders = [];
  for (const size of SIZES) folders.push(await repositoryWith(size));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, folder] of folders.entries()) {
      let hear = (_: HostMessage) => {};
      const rowFor = (description: string) =>
        new Promise<void>((resolve) => {
          hear = (message) => {
            const changes = message.type === 'changes' ? message.changes : [];
            if (changes.some((each) => each.kind === 'task' && each.row.description.startsWith(description)))
              resolve();
          };
        });
      const engines = newWindow(folder);
      const never = () => ({ dispose() {} });
      const boards = new Boards(engines, { onDidChangeFiles: never, onDidChangeSetup: never });
      const session = new PanelSession({ engines, boards, desk, log: console.error }, (message) =>
        hear(message),
      );
      await samples.time(`open ${SIZES[index]}`, () =>
        Promise.all([rowFor('Task'), session.receive({ type: 'ready', page: { kind: 'list' } })]),
      );
      const engine = await engines.open();
      await engine.idle();
      const description = `New ${round}`;
      await samples.time(`change ${SIZES[index]}`, () =>
        Promise.all([rowFor(description), engine.runs.delegate({ description, prompt: 'Look.' })]),
      );
      await engine.tasks.wait();
      session.dispose();
      boards.dispose();
      await engines.dispose();
    }
  }
  return samples.medians();
}
