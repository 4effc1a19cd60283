import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as esbuild from 'esbuild';
import { execa } from 'execa';
import fc from 'fast-check';
import { beforeAll, expect, inject, test } from 'vitest';
import { hostOptions } from '../../esbuild.mjs';
import { openWindow } from '../support/engine';
import { scratchFolder, UserRepository } from '../support/repository';

const PHASES = ['delegating', 'editing', 'verifying', 'merging', 'undoing', 'cleaning'];
const POINTS = import.meta.env.MODE === 'thorough' ? 200 : 6;
const SETUP = 'mkdir node_modules && touch node_modules/first node_modules/last';
const AREAS = ['left', 'right'];
const BEFORE = { 'old.txt': 'old\n', 'gone.txt': 'gone\n' };
const AFTER = { 'old.txt': 'changed\n', 'new.txt': 'changed\n' };

const ASSETS = resolve('node_modules/@anthropic-ai/sandbox-runtime');
const victim = join(scratchFolder(), 'victim.cjs');
/** For each setting of the sandbox and way of launching, how many points each phase has. */
const effects: Record<string, Record<string, number>> = {};

async function runVictim(sandbox: string, launching: string, phase: string, effect: number) {
  const files = AREAS.flatMap((area) =>
    Object.entries(BEFORE).map(([name, text]) => [`${area}/${name}`, text]),
  );
  const repository = UserRepository.create(Object.fromEntries(files)).write({
    'mine.txt': 'staged\n',
    '.git/info/exclude': 'node_modules\n',
  });
  repository.git('add', 'mine.txt');
  repository.write({ 'mine.txt': 'unstaged\n' });
  const [userDir, mark] = [scratchFolder(), randomUUID()];
  const { stdout, stderr, signal } = await execa(
    'node',
    [victim, repository.root, userDir, sandbox, launching, phase, `${effect}`],
    {
      env: { CRASH_MARK: mark, CRASH_ASSETS: ASSETS, CRASH_LAUNCHER: inject('launcher') },
      reject: false,
    },
  );
  expect(stderr).toBe('');
  return {
    repository,
    userDir,
    mark,
    signal,
    facts: stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line)),
  };
}

function survivors(mark: string) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/environ`, 'latin1').includes(mark);
    } catch {
      return false;
    }
  });
}

const contents = (repository: UserRepository) =>
  AREAS.map((area) =>
    Object.fromEntries(
      readdirSync(repository.path(area)).map((name) => [name, repository.read(`${area}/${name}`)]),
    ),
  );

beforeAll(async () => {
  await esbuild.build({ ...hostOptions, entryPoints: ['test/crash/victim.ts'], outfile: victim });
});

/** The command starts processes directly, and an editor through its launcher, which may die before it does. */
const waysIn = (phase: string) => [
  'launcher',
  'direct',
  ...(['verifying', 'merging', 'undoing'].includes(phase) ? ['launcher first'] : []),
];

const points = fc.sample(fc.nat(9_999), { seed: 11, numRuns: POINTS, unbiased: true }).map((share, n) => {
  const phase = PHASES[n % PHASES.length]!;
  const ways = waysIn(phase);
  return [phase, share / 10_000, share % 2 ? 'off' : 'required', ways[(share >> 1) % ways.length]!] as const;
});

test.runIf(process.platform === 'linux').each(points)(
  'killed while %s, at %f of the way, with the sandbox %s (%s), nothing is lost or left',
  async (phase, share, sandbox, launching) => {
    const kind = `${sandbox} ${launching === 'direct'}`;
    effects[kind] ??= (await runVictim(sandbox, launching, 'none', 0)).facts.at(-1).effects;
    // Background work makes a phase's count vary a little, so a point that is never reached moves earlier.
    let effect = 1 + Math.floor(share * effects[kind]![phase]!);
    let run = await runVictim(sandbox, launching, phase, effect);
    while (run.signal !== 'SIGKILL' && effect > 1)
      run = await runVictim(sandbox, launching, phase, (effect = Math.floor(effect * 0.9)));
    const { repository, userDir, mark, facts, signal } = run;
    expect(signal).toBe('SIGKILL');
    await expect.poll(() => survivors(mark)).toEqual([]);

    const settings = {
      sandbox,
      worktree: { setup: SETUP },
      verify: { commands: ['test -f node_modules/last'], automatic: false },
    };
    const w = await openWindow({ repository, userDir, settings });
    const rivals = w.engine.tasks.list().filter(({ model }) => model.endsWith('/rival'));
    const tasks = w.engine.tasks.list().filter((task) => !rivals.includes(task));
    expect(rivals).toHaveLength(tasks.filter(({ contest }) => contest).length);
    expect(tasks.map(({ id }) => id)).toEqual(expect.arrayContaining(facts.flatMap(({ id }) => id ?? [])));
    const landed = tasks.some(({ disposition }) => disposition === 'merged');
    expect(contents(repository)).toEqual(landed ? [AFTER, AFTER] : [BEFORE, BEFORE]);
    for (const { lostTo } of rivals) expect(lostTo !== undefined).toBe(landed);
    if (facts.some(({ undone }) => undone)) expect(landed).toBe(false);
    expect([repository.read('mine.txt'), repository.git('show', ':mine.txt')]).toEqual([
      'unstaged\n',
      'staged',
    ]);

    if (landed) await w.engine.gate.undo();
    const results = [];
    for (const task of tasks) {
      const edited = facts.flatMap(({ area, edited: path }) => (area === task.scope[0] && path) || []);
      expect(['completed', 'interrupted']).toContain(w.now(task).status);
      expect(w.now(task).changedFiles).toEqual(expect.arrayContaining(edited));
      if (task.disposition === 'discarded') await w.engine.gate.restore(task.id);
      const resumed =
        w.now(task).status === 'interrupted'
          ? await w.ended(await w.engine.runs.resume(task.id))
          : w.now(task);
      if (edited.length > 0)
        expect(resumed).toMatchObject({ status: 'completed', changedFiles: expect.arrayContaining(edited) });
      if (resumed.changedFiles.length > 0) results.push(resumed);
    }
    if (results.length > 0) await w.land(...results);
    for (const { edited } of facts) if (edited) expect(repository.read(edited)).toBe('changed\n');

    for (const { id } of rivals) await w.engine.gate.discard(id);
    await w.engine.idle();
    await w.engine.upkeep.cleanUp();
    expect(
      readdirSync(repository.root, { recursive: true }).filter((path) => String(path).endsWith('.lock')),
    ).toEqual([]);
    expect(readdirSync(repository.root).sort()).toEqual(['.git', 'left', 'mine.txt', 'right']);
    expect(repository.git('worktree', 'list').split('\n')).toHaveLength(1);
  },
);
