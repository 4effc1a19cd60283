import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checks, openWindow, run, write } from '../support/engine';
import type { WindowOptions } from '../support/engine';
import { scratchFolder, UserRepository } from '../support/repository';
import { serveLoopback } from '../support/scripted-endpoint';

async function sandboxed(settings: WindowOptions['settings'] = {}, files?: WindowOptions['files']) {
  const w = await openWindow({ files, settings: { sandbox: 'required', ...settings } });
  expect(await w.engine.shell.sandbox(), 'Install bubblewrap and socat.').toEqual({ active: true });
  return w;
}

async function ownServer() {
  const server = await serveLoopback((_, response) => response.end('from the test'));
  onTestFinished(server.close);
  const port = Number(new URL(server.origin).port);
  return {
    port,
    fetching: `node -e "fetch('http://127.0.0.1:${port}').then((r) => r.text()).then(console.log)"`,
  };
}

test("a command writes its worktree and temp, and not the user's checkout, refs or stash", async () => {
  const w = await sandboxed();
  const refs = () => w.repository.git('for-each-ref', 'refs/heads', 'refs/stash');
  const before = refs();
  const task = await w.finish(
    { scope: ['README.md'] },
    run('echo x >> README.md && echo t > $TMPDIR/t && git status --short'),
    run(`echo x > ${w.repository.path('leak.txt')}`),
    run('git stash; git branch -f sneaky'),
  );
  const [own, leak, git] = await w.results(task);
  expect(own).toContain('M README.md');
  expect(leak).toMatch(/sandbox/);
  expect(git).toMatch(/read-only/i);
  expect([w.repository.has('leak.txt'), refs(), task.changedFiles]).toEqual([false, before, ['README.md']]);
});

test('a command sees no credentials, tokens or editor sockets', async () => {
  new UserRepository(homedir()).write({ '.ssh/id_test': 'made-up key' });
  vi.stubEnv('GITHUB_TOKEN', 'made-up token');
  vi.stubEnv('VSCODE_IPC_HOOK_CLI', 'made-up socket');
  onTestFinished(() => void vi.unstubAllEnvs());
  const w = await sandboxed();
  const [seen] = await w.results(
    await w.finish({ agent: 'investigator' }, run(`cat ${homedir()}/.ssh/id_test; env`)),
  );
  expect(seen).toContain('PATH=');
  expect(seen).not.toContain('made-up');
});

test('a local port is out of reach until it is granted', async () => {
  const { port, fetching } = await ownServer();
  const w = await sandboxed();
  const attempt = async () => (await w.results(await w.finish({ agent: 'investigator' }, run(fetching))))[0];
  expect(await attempt()).toMatch(/sandbox/);
  w.configure({ sandboxGrants: { ports: [port] } });
  expect(await attempt()).toContain('from the test');
});

test('a denial offers one rerun outside the sandbox', async () => {
  const w = await sandboxed({ sandbox: 'auto', approvals: 'ask' });
  const target = join(scratchFolder(), 'made');
  const task = await w.start({ agent: 'investigator' }, run(`touch ${target}`));
  await w.answer('allow');
  await expect.poll(() => w.engine.questions.pending()[0]?.kind).toBe('unsandboxed');
  expect(existsSync(target)).toBe(false);
  await w.answer('allow');
  await w.ended(task);
  expect(existsSync(target)).toBe(true);
});

test('checks start by themselves in a sandbox, and never without one', async () => {
  const w = await sandboxed(checks('true'));
  const asUser = async (path: string) =>
    w.ended(
      await w.engine.runs.delegate(
        { description: path, prompt: w.job(write(path, 'x')), scope: [path] },
        { origin: 'user' },
      ),
    );
  const first = await asUser('a.txt');
  await expect.poll(() => w.engine.gate.lastVerification([first.id])?.result).toBe('passed');
  w.configure({ sandbox: 'off' });
  const second = await asUser('b.txt');
  await w.engine.idle();
  expect(w.engine.gate.lastVerification([second.id])).toBeUndefined();
});

test('set-up needs a click once a result has changed its inputs', async () => {
  const settings = { verify: { commands: ['true'], automatic: false }, worktree: { setup: 'true' } };
  const w = await sandboxed(settings, { 'package.json': '{}', 'package-lock.json': '{}' });
  const task = await w.finish({ scope: ['package.json'] }, write('package.json', '{"scripts":{}}'));
  await expect(w.engine.gate.verify([task.id])).rejects.toMatchObject({ code: 'not-verified' });
  const verdict = w.engine.gate.verify([task.id], { interactive: true });
  expect(await w.answer('allow')).toMatchObject({ kind: 'setup' });
  expect((await verdict).result).toBe('passed');
});
