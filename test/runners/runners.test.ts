import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { apiCalls } from '../../src/api/calls';
import { readSettings } from '../../src/contract/read-settings';
import type { TaskRequest } from '../../src/contract/task';
import { choicesOf } from '../../src/models/runners';
import { makePlan } from '../../src/planning/planner';
import { checks, openWindow, type WindowOptions } from '../support/engine';
import { scratchFolder } from '../support/repository';
import { serveLoopback } from '../support/scripted-endpoint';
import { play, reports, says, smallAgent, type Act } from './support';

const FILES = { 'src/a': 'old\n', 'other/b': 'old\n' };

async function withRunner(options: WindowOptions & { fault?: string; entry?: object } = {}) {
  const { entry, sessions } = smallAgent({ fault: options.fault });
  const settings = { runners: [{ ...entry, ...options.entry }], ...options.settings };
  const w = await openWindow({ files: FILES, models: [], ...options, settings });
  const start = (request: Partial<TaskRequest>, ...turns: Act[][]) =>
    w.engine.runs.delegate({
      description: 'A task',
      runner: 'small',
      scope: ['src'],
      ...request,
      prompt: `${request.prompt ?? ''} ${play(...turns)}`,
    });
  const finish = async (...given: Parameters<typeof start>) => w.ended(await start(...given));
  return { ...w, sessions, start, finish };
}

test('in the sandbox it edits, is refused a path, has a stray set aside, continues its session and is merged', async () => {
  const w = await withRunner({ settings: { sandbox: 'required', ...checks('grep -q newer src/a') } });
  const entries = [{ content: 'Renew a', priority: 'high', status: 'in_progress' }];
  const finding = { path: 'src/a', line: 1, quote: 'new', message: 'Renewed.', severity: 'info' };
  const first = await w.finish({ prompt: 'Renew a.' }, [
    { print: 'A banner\n{"level":"info"}\nand half a line ' },
    says('I will '),
    says('start.'),
    { update: { sessionUpdate: 'plan', entries } },
    { update: { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: 0.25, currency: 'USD' } } },
    { write: 'src/a', text: 'new\n' },
    { write: 'other/b', text: 'asked\n' },
    { run: 'echo stray > other/b; echo ran' },
    reports('Too early.'),
    reports('Renewed.', { findings: [finding] }),
  ]);
  expect(first).toMatchObject({
    status: 'completed',
    runner: 'small',
    summary: 'Renewed.',
    changedFiles: ['src/a'],
    findings: [{ evidence: 'confirmed' }],
    usage: { requests: 1, inputTokens: 30, cachedTokens: 20, outputTokens: 5, cost: 0.25 },
  });
  expect(await w.engine.tasks.transcript(first.id)).toMatchObject([
    { kind: 'prompt' },
    { kind: 'text', text: 'I will start.' },
    { tool: 'plan' },
    { text: '[>] Renew a' },
    { tool: 'edit_file', input: { path: 'src/a' } },
    { ok: true },
    { tool: 'edit_file', input: { path: 'other/b' } },
    { declined: true, text: expect.stringContaining('outside your scope') },
    { tool: 'run_command' },
    { text: 'ran\n' },
    { tool: 'report' },
    { kind: 'notice', text: expect.stringContaining('set aside: other/b') },
    { ok: false },
    { tool: 'report' },
    { ok: true },
  ]);
  const [setAside] = w.repository
    .git('for-each-ref', '--format=%(refname)', `refs/deputy/tasks/*/set-aside-*`)
    .split('\n');
  expect(w.repository.git('show', `${setAside}:other/b`)).toBe('stray');

  const second = await w.ended(
    await w.engine.runs.followUp(
      first.id,
      play([{ write: 'src/a', text: 'newer\n' }, { tool: 'run_checks', input: {} }, reports('Again.')]),
    ),
  );
  expect(await w.results(second)).toContain('Passed: grep -q newer src/a');
  expect(w.sessions()).toEqual([
    [expect.stringContaining('Renew a.'), expect.not.stringContaining('Renew a.')],
  ]);
  expect(JSON.stringify(await w.engine.tasks.transcript(second.id))).not.toContain('Replayed');
  await w.land(second);
  expect([w.repository.read('src/a'), w.repository.read('other/b')]).toEqual(['newer\n', 'old\n']);
});

test('in the sandbox it writes only its worktree and its state, and reaches only its provider', async () => {
  const [provider, other] = await Promise.all(
    [1, 2].map((n) => serveLoopback((_, response) => response.end(`server ${n}`))),
  );
  onTestFinished(async () => void (await Promise.all([provider!.close(), other!.close()])));
  mkdirSync(join(homedir(), '.codex'), { recursive: true });
  writeFileSync(join(homedir(), '.codex/auth.json'), 'the key of another');
  vi.stubEnv('ANTHROPIC_API_KEY', 'its key')
    .stubEnv('OTHER_TOKEN', 'not its key')
    .stubEnv('ANTHROPIC_BASE_URL', provider!.origin);
  onTestFinished(() => void vi.unstubAllEnvs());
  const env = { AGENT_STATE: join(homedir(), '.claude') };
  const w = await withRunner({
    settings: { sandbox: 'required' },
    entry: { id: 'claude', env, state: undefined, hosts: [] },
  });
  const outside = scratchFolder();
  const commands = [
    'echo kept > ~/.claude/own',
    `echo $ANTHROPIC_API_KEY $OTHER_TOKEN; node -e "fetch('${provider!.origin}').then((r) => r.text()).then(console.log)"`,
    `node -e "fetch('${other!.origin}')"`,
    'echo hook > ~/.claude/settings.json',
    `echo x > ${outside}/x`,
    'cat ~/.codex/auth.json',
    'git commit --allow-empty -m x',
    'echo elsewhere > .git',
  ];
  const task = await w.finish({ runner: 'claude', scope: [] }, [
    reports('Tried.'),
    ...commands.map((run) => ({ run, unasked: true })),
  ]);
  const results = (await w.engine.tasks.transcript(task.id))
    .filter((entry) => entry.kind === 'tool-result')
    .slice(1);
  expect(results.map(({ ok }) => ok)).toEqual([true, true, false, false, false, false, false, false]);
  expect(results[1]!.text).toBe('its key\nserver 1\n');
  expect([readFileSync(join(homedir(), '.claude/own'), 'utf8'), readdirSync(outside)]).toEqual([
    'kept\n',
    [],
  ]);
});

test('with no sandbox it asks to start, its commands ask, and its commits stay out of the repository', async () => {
  const w = await withRunner({ fault: 'forgetful', settings: { approvals: 'ask', ...checks('true') } });
  const refs = () => w.repository.git('for-each-ref', 'refs/heads', 'refs/stash');
  const before = refs();
  const started = await w.start(
    { prompt: 'Renew a.' },
    [
      { run: 'touch src/declined' },
      { tool: 'request_scope', input: { patterns: ['docs'], reason: 'To describe it.' } },
      {
        run: 'mkdir docs; echo new | tee src/a other/b docs/c; git checkout -b mine && git add -A && git commit -m Mine',
        unasked: true,
      },
    ],
    [says('I committed it.')],
  );
  expect((await w.answer('allow-always')).detail).toContain('no sandbox');
  expect((await w.answer('decline')).subject).toBe('touch src/declined');
  expect((await w.answer('allow')).subject).toBe('docs');
  const first = await w.ended(started);
  expect(first).toMatchObject({
    status: 'partial',
    summary: 'I committed it.',
    changedFiles: ['docs/c', 'src/a'],
  });
  expect(await w.results(first)).toContainEqual(expect.stringMatching(/\[mine \w+\] Mine/));
  expect(w.sessions()[0]![1]).toContain('set aside: other/b');
  expect(refs()).toBe(before);

  const second = await w.ended(await w.engine.runs.followUp(first.id, play([reports('Nothing more.')])));
  expect(second).toMatchObject({ status: 'completed', changedFiles: ['docs/c', 'src/a'] });
  expect(w.sessions().flat()).toContainEqual(
    expect.stringMatching(/story so far[^]*Renew a\.[^]*I committed it\./),
  );
});

test('stopping it ends its whole process tree and keeps its edits, and a message waits for its turn to end', async () => {
  const w = await withRunner();
  const pid = join(scratchFolder(), 'pid');
  const task = await w.start({}, [
    { run: `echo new > src/a; setsid sleep 600 >/dev/null 2>&1 & echo $! $PPID > ${pid}` },
    { hang: true },
  ]);
  await expect.poll(async () => (await w.results(task)).length).toBe(1);
  await expect(w.engine.runs.changeModel(task.id, 'runner/small')).rejects.toThrow('Stop');
  await w.engine.runs.cancel(task.id);
  expect(await w.ended(task)).toMatchObject({ status: 'cancelled', changedFiles: ['src/a'] });
  const isAlive = (id: string) => existsSync(`/proc/${id}`) && readFileSync(`/proc/${id}/cmdline`).length > 0;
  await expect.poll(() => readFileSync(pid, 'utf8').trim().split(' ').map(isAlive)).toEqual([false, false]);

  const next = await w.engine.runs.followUp(task.id, play([reports('Before the message.')]));
  await w.engine.runs.send(next.id, play([reports('After the message.')]));
  expect(await w.ended(next)).toMatchObject({ status: 'completed', summary: 'After the message.' });
});

test('one that is missing, signed out, not an agent, or crashes says so with the way out, and its edits are kept', async () => {
  const w = await withRunner({
    fault: 'signed-out',
    files: {
      ...FILES,
      '.claude/agents/once.md': '---\nname: once\nrunner: small\nmax_retries: 0\n---\nEdit.',
    },
  });
  expect(await w.finish({ scope: [] })).toMatchObject({
    status: 'failed',
    error: expect.stringMatching(/Small Agent is not signed in.*sign in/),
  });
  await expect(w.start({ runner: 'nobody' })).rejects.toThrow(/no runner "nobody".*small/);
  await expect(w.start({ model: 'any' })).rejects.toThrow('not both');

  w.configure({
    runners: [
      { id: 'codex', command: 'absent' },
      { id: 'small', command: 'sh', args: ['-c', 'echo "it\'s usage: $0"; exit 2', '$(x)'] },
    ],
  });
  await expect(w.start({ runner: 'codex' })).rejects.toThrow(/absent was not found.*npm install -g/);
  expect((await w.finish({ scope: [] })).error).toMatch(
    /exited with code 2[^]*deputy\.runners[^]*it's usage: \$\(x\)/,
  );

  w.configure({ runners: [smallAgent().entry] });
  const crashed = await w.finish({ runner: undefined, agent: 'once' }, [
    { write: 'src/a', text: 'new\n' },
    { crash: 'Out of memory' },
  ]);
  expect(crashed).toMatchObject({
    status: 'failed',
    runner: 'small',
    changedFiles: ['src/a'],
    error: expect.stringMatching(/exited with code 3[^]*Resume[^]*Out of memory/),
  });
});

test("a review of somebody else's branch starts it away from their files, and its findings are checked", async () => {
  const w = await withRunner({ settings: { model: 'runner/small', sandbox: 'required' } });
  w.repository.git('checkout', '-qb', 'theirs');
  w.repository
    .write({ 'src/a': 'a fault\n' })
    .git('commit', '-qam', 'Theirs', '--author', 'Other <other@example.invalid>');
  w.repository.git('checkout', '-q', 'main');
  const finding = (quote: string) => ({
    path: 'src/a',
    line: 1,
    quote,
    message: 'Wrong.',
    severity: 'error',
  });
  const focus = play([
    { run: 'ls | wc -l', unasked: true },
    { run: 'true' },
    { tool: 'read_file', input: { path: 'src/a' } },
    reports('Two faults.', { findings: [finding('a fault'), finding('invented')] }),
    reports(''),
  ]);
  const review = await apiCalls(w.engines).review({ target: { ref: 'theirs' }, focus });
  expect(review.findings).toMatchObject([{ quote: 'a fault', evidence: 'confirmed' }]);
  expect((await w.results(w.engine.tasks.list()[0]!)).slice(0, 4)).toEqual([
    '0\n',
    expect.stringContaining("Use Deputy's tools"),
    expect.stringContaining('a fault'),
    expect.stringContaining('"invented" was not found'),
  ]);
});

test('with no model at all, it splits an objective into a plan', async () => {
  const w = await withRunner({ settings: { model: 'runner/small' } });
  const step = (id: string, path: string) => ({
    id,
    description: id,
    prompt: `Renew ${path}.`,
    route: 'delegate',
    scope: [path],
    after: [],
  });
  const answer = JSON.stringify({ steps: [step('a', 'src/a'), step('b', 'other/b')] });
  const plan = await makePlan(w.engine, `Renew both. ${play([reports(answer)])}`, { alwaysSplit: true });
  expect(plan.steps).toMatchObject([{ scope: ['src/a'] }, { scope: ['other/b'] }]);
});

test('known agents on the PATH are offered but never chosen unasked, and a repository can define none', async () => {
  const w = await openWindow({ models: [], files: { 'bin/gemini': '' } });
  const bin = scratchFolder();
  writeFileSync(join(bin, 'codex-acp'), '', { mode: 0o755 });
  chmodSync(w.repository.path('bin/gemini'), 0o755);
  vi.stubEnv('PATH', [w.repository.path('bin'), bin, process.env.PATH].join(delimiter));
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(w.start({})).rejects.toThrow('runner/codex');
  vi.stubEnv('PATH', [w.repository.path('bin'), bin].join(delimiter));
  expect(await choicesOf(w.engine.models)).toMatchObject([{ vendor: 'runner', id: 'codex' }]);

  const theirs = [{ id: 'x', command: 'sh' }];
  expect(readSettings((key) => (key === 'runners' ? { workspace: theirs } : {})).settings.runners).toEqual(
    [],
  );
  const relative = readSettings((key) =>
    key === 'runners' ? { user: [{ id: 'x', command: './agent' }] } : {},
  );
  expect(relative.problems).toEqual([expect.stringContaining('full path')]);
});

test.each([
  [{}, 'true'],
  [{ '.gemini/settings.json': '{}' }, ''],
  [{ '.env': 'A=1' }, ''],
])('Gemini is told to trust only a folder with nothing that it would obey: %j', async (files, trusted) => {
  const w = await withRunner({
    files: { ...FILES, ...files },
    entry: { id: 'gemini' },
    settings: checks('true'),
  });
  const task = await w.finish({ runner: 'gemini' }, [
    { run: 'echo "$GEMINI_CLI_TRUST_WORKSPACE" > src/a' },
    reports('Done.'),
  ]);
  await w.land(task);
  expect(w.repository.read('src/a')).toBe(`${trusted}\n`);
});
