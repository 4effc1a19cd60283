// Does one round of work, and kills itself at the given effect of the given phase, or its launchers first.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { useLauncher } from '../../src/launcher/launch';
import { Engines } from '../../src/tasks/engines';
import { plainServices } from '../support/plain-services';
import { call, report, ScriptedModel, steps } from '../support/scripted-model';

const [folder = '', userDir = '', sandbox, launching, fatalPhase, fatalEffect] = process.argv.slice(2);
const acknowledge = (fact: object) => fs.writeSync(1, `${JSON.stringify(fact)}\n`);

let phase = 'opening';
const effects: Record<string, number> = {};
const launchers: childProcess.ChildProcess[] = [];
const die = () => process.kill(process.pid, 'SIGKILL');
const stopLauncher =
  launching === 'direct' ? undefined : useLauncher(process.env.CRASH_LAUNCHER!, console.error);
let lostLauncher = false;

function strike() {
  if (launching !== 'launcher first') return die();
  for (const launcher of launchers) launcher.kill('SIGKILL');
  lostLauncher = true;
}

/** An engine that has lost its launcher gets to the end of the phase, one way or the other. */
function enter(next: string) {
  if (lostLauncher) die();
  phase = next;
}

/** There is a point to die at just before each write, rename, removal or process, and another just after it begins. */
function watch(owner: object, names: string[]) {
  const point = () => {
    effects[phase] = (effects[phase] ?? 0) + 1;
    if (phase === fatalPhase && effects[phase] === Number(fatalEffect)) strike();
  };
  for (const name of names) {
    const original = Reflect.get(owner, name);
    Reflect.set(owner, name, (...args: unknown[]) => {
      point();
      const result = original.apply(owner, args);
      point();
      return result;
    });
  }
}
watch(fs.promises, [
  'writeFile',
  'appendFile',
  'rename',
  'rm',
  'unlink',
  'mkdir',
  'copyFile',
  'link',
  'chmod',
]);
watch(fs, ['appendFileSync', 'renameSync']);
watch(childProcess, ['spawn']);
const { fork } = childProcess;
Reflect.set(childProcess, 'fork', (program: string, args: string[], options: object) => {
  const launcher = fork(program, args, options);
  launchers.push(launcher);
  watch(launcher, ['send']);
  return launcher;
});

const model = new ScriptedModel(({ prompt, round }) => {
  const area = /area (\w+)/.exec(prompt)![1]!;
  if (round === 0) phase = 'editing';
  if (round === 1 || round === 2) acknowledge({ area, edited: `${area}/${round === 1 ? 'old' : 'new'}.txt` });
  return (
    [
      call('write_file', { path: `${area}/old.txt`, content: 'changed\n' }),
      call('write_file', { path: `${area}/new.txt`, content: 'changed\n' }),
      call('run_command', { command: `rm ${area}/gone.txt; sleep 600 &` }),
    ][round] ?? report('Done.')
  );
});

const rival = new ScriptedModel(
  steps(call('write_file', { path: 'right/rival.txt', content: 'lost\n' }), report('Done.')),
  { id: 'rival' },
);

async function work() {
  const services = plainServices(folder, userDir, model, {
    sandbox: sandbox as 'off' | 'required',
    verify: { commands: ['sleep 600 & true'], automatic: false },
    worktree: { setup: 'mkdir node_modules && touch node_modules/first node_modules/last' },
  });
  const models = { list: async () => [model, rival] };
  const engines = new Engines({ ...services, models, assets: process.env.CRASH_ASSETS });
  const engine = await engines.open();
  enter('delegating');
  const ids = await Promise.all(
    ['left', 'right'].map(async (area) => {
      const request = { description: area, prompt: `Change area ${area}.`, scope: [area] };
      const [task] =
        area === 'left'
          ? [await engine.runs.delegate(request)]
          : await engine.rivals.compete(request, [{}, { model: rival.id }]);
      acknowledge({ area, id: task!.id });
      return task!.id;
    }),
  );
  await engine.tasks.wait();
  enter('verifying');
  await engine.gate.verify(ids);
  enter('merging');
  await engine.gate.merge(ids);
  acknowledge({ merged: true });
  enter('undoing');
  await engine.gate.undo();
  acknowledge({ undone: true });
  enter('cleaning');
  for (const { id } of engine.tasks.list()) await engine.gate.discard(id);
  await engine.upkeep.cleanUp();
  await engines.dispose();
  stopLauncher?.();
  acknowledge({ effects });
}

void work().catch((error) => (lostLauncher ? die() : Promise.reject(error)));
