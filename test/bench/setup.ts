// Four children and their verdict in a real npm project, which has Deputy's own lockfile.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { execa } from 'execa';
import type { Engine } from '../../src/tasks/engine';
import { Engines } from '../../src/tasks/engines';
import { plainServices } from '../support/plain-services';
import { UserRepository } from '../support/repository';
import { call, report, ScriptedModel } from '../support/scripted-model';
import { job, quiet, record, timeOf } from './measure';

const PARTS = ['a', 'b', 'c', 'd'];

function project() {
  const manifest = { ...JSON.parse(readFileSync('package.json', 'utf8')), scripts: {} };
  const parts = PARTS.flatMap((part) => [
    [`src/${part}.mjs`, 'export const value = 1;\n'],
    [
      `test/${part}.test.mjs`,
      `import { expect, test } from 'vitest';\nimport { value } from '../src/${part}.mjs';\ntest('grew', () => expect(value).toBeGreaterThan(1));\n`,
    ],
  ]);
  return UserRepository.create({
    'package.json': JSON.stringify(manifest),
    'package-lock.json': readFileSync('package-lock.json', 'utf8'),
    '.gitignore': 'node_modules\n',
    ...Object.fromEntries(parts),
  });
}

const model = new ScriptedModel(({ prompt, round, lastResults }) => {
  const [, part, value] = /job (\w) (\d)/.exec(prompt)!;
  if (round === 0)
    return call('write_file', { path: `src/${part}.mjs`, content: `export const value = ${value};\n` });
  if (round === 1) return call('run_command', { command: `node_modules/.bin/vitest run test/${part}` });
  assert.match(lastResults[0]!, /1 passed/);
  return report('Done.');
});

async function work(engine: Engine, name: string, value: number) {
  await quiet();
  let ids: string[] = [];
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  const time = await timeOf(async () => {
    const start = (part: string) =>
      engine.runs.delegate({ description: part, prompt: `job ${part} ${value}`, scope: [`src/${part}.mjs`] });
    ids = (await Promise.all(PARTS.map(start))).map(({ id }) => id);
    for (const { progress } of await engine.tasks.wait(ids)) assert.equal(progress.status, 'completed');
    assert.equal((await engine.gate.verify(ids)).result, 'passed');
  });
  delay.disable();
  record({ [name]: time, 'setup stall': delay.max / 1e6 });
  await engine.gate.merge(ids);
  await engine.idle();
}

export async function measureSetup(assets: string) {
  for (let round = 0; round < job.rounds; round++) {
    const { root } = project();
    const folder = join(job.scratch, `setup-${round}`);
    const services = plainServices(root, join(folder, 'user'), model, {
      sandbox: 'required',
      verify: { commands: ['node_modules/.bin/vitest run'], automatic: false },
      worktree: { root: join(folder, 'pool'), setup: 'npm ci' },
    });
    const engines = new Engines({ ...services, assets });
    await work(await engines.open(), 'setup', 2);
    await work(await engines.open(), 'setup-warm', 3);
    await engines.dispose();
    await execa('rm', ['-rf', folder]);

    await quiet();
    const plain = await timeOf(async () => {
      for (const part of PARTS) {
        await execa('git', ['worktree', 'add', '-q', '--detach', join(folder, part)], { cwd: root });
        await execa('npm', ['ci'], { cwd: join(folder, part) });
      }
    });
    record({ 'plain setup': plain });
    await execa('rm', ['-rf', folder]);
  }
}
