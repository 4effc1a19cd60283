import childProcess, { type ChildProcess } from 'node:child_process';
import channels from 'node:diagnostics_channel';
import { once } from 'node:events';
import { chmodSync, copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { beforeEach, expect, inject, onTestFinished, test, vi } from 'vitest';
import { runGit } from '../../src/git/core/command';
import { useLauncher } from '../../src/launcher/launch';
import { runProgram } from '../../src/shell/program';
import { checks, openWindow, read, run, write } from '../support/engine';
import { PADDING } from '../support/large';
import { scratchFolder } from '../support/repository';

const onLinux = test.runIf(process.platform === 'linux');
let started: ChildProcess[] = [];
let logged: string[] = [];

channels.subscribe('child_process', (message) =>
  started.push((message as { process: ChildProcess }).process),
);
/** A launcher's last argument is its lane. */
const programs = () => started.map(({ spawnargs }) => spawnargs.at(-1));
const version = async () => String((await runGit(['version'], { cwd: scratchFolder() })).bytes);

beforeEach(() => {
  [started, logged] = [[], []];
  return useLauncher(inject('launcher'), (message) => logged.push(message));
});

const killLauncher = () => started[0]!.kill('SIGKILL');

function killLauncherAt(fatal: object) {
  const launcher = started[0]!;
  const send = launcher.send.bind(launcher);
  vi.spyOn(launcher, 'send').mockImplementation((order) => {
    if (expect.objectContaining(fatal).asymmetricMatch(order)) killLauncher();
    return send(order, () => {});
  });
}

/** A command that waits the first time that it runs, and a way to see that something ends it. */
function lingering() {
  const file = join(scratchFolder(), 'pid');
  return {
    command: `test -e ${file} || { echo $$ > ${file}; exec sleep 600; }`,
    async endsBy(cause: () => unknown) {
      await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/\n/);
      cause();
      const status = `/proc/${readFileSync(file, 'utf8').trim()}/cmdline`;
      await expect.poll(() => (existsSync(status) ? readFileSync(status, 'utf8') : '')).toBe('');
    },
  };
}

onLinux('from set-up to a merge, the engine starts nothing but a launcher for each lane', async () => {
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
  await w.land(task);
  expect([programs(), waitedFor.mock.calls, logged]).toEqual([['prompt', 'bulk'], [], []]);
  expect(w.repository.read('a.txt')).toBe('new\n');
});

onLinux('a killed launcher takes its commands with it, and the child goes on with a new one', async () => {
  const w = await openWindow({ settings: checks('true') });
  const { command, endsBy } = lingering();
  const task = await w.start(
    { scope: ['a', 'b'] },
    write('a', 'before\n'),
    run(command),
    run('echo after > b'),
  );
  await endsBy(killLauncher);

  expect(await w.ended(task)).toMatchObject({ status: 'completed', changedFiles: ['a', 'b'] });
  expect((await w.results(task))[1]).toContain('launcher process ended with SIGKILL');
  await w.land(task);
  expect([w.repository.read('a'), w.repository.read('b')]).toEqual(['before\n', 'after\n']);
  expect(programs()).toEqual(['prompt', 'prompt']);
});

onLinux('a check that loses its launcher merges nothing, and can be run again', async () => {
  const { command, endsBy } = lingering();
  const w = await openWindow({ settings: checks(command) });
  const task = await w.edit({ a: 'new\n' });
  await Promise.all([expect(w.land(task)).rejects.toThrow('launcher process ended'), endsBy(killLauncher)]);
  expect(existsSync(w.repository.path('a'))).toBe(false);

  await w.land(task);
  expect(w.repository.read('a')).toBe('new\n');
});

onLinux.each([
  ['cp', 1],
  ['cp', 3],
  ['find', 1],
])(
  'the bulk launcher is killed at the end of %s number %i, and set-up is still whole and shared',
  async (tool, fatal) => {
    const folder = scratchFolder();
    const real = execaSync('which', [tool]).stdout;
    const script = `${real} "$@"; echo >> ${folder}/calls; if [ $(wc -l < ${folder}/calls) -ge ${fatal} ] && mkdir ${folder}/once; then kill -KILL $PPID; fi`;
    writeFileSync(join(folder, tool), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
    onTestFinished(() => void vi.unstubAllEnvs());
    const w = await openWindow({
      files: { '.gitignore': 'node_modules\n' },
      settings: {
        sandbox: 'required',
        worktree: { setup: 'mkdir node_modules && date +%N > node_modules/made' },
      },
    });
    const look = run('cat node_modules/made');
    const children = (...names: string[]) =>
      Promise.all(names.map((name) => w.finish({ scope: [name] }, look, look)));
    const tasks = [...(await children('a', 'b')), ...(await children('c', 'd', 'e', 'f'))];

    const made = await Promise.all(
      tasks.map(async (task) => /^\d{9}$/m.exec((await w.results(task))[1]!)?.[0]),
    );
    expect(made).not.toContain(undefined);
    // Two may inherit what the first two made for themselves. The others get copies of one set-up.
    expect(new Set(made.slice(2)).size).toBeLessThan(4);
    expect(programs()).toEqual(['prompt', 'bulk', 'bulk']);
  },
);

onLinux('an included file whose sealing loses its launcher is still there for the next task', async () => {
  const w = await openWindow({ files: { '.gitignore': '*.env\n', '.worktreeinclude': '*.env\n' } });
  const printed = async () => {
    const task = await w.finish({ agent: 'investigator' }, run('cat *.env'));
    await w.engine.idle();
    return (await w.results(task))[0];
  };
  w.repository.write({ 'a.env': 'first\n' });
  await printed();
  w.repository.write({ 'b.env': 'second\n' });
  killLauncherAt({ request: expect.objectContaining({ removeAfter: Infinity }) });
  await printed();
  expect(started[0]!.signalCode).toBe('SIGKILL');
  expect(await printed()).toContain('first\nsecond');
});

test("a large repository's checkout is bulk work", async () => {
  const w = await openWindow({ files: PADDING });
  await w.finish({ agent: 'investigator' }, run('true'));
  expect(programs()).toEqual(['prompt', 'bulk']);
});

test('a bulk launcher that cannot start leaves its work to the other', async () => {
  const copy = join(scratchFolder(), 'launcher.js');
  copyFileSync(inject('launcher'), copy);
  onTestFinished(useLauncher(copy, () => {}));
  await version();
  rmSync(copy);
  expect(await runProgram({ file: 'echo', args: ['done'] })).toBe('done\n');
  await version();
  expect(programs()).toEqual(['prompt', 'bulk']);
});

onLinux('a commit whose hook is running when the launcher is killed holds what was merged', async () => {
  const w = await openWindow({ settings: checks('true') });
  const task = await w.edit({ a: 'new\n' });
  w.repository.write({ '.git/hooks/pre-commit': `#!/bin/sh\nkill -KILL ${started[0]!.pid}; sleep 2\n` });
  chmodSync(w.repository.path('.git/hooks/pre-commit'), 0o755);

  const { commits, warnings } = await w.engine.gate.verifyAndMerge([task.id], { commit: true });
  expect([commits, warnings]).toEqual([[w.repository.git('rev-parse', 'HEAD')], []]);
  expect(w.repository.git('ls-tree', '--name-only', 'HEAD')).toBe('README.md\na');
  expect(started[0]!.signalCode).toBe('SIGKILL');
});

onLinux('a launcher that is killed during the look for a sandbox does not turn the sandbox off', async () => {
  const { engine } = await openWindow({ settings: { sandbox: 'auto' } });
  killLauncherAt({ name: 'bubblewrap' });
  await expect(engine.shell.confines()).rejects.toThrow('launcher process ended');
  expect(await engine.shell.confines()).toBe(true);
});

onLinux.each([
  ['is killed', killLauncher],
  ['loses its parent', () => started[0]!.disconnect()],
])('a tool such as cp does not go on when the launcher %s', async (_how, cause) => {
  const { command, endsBy } = lingering();
  const running = runProgram({ file: 'sh', args: ['-c', command] });
  await Promise.all([expect(running).rejects.toThrow('launcher process ended'), endsBy(cause)]);
});

test.runIf(existsSync('/proc/self/autogroup')).each(['off', 'required'] as const)(
  'with the sandbox %s, a command and its session give way to the editor',
  async (sandbox) => {
    const w = await openWindow({ settings: { sandbox } });
    const niceness = Math.max(5, getPriority());
    const command = `for _ in $(seq 50); do grep 'nice ${niceness}' /proc/self/autogroup && break; sleep 0.1; done; nice`;
    const task = await w.finish({ agent: 'investigator' }, run(command));
    expect((await w.results(task))[0]).toMatch(new RegExp(`nice ${niceness}\\n${niceness}`));
  },
);

test.runIf(existsSync('/proc/self/autogroup'))('a tool such as cp gives way further', async () => {
  const niceness = Math.max(10, getPriority());
  const printed = () => runProgram({ file: 'sh', args: ['-c', 'cat /proc/self/autogroup; nice'] });
  await expect.poll(printed).toMatch(new RegExp(`nice ${niceness}\\n${niceness}`));
});

test('it outlives a git that fails, cannot start, or leaves its input unread', async () => {
  const cwd = scratchFolder();
  await expect(runGit(['status'], { cwd })).rejects.toThrow('not a git repository');
  await expect(runGit(['status'], { cwd: join(cwd, 'gone') })).rejects.toThrow('does not exist');
  expect((await runGit(['version'], { cwd, input: Buffer.alloc(8 * 2 ** 20) })).exitCode).toBe(0);
  expect(await version()).toMatch(/^git version/);
  expect(programs()).toEqual(['prompt']);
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

test('when an update has removed it, git is started directly and the log says why', async () => {
  const gone = join(scratchFolder(), 'launcher.js');
  useLauncher(gone, (message) => logged.push(message));
  for (const printed of [...(await Promise.all([version(), version()])), await version()])
    expect(printed).toMatch(/^git version/);
  expect(programs()).toEqual(['prompt', 'version', 'version', 'version']);
  expect(logged.join()).toContain('Cannot find module');
  expect(logged.filter((line) => line.startsWith(`${gone} did not start`))).toHaveLength(1);
});

test('one that never answers is given up after ten seconds', async () => {
  const mute = join(scratchFolder(), 'launcher.js');
  writeFileSync(mute, 'setInterval(() => {}, 1000);');
  useLauncher(mute, (message) => logged.push(message));
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const printed = version();
  vi.advanceTimersByTime(10_000);
  expect(await printed).toMatch(/^git version/);
  expect(started[0]!.signalCode).toBe('SIGKILL');
});
