import childProcess, { type ChildProcess } from 'node:child_process';
import channels from 'node:diagnostics_channel';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { beforeEach, expect, inject, onTestFinished, test, vi } from 'vitest';
import { runGit } from '../../src/git/core/command';
import { useLauncher } from '../../src/launcher/launch';
import { checks, openWindow, read, run, write } from '../support/engine';
import { scratchFolder } from '../support/repository';

const onLinux = test.runIf(process.platform === 'linux');
let started: ChildProcess[] = [];
let logged: string[] = [];

channels.subscribe('child_process', (message) =>
  started.push((message as { process: ChildProcess }).process),
);
const programs = () => started.map(({ spawnargs }) => spawnargs.at(-1));
const version = async () => String((await runGit(['version'], { cwd: scratchFolder() })).bytes);

beforeEach(() => {
  [started, logged] = [[], []];
  return useLauncher(inject('launcher'), (message) => logged.push(message));
});

/** A command that waits, and a way to kill the launcher under it. */
function lingering() {
  const file = join(scratchFolder(), 'pid');
  return {
    command: `test -e ${file} || { echo $$ > ${file}; exec sleep 600; }`,
    async killLauncher() {
      await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/\n/);
      started[0]!.kill('SIGKILL');
      const status = `/proc/${readFileSync(file, 'utf8').trim()}/cmdline`;
      await expect.poll(() => (existsSync(status) ? readFileSync(status, 'utf8') : '')).toBe('');
    },
  };
}

onLinux('from set-up to a commit, the launcher is the one process that the engine starts', async () => {
  const w = await openWindow({
    files: { 'a.txt': 'old\n', '.gitignore': 'node_modules\n' },
    settings: {
      sandbox: 'required',
      worktree: { setup: 'mkdir node_modules && touch node_modules/tool' },
      ...checks('test -f node_modules/tool'),
    },
  });
  const waitedFor = vi.spyOn(childProcess, 'spawnSync');
  syncBuiltinESMExports();
  onTestFinished(() => (waitedFor.mockRestore(), syncBuiltinESMExports()));

  const task = await w.finish({ scope: ['a.txt'] }, read('a.txt'), run('echo new > a.txt'));
  await w.engine.gate.verifyAndMerge([task.id], { commit: true });
  expect([programs(), waitedFor.mock.calls, logged]).toEqual([[inject('launcher')], [], []]);
  expect(w.repository.git('show', 'HEAD:a.txt')).toBe('new');
});

onLinux('a killed launcher takes its commands with it, and the child goes on with a new one', async () => {
  const w = await openWindow({ settings: checks('true') });
  const { command, killLauncher } = lingering();
  const task = await w.start(
    { scope: ['a', 'b'] },
    write('a', 'before\n'),
    run(command),
    run('echo after > b'),
  );
  await killLauncher();

  expect(await w.ended(task)).toMatchObject({ status: 'completed', changedFiles: ['a', 'b'] });
  expect((await w.results(task))[1]).toContain('launcher process ended with SIGKILL');
  await w.land(task);
  expect([w.repository.read('a'), w.repository.read('b')]).toEqual(['before\n', 'after\n']);
  expect(programs()).toEqual([inject('launcher'), inject('launcher')]);
});

onLinux('a check that loses its launcher merges nothing, and can be run again', async () => {
  const { command, killLauncher } = lingering();
  const w = await openWindow({ settings: checks(command) });
  const task = await w.edit({ a: 'new\n' });
  await Promise.all([expect(w.land(task)).rejects.toThrow('launcher process ended'), killLauncher()]);
  expect(existsSync(w.repository.path('a'))).toBe(false);

  await w.land(task);
  expect(w.repository.read('a')).toBe('new\n');
});

test('it outlives a git that fails, cannot start, or leaves its input unread', async () => {
  const cwd = scratchFolder();
  await expect(runGit(['status'], { cwd })).rejects.toThrow('not a git repository');
  await expect(runGit(['status'], { cwd: join(cwd, 'gone') })).rejects.toThrow('does not exist');
  expect((await runGit(['version'], { cwd, input: Buffer.alloc(8 * 2 ** 20) })).exitCode).toBe(0);
  expect(await version()).toMatch(/^git version/);
  expect(programs()).toEqual([inject('launcher')]);
});

test('it ends after five idle minutes, and the next job starts another', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  for (let job = 0; job < 2; job++) {
    await version();
    vi.advanceTimersByTime(299_000);
  }
  expect(started.map(({ connected }) => connected)).toEqual([true]);
  vi.advanceTimersByTime(1_000);
  expect(await once(started[0]!, 'exit')).toEqual([0, null]);
  expect(await version()).toMatch(/^git version/);
  expect(started).toHaveLength(2);
});

test('when an update has removed it, git is started directly and the log says so once', async () => {
  const gone = join(scratchFolder(), 'launcher.js');
  useLauncher(gone, (message) => logged.push(message));
  for (const printed of [...(await Promise.all([version(), version()])), await version()])
    expect(printed).toMatch(/^git version/);
  expect(programs()).toEqual([gone, 'version', 'version', 'version']);
  expect(logged).toEqual([expect.stringContaining(`${gone} did not start`)]);
});
