import assert from 'node:assert/strict';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Engine } from '../../src/tasks/engine';
import { Engines } from '../../src/tasks/engines';
import { plainServices } from '../support/plain-services';
import type { UserRepository } from '../support/repository';
import { call, report, ScriptedModel } from '../support/scripted-model';
import { pathOf } from './generate';
import { Samples } from './measure';

const CHILDREN = 8;
type Job = 'read' | 'search' | 'edit' | 'command';

/** Eight children at once, against eight `git worktree add`. */
export async function measureChildren(
  repository: UserRepository,
  files: number,
  scratch: string,
  rounds: number,
) {
  const samples = new Samples();
  const range = Math.floor(files / 3) - 16;
  let unread = 0;
  /** When each child got the answers of its first and its second round. */
  let answered: [number[], number[]] = [[], []];

  const model = new ScriptedModel(({ prompt, round, lastResults }) => {
    const [, job, first] = /job (\w+) (\d+)/.exec(prompt)!;
    const n = Number(first);
    answered[round - 1]?.push(performance.now());
    if (round === 0) return [n, n + 1, n + 2].map((each) => call('read_file', { path: pathOf(each) }));
    if (round === 1) assert.match(lastResults[2]!, new RegExp(`file ${n + 2}\\n`));
    if (round === 2) assert.match(lastResults[0]!, new RegExp(`file${n}\\.ts`));
    const second = {
      search: call('search', { pattern: `file ${n}$` }),
      edit: call('edit_file', { path: pathOf(n), oldText: '// file', newText: '// edited file' }),
      command: call('run_command', { command: `mkdir build && touch build/out && ls ${pathOf(n)}` }),
    }[job!];
    return (round === 1 && second) || report('Done.');
  });

  async function eight(engine: Engine, job: Job) {
    answered = [[], []];
    const started = await Promise.all(
      Array.from({ length: CHILDREN }, () => {
        // A step prime to the range spreads the children over folders, and repeats no file.
        const n = 3 * (unread = (unread + 53) % range);
        const who =
          job === 'edit'
            ? { scope: [pathOf(n)] }
            : { agent: job === 'command' ? 'investigator' : 'explorer' };
        return engine.runs.delegate({ description: job, prompt: `job ${job} ${n}`, ...who });
      }),
    );
    const ids = started.map(({ id }) => id);
    for (const { progress } of await engine.tasks.wait(ids))
      assert.equal(progress.status, 'completed', JSON.stringify(progress));
    return ids;
  }

  // Nothing is deleted until the end, since that would keep the disk busy under the next measurement.
  const newFolder = () => mkdtempSync(join(scratch, 'w'));
  const checkouts = () => repository.git('worktree', 'list');
  const settings = { maxParallel: CHILDREN, verify: { commands: ['sleep 2'] } };
  const newWindow = () =>
    new Engines(
      plainServices(repository.root, scratch, model, { ...settings, worktree: { root: newFolder() } }),
    );
  const settle = async (engine?: Engine) => (await engine?.idle(), await execa('sync'));

  /** A new engine and an empty pool. The time includes opening the engine. */
  async function cold(job: Job, then: (engine: Engine, ids: string[], start: number) => unknown) {
    await settle();
    const engines = newWindow();
    const start = performance.now();
    const engine = await engines.open();
    await then(engine, await eight(engine, job), start);
    await engine.idle();
    await engines.dispose();
  }

  async function baseline() {
    const folders = Array.from({ length: CHILDREN }, newFolder);
    await settle();
    await samples.time('baseline', async () => {
      for (const folder of folders)
        await execa('git', ['worktree', 'add', '-q', '--detach', folder], { cwd: repository.root });
    });
  }

  async function warmWork(engine: Engine, first: string[]) {
    await engine.gate.verify(first);
    await settle(engine);
    await samples.time('one by one', async () => {
      for (const id of first) await engine.gate.verifyAndMerge([id]);
    });
    await settle(engine);
    const second = await samples.time('warm edit', () => eight(engine, 'edit'));
    await settle(engine);
    await samples.time('together', () => engine.gate.verifyAndMerge(second));
  }

  for (let round = 0; round < rounds; round++) {
    await baseline();
    const before = checkouts();
    await cold('read', (_engine, _ids, start) => {
      samples.add('cold read', performance.now() - start);
      assert.equal(checkouts(), before, 'A read-only child made a checkout.');
    });
    await cold('search', (_engine, _ids, start) => samples.add('cold search', performance.now() - start));
    await cold('edit', (engine, ids, start) => {
      samples.add('cold first read', Math.max(...answered[0]) - start);
      samples.add('cold edit', performance.now() - start);
      return warmWork(engine, ids);
    });
    await cold('command', (engine, _ids, start) => {
      samples.add('cold first command', Math.min(...answered[1]) - start);
      samples.add('cold commands', Math.max(...answered[1]) - start);
      return samples.time('reuse', () => eight(engine, 'command'));
    });
  }
  return samples.medians();
}
