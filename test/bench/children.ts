// Runs in the editor's extension host: eight children at once, through the API.
import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DeputyApi } from '../../src/contract/api';
import { configure, deputy, repository, script, test } from '../host/harness';
import { call, report } from '../support/scripted-model';
import { pathOf } from './generate';
import { job, quiet, record, timeOf, watch } from './measure';

const CHILDREN = 8;
/** Deputy keeps one git process for two seconds after its last read. */
const LINGER_MILLISECONDS = 2_100;
const reads = (n: number, count: number) =>
  Array.from({ length: count }, (_, step) => call('read_file', { path: pathOf(n + step) }));

/** The calls of each round, and what the last of them must answer. */
const WORK = {
  read: (n: number) => ({ rounds: [reads(n, 3)], answer: `file ${n + 2}\n` }),
  edit: (n: number) => ({
    rounds: [
      reads(n, 4),
      [call('edit_file', { path: pathOf(n), oldText: '// file', newText: '// edited file' })],
    ],
    answer: `Edited ${pathOf(n)}`,
  }),
  search: (n: number) => ({
    rounds: [[call('search', { pattern: `file ${n}$` })]],
    answer: `${pathOf(n)}:1:`,
  }),
  command: (n: number) => ({
    rounds: [[call('run_command', { command: `mkdir build && touch build/out && head -1 ${pathOf(n)}` })]],
    answer: `// file ${n}`,
  }),
};
type Work = keyof typeof WORK;

let turn = job.round * 200;
let pool = '';
let warmed = false;
/** How many more children must have run their command before any reports. */
let awaited = 0;

/** Resolves when all have ended, with their results. */
async function eight(api: DeputyApi, work: Work) {
  const started = await Promise.all(
    Array.from({ length: CHILDREN }, () => {
      // A prime step spreads the children over folders, and repeats no file.
      const n = 4 * ((++turn * 53) % (Math.floor(job.files / 4) - 6));
      const who =
        work === 'edit'
          ? { scope: [pathOf(n)] }
          : { agent: work === 'command' ? 'investigator' : 'explorer' };
      return api.delegate({ description: work, prompt: `job ${work} ${n}`, ...who });
    }),
  );
  const ended = await api.wait(started.map(({ id }) => id));
  for (const { status, error, changedFiles } of ended)
    assert.deepEqual([status, error, changedFiles.length], ['completed', undefined, Number(work === 'edit')]);
  return ended.map(({ id }) => id);
}

async function settle() {
  const busy = () =>
    readdirSync(pool).some((each) => readdirSync(join(pool, each)).join().includes('.scrubbing.'));
  await sleep(LINGER_MILLISECONDS);
  while (busy()) await sleep(100);
  await quiet();
}

async function prepare({ keepPool }: { keepPool: boolean }) {
  const api = await deputy<DeputyApi>();
  if (!keepPool || !pool) [pool, warmed] = [mkdtempSync(join(job.scratch, 'pool-')), false];
  await configure({
    'deputy.maxParallel': CHILDREN,
    'deputy.approvals': 'run',
    'deputy.sandbox': 'off',
    'deputy.worktree.root': pool,
  });
  await script(async ({ prompt, round, lastResults }) => {
    const [, work, n] = /job (\w+) (\d+)/.exec(prompt)!;
    const { rounds, answer } = WORK[work as Work](Number(n));
    if (round < rounds.length) return rounds[round]!;
    assert.ok(lastResults.at(-1)!.includes(answer), lastResults.at(-1));
    for (awaited--; awaited > 0;) await sleep(100);
    return report('Done.');
  });
  return api;
}

/** Cold rows have an empty pool. Warm ones have eight worktrees, in which commands have run. */
function row(name: string, work: Work, { warm = false } = {}) {
  if (!job.rows.includes(name)) return;
  test(name, async () => {
    const api = await prepare({ keepPool: warm });
    if (warm && !warmed) {
      // Otherwise the later children would reuse the worktrees of the first.
      [awaited, warmed] = [CHILDREN, true];
      await eight(api, 'command');
    }
    // A user has always typed since, so no snapshot is like an earlier one.
    repository().write({ 'notes/0.md': `${name} ${job.round}\n` });
    await settle();
    let ids: string[] = [];
    const { time, stall } = await watch(async () => (ids = await eight(api, work)));
    record({ [name]: time, [`${name} stall`]: stall });
    if (work === 'edit') await Promise.all(ids.map((id) => api.discard(id)));
  });
}

row('first', 'edit');
row('read', 'read');
row('edit', 'edit');
row('search', 'search');
row('command', 'command');
row('command-warm', 'command', { warm: true });
row('edit-warm', 'edit', { warm: true });

if (job.rows.includes('merge')) {
  test('merge', async () => {
    const api = await prepare({ keepPool: true });
    await configure({ 'deputy.verify.commands': ['sleep 2'] });
    const land = async (ids: string[]) => (await api.verify(ids), api.merge(ids));
    const first = await eight(api, 'edit');
    await api.verify(first);
    await settle();
    const oneByOne = await timeOf(async () => {
      for (const id of first) await land([id]);
    });
    const second = await eight(api, 'edit');
    await settle();
    record({ merge: await timeOf(() => land(second)), 'one by one': oneByOne });
  });
}
