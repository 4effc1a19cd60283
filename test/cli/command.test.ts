import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { httpError, withTrial } from '../conformance/servers/strict-server';
import { play, reports, smallAgent } from '../runners/support';
import { checks, openWindow, run, write } from '../support/engine';
import { call, hang, inOrder, report, steps } from '../support/scripted-model';
import { openProject } from './project';
import { start } from './terminal';

const ESCAPE = '\u001b';
const onLinux = process.platform === 'linux';

test('a task is run, shown, verified, merged and undone, with the values and statuses of the contract', async () => {
  const script = steps(write('src/a', 'new\n'), report(`Done. ${ESCAPE}]0;title\u0007${ESCAPE}[2J\u0008`));
  const { repository, place, model, configure, deputy, json } = await openProject(script, {
    files: { 'src/a': 'old\n' },
  });
  configure({ model: '', 'verify.commands': ['grep -q missing src/a'] });
  const ran = await start({ ...place, cwd: repository.path('src') }, [
    'run',
    'Renew a',
    '--scope',
    'a',
    '--model',
    model,
  ]).ended;
  expect(ran).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Done\.[^]*src\/a[^]*deputy verify/),
  });
  expect(ran.stdout + ran.stderr).not.toMatch(/(?!\n)\p{Cc}/u);

  const [task] = (await json('list')).value;
  expect(task).toMatchObject({
    status: 'completed',
    changedFiles: ['src/a'],
    usage: { requests: 2, estimated: false },
  });
  const editor = await openWindow({ repository, settings: checks('true') });
  expect(task).toEqual(JSON.parse(JSON.stringify(editor.now(task))));
  expect((await deputy('diff', task.name)).stdout).toContain('-old\n+new\n');
  expect(await json('merge', task.name)).toMatchObject({
    status: 2,
    value: { error: { code: 'not-verified' } },
  });
  expect(await json('verify', task.name)).toMatchObject({ status: 1, value: { result: 'failed' } });

  configure({ 'verify.commands': ['grep -q new src/a'] });
  expect(await deputy('verify', task.id)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('passed'),
  });
  expect(await json('merge', task.name)).toMatchObject({ status: 0, value: { files: ['src/a'] } });
  expect(repository.read('src/a')).toBe('new\n');
  expect(await json('undo')).toMatchObject({ status: 0, value: { files: ['src/a'] } });
  expect(repository.read('src/a')).toBe('old\n');
  expect((await deputy('discard', task.name)).status).toBe(0);
  expect((await deputy('list')).stdout).toMatch(
    new RegExp(`^${task.name} +discarded +[-\\d]+ [:\\d]+ +Renew a\n$`),
  );
});

test('bad input is refused with its cause, and every command has an example', async () => {
  const { repository, home, deputy, json, configure } = await openProject(withTrial(steps(report('Done.'))));
  const refusal = (code: string, message: RegExp) => ({
    status: 2,
    value: { error: { code, message: expect.stringMatching(message) } },
  });
  expect(await json('show', 'nobody')).toMatchObject(refusal('unknown-task', /nobody/));
  expect(await json('run')).toMatchObject(refusal('invalid-request', /prompt/));
  expect(await json('list', '--folder', home)).toMatchObject(refusal('no-repository', /git init/));
  expect(repository.has('.git/deputy')).toBe(false);
  expect(await json('doctor')).toMatchObject({
    status: 0,
    value: expect.arrayContaining([expect.objectContaining({ topic: 'checks', state: 'advice' })]),
  });

  configure({ model: '' });
  expect(await json('run', 'Look')).toMatchObject(refusal('no-model', /--model PROVIDER\/NAME/));
  expect(await deputy('doctor')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('model: missing'),
  });
  writeFileSync(join(home, 'settings.json'), '{\n"deputy.approvals": decline\n}');
  expect(await json('run', 'Look')).toMatchObject(
    refusal('invalid-request', /settings\.json cannot be read: line 2/),
  );

  const names = [...(await deputy('--help')).stdout.matchAll(/^ {2}([a-z][a-z-]+) /gm)].map(
    ([, name]) => name!,
  );
  const commands = names.filter((name) => !['help', 'deputy'].includes(name));
  expect(commands.length).toBeGreaterThan(14);
  for (const name of commands)
    expect((await deputy(name, '--help')).stdout).toContain(`Example:\n  deputy ${name}`);
});

test("a pipe declines and names the setting, uses the editor's settings, and a repository cannot loosen them", async () => {
  const workspace =
    '\ufeff{\r\n// Ours\r\n"deputy": {"approvals": "run", "verify.commands": ["test -f made"]},\r\n}';
  const { server, home, model, deputy, json } = await openProject(
    steps(run('touch made'), write('a', 'a'), report('Done.')),
    {
      files: { '.vscode/settings.json': workspace },
    },
  );
  writeFileSync(join(home, 'settings.json'), '');
  const share = (more: object) =>
    writeFileSync(
      join(home, 'editor.json'),
      JSON.stringify({
        userDir: home,
        settings: { 'deputy.model': model, 'deputy.sandbox': 'off', ...more },
      }),
    );
  share({});
  const declined = await deputy('run', 'Make it', '--scope', 'a');
  expect(declined.stderr).toMatch(/declined.*touch made\n.*deputy\.approvals/);
  expect(JSON.stringify(server.requests.at(-1)!.body)).toContain('declined');
  const [{ name }] = (await json('list')).value;
  expect(await deputy('verify', name)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('deputy.verify.commands'),
  });
  await deputy('discard', name);

  share({ 'deputy.approvals': 'run', 'deputy.verify.commands': ['test -f made'] });
  const { value } = await json('run', 'Make it', '--scope', 'a', '--scope', 'made');
  expect(await json('verify', value.name)).toMatchObject({ status: 0, value: { result: 'passed' } });
});

test.runIf(onLinux)(
  'a terminal shows a live line, asks, and at Ctrl+C keeps the edits and says how to resume',
  async () => {
    const script = inOrder(
      write('a', 'kept'),
      run(`echo '${ESCAPE}[1Ahidden' > b`),
      hang,
      report('Done.'),
      hang,
    );
    const { place, server, json } = await openProject(script);
    const running = start(
      { ...place, env: { ...place.env, NO_COLOR: '1' } },
      ['run', 'Edit', '--scope', 'a', '--scope', 'b'],
      { terminal: true },
    );
    await running.shows(/echo '\\u\{1b\}\[1Ahidden' > b[^]*Decline/);
    running.type('1\r');
    await expect.poll(() => server.turns.length).toBe(3);
    await running.shows(/\w+-\w+ {2}Thinking {2}\d+s {2}\$0\.\d+/);
    running.type('\u0003');
    const { status, stdout } = await running.ended;
    expect(status).toBe(130);
    expect(stdout).not.toMatch(new RegExp(`${ESCAPE}\\[[\\d;]+m`));
    const name = /deputy resume (\S+)/.exec(stdout)![1]!;
    expect(await json('resume', name)).toMatchObject({ status: 0, value: { changedFiles: ['a', 'b'] } });

    const killed = start(place, ['investigate', 'Why?']);
    await expect.poll(() => server.turns.length).toBe(5);
    killed.signalGroup('SIGKILL');
    await killed.ended;
    expect(await json('watch')).toMatchObject({ value: [] });
    expect((await json('list')).value.at(-1)).toMatchObject({ agent: 'investigator', status: 'interrupted' });
  },
);

test('a review gives valid SARIF, fails on a finding, and never passes for clean when its reviewer failed', async () => {
  const path = 'src/a b#é.js';
  const findings = [
    {
      path,
      line: 1,
      quote: 'eval(input)',
      message: 'See [this](http://127.0.0.1) {0}.',
      severity: 'warning',
    },
    { path, line: 1, quote: 'not in the file', message: 'Invented.', severity: 'error' },
  ];
  const { repository, server, deputy, json } = await openProject(() => report('Read it.', { findings }));
  repository.git('switch', '-qc', 'feature');
  repository.write({ [path]: 'eval(input)\n' }).commit('Add it');
  const sarif = (severity: string) =>
    deputy('review', '--branch', '--format', 'sarif', '--fail-on', severity);
  const load = createRequire(import.meta.url);
  const validate = new Ajv({ format: 'full', schemaId: 'auto' })
    .addMetaSchema(load('ajv/lib/refs/json-schema-draft-04.json'))
    .compile(load('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'));
  const valid = (text: string) => {
    const log = JSON.parse(text);
    expect([validate(log), validate.errors]).toEqual([true, null]);
    expect(validate({ ...log, runs: [{ ...log.runs[0], results: [{}] }] })).toBe(false);
    return log.runs[0];
  };

  const { status, stdout } = await sarif('warning');
  expect(status).toBe(1);
  expect(valid(stdout).results).toMatchObject([
    {
      level: 'warning',
      message: { text: 'See \\[this\\](http://127.0.0.1) {{0}}.' },
      locations: [
        {
          physicalLocation: { artifactLocation: { uri: 'src/a%20b%23%C3%A9.js' }, region: { startLine: 1 } },
        },
      ],
    },
  ]);
  expect(await json('review', path, '--fail-on', 'error')).toMatchObject({
    status: 0,
    value: { reviewed: [path] },
  });
  const empty = await deputy('review', '--staged', '--format', 'sarif', '--fail-on', 'error');
  expect(empty).toMatchObject({ status: 2, stdout: '' });

  server.script = () => httpError(401, 'The key is wrong.');
  const broken = await deputy(
    'review',
    path,
    '--focus',
    'security',
    '--format',
    'sarif',
    '--fail-on',
    'error',
  );
  expect(broken.status).toBe(1);
  expect(valid(broken.stdout).invocations).toMatchObject([{ executionSuccessful: false }]);
});

test('a plan starts nothing until told to, and then advances with no editor', async () => {
  const step = (id: string, after: string[]) => ({
    id,
    description: `Write ${id}`,
    prompt: `Write the file ${id}`,
    route: 'delegate',
    scope: [id],
    after,
  });
  const { json, deputy, repository } = await openProject(
    (turn) => {
      if (!turn.tools.includes('report'))
        return call(turn.tools[0]!, { steps: [step('one', []), step('two', ['one'])] });
      const file = /Write the file (\w+)/.exec(turn.latestPrompt)![1]!;
      return steps(write(file, file), report('Done.'))(turn);
    },
    { settings: { 'verify.commands': ['test -f one -a -f two'] } },
  );
  const draft = await json('plan', 'Split this into tasks: add the file one, then add the file two');
  expect(draft).toMatchObject({
    status: 0,
    value: { state: 'draft', steps: [{ id: 'one' }, { id: 'two' }] },
  });
  expect((await json('list')).value).toEqual([]);
  const { value } = await json('resume', draft.value.id);
  expect(value.state).toBe('finished');
  expect((await deputy('verify', ...value.results)).status).toBe(0);
  expect((await json('merge', ...value.results, '--commit')).value.commits).toHaveLength(2);
  expect(repository.git('status', '--short')).toBe('');
});

test('a runner makes several attempts, which are ranked, and only one is merged', async () => {
  const { repository, deputy, json } = await openProject(steps(), {
    files: { 'src/a': 'old\n' },
    settings: { runners: [smallAgent().entry], approvals: 'run', 'verify.commands': ['grep -q new src/a'] },
  });
  const prompt = play([{ write: 'src/a', text: 'new\n' }, reports('Done.')]);
  const attempts = (number: string) =>
    json('run', prompt, '--scope', 'src', '--runner', 'small', '--attempts', number);
  expect(await attempts('6')).toMatchObject({ status: 2, value: { error: { code: 'invalid-request' } } });

  const { status, value } = await attempts('2');
  const each = { runner: 'small', status: 'completed', changedFiles: ['src/a'] };
  expect({ status, value }).toMatchObject({ status: 0, value: [each, each] });
  const [first, second] = value.map(({ name }) => name);
  expect(await deputy('rank', first, second)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(
      `1\\. ${first}\\s+The checks pass[^]*Level with ${second}[^]*deputy merge ${first}`,
    ),
  });
  expect((await deputy('merge', first)).status).toBe(0);
  expect(repository.read('src/a')).toBe('new\n');
  expect((await json('show', second)).value).toMatchObject({ disposition: 'discarded' });
});
