// Runs in the editor's extension host: four children and their verdict in a real npm project.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { DeputyApi } from '../../src/contract/api';
import { configure, deputy, script, test } from '../host/harness';
import { call, report } from '../support/scripted-model';
import { PARTS } from './generate';
import { job, quiet, record, watch } from './measure';

async function fourAndVerdict(name: string, value: number) {
  const api = await deputy<DeputyApi>();
  await configure({
    'deputy.approvals': 'run',
    'deputy.sandbox': 'required',
    'deputy.verify.commands': ['node_modules/.bin/vitest run'],
    'deputy.worktree.root': join(job.scratch, 'pool'),
    'deputy.worktree.setup': 'npm ci',
  });
  await script(({ prompt, round, lastResults }) => {
    const [, part] = /Change part (\w)/.exec(prompt)!;
    if (round === 0)
      return call('write_file', { path: `src/${part}.mjs`, content: `export const value = ${value};\n` });
    if (round === 1) return call('run_command', { command: `node_modules/.bin/vitest run test/${part}` });
    assert.match(lastResults[0]!, /1 passed/);
    return report('Done.');
  });
  await quiet();
  let ids: string[] = [];
  const { time, stall } = await watch(async () => {
    const start = (part: string) =>
      api.delegate({ description: part, prompt: `Change part ${part}.`, scope: [`src/${part}.mjs`] });
    ids = (await Promise.all(PARTS.map(start))).map(({ id }) => id);
    for (const { status, error } of await api.wait(ids))
      assert.deepEqual([status, error], ['completed', undefined]);
    assert.equal((await api.verify(ids)).result, 'passed');
  });
  record({ [name]: time, 'setup stall': stall });
  await api.merge(ids);
}

test('setup', () => fourAndVerdict('setup', 2));
test('setup-warm', () => fourAndVerdict('setup-warm', 3));
