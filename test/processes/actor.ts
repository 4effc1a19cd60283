// A Deputy in a process of its own, which calls what the test names. It is also built with the first release's source.
import { Engines } from '../../src/tasks/engines';
import { plainServices } from '../support/plain-services';
import { call, report, ScriptedModel } from '../support/scripted-model';

const { folder, userDir, passive, settings } = JSON.parse(process.argv[2]!);

let release = () => {};
let unsaved: string[] = [];

/** A prompt carries its rounds: each a tool's name and input, or "hold" to wait for `release`. */
const model = new ScriptedModel(async ({ latestPrompt, round }) => {
  const rounds = JSON.parse(Buffer.from(/rounds:(\w*)/.exec(latestPrompt)?.[1] ?? '5b5d', 'hex').toString());
  if (rounds[round] !== 'hold')
    return rounds[round] ? call(rounds[round][0], rounds[round][1]) : report('Done.');
  await new Promise<void>((resolve) => (release = resolve));
  return call('list_files');
});

const services = { ...plainServices(folder, userDir, model, settings), unsavedFiles: () => unsaved };
const engines = new Engines(services, { passive });

const own: Record<string, (...args: never[]) => unknown> = {
  open: async () => void (await engines.open()),
  close: () => engines.dispose(),
  release: () => release(),
  heard: () => JSON.stringify(model.requests.at(-1)?.messages),
  edit: (files: string[]) => ((unsaved = files), engines.unsavedChanged()),
  /** From here on, only Deputy can keep the process alive. */
  async waitAndExit(id: string) {
    const engine = await engines.open();
    process.channel!.unref();
    void engine.tasks.wait([id]).then(([task]) => console.log(task!.progress.status));
  },
};

async function perform(path: string, args: never[]) {
  if (own[path]) return own[path](...args);
  const names = path.split('.');
  const owner = names.slice(0, -1).reduce((object, name) => Reflect.get(object, name), await engines.open());
  return Reflect.get(owner, names.at(-1)!).apply(owner, args);
}

process.on('message', ({ id, path, args }: { id: number; path: string; args: never[] }) => {
  perform(path, args).then(
    (value) => process.send!({ id, value }),
    ({ message, code }) => process.send!({ id, error: { message, code } }),
  );
});
process.on('disconnect', () => process.exit(1));
