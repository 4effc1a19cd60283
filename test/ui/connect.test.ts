import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { connectionOf, modelIdOf } from '../../src/models/connected/connection';
import {
  DIALECT_NAMES,
  strictServer,
  type StrictServer,
  withTrial,
} from '../conformance/servers/strict-server';
import { serveLoopback } from '../support/scripted-endpoint';
import { call, report, say, ScriptedModel, steps, type Script } from '../support/scripted-model';
import { openEditor, type Editor } from './harness';
import { button, delegate, row, see } from './panel';

const writes = (name: string): Script =>
  steps(call('write_file', { path: `${name}.txt`, content: name }), report(`Written by ${name}.`));

let editor: Editor;
let anthropic: StrictServer;
let servers: StrictServer[];
const auto = new ScriptedModel(writes('auto'), { id: 'auto' });

beforeAll(async () => {
  anthropic = await strictServer(
    'anthropic',
    withTrial(() => report('Done.')),
    { key: 'hosted-key' },
  );
  vi.stubEnv('ANTHROPIC_BASE_URL', anthropic.origin);
  vi.stubEnv('ANTHROPIC_API_KEY', undefined);
  servers = await Promise.all(DIALECT_NAMES.map((name) => strictServer(name, writes(name))));
  const models = [
    ['auto', 'auto'],
    ...servers.map(({ entry }) => [entry.provider!, modelIdOf(connectionOf(entry)!)]),
  ];
  editor = await openEditor({
    models: [auto],
    settings: {
      'deputy.verify.commands': [
        ['auto', ...DIALECT_NAMES].map((name) => `test -f ${name}.txt`).join(' && '),
      ],
      'deputy.verify.automatic': false,
      'deputy.model': 'auto',
      'deputy.connectedModels': servers.map(({ entry }) => entry),
      'deputy.agents': models.map(([name, model]) => ({
        id: `on-${name}`,
        description: `Runs on ${name}.`,
        tools: ['read', 'write'],
        model,
      })),
    },
  });
});
afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') await editor.screenshot(`failed-connect-${task.name.slice(0, 12)}`);
});
afterAll(() => Promise.all([editor, anthropic, ...servers].map((each) => each.close())));

const settings = () => JSON.parse(readFileSync(editor.settingsFile, 'utf8'));

async function serve(...args: Parameters<typeof strictServer>) {
  const server = await strictServer(...args);
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });
  return server;
}

async function answering(status: number, type: string, body: string) {
  const server = await serveLoopback((_, response) =>
    response.writeHead(status, { 'content-type': type }).end(body),
  );
  onTestFinished(server.close);
  return server.origin;
}

test(`the packaged extension delegates, verifies and merges through Auto, ${DIALECT_NAMES.join(', ')}`, async () => {
  const names = ['auto', ...DIALECT_NAMES];
  const panel = await editor.panel();
  await see(panel, 'Your model is auto');

  for (const name of names) {
    await editor.command('Deputy: Delegate Task');
    await editor.answer(/What should the agent do/, `Write the ${name} file`);
    await editor.answer(/what may it change/, `${name}.txt`);
    await see(editor.quickInput, /which agent/);
    await editor.quickInput.locator('.quick-input-box input').fill(`on-${name}`);
    await editor.pick(new RegExp(`^on-${name}(?!-)`));
    await expect
      .poll(() => row(panel, `Write the ${name} file`).innerText())
      .toMatch(new RegExp(`on-${name}\\s[^]*\\b${name}\\.txt`));
  }
  await see(editor.page.locator('.part.statusbar'), `Deputy: ${names.length} ready to merge`);
  await editor.command('Deputy: Verify and Merge');
  await editor.quickInput.getByRole('checkbox', { name: /Toggle all/ }).click();
  await editor.quickInput.getByRole('button', { name: 'OK' }).click();
  await see(panel, /Merged/);

  for (const name of names) await expect.poll(() => editor.repository.read(`${name}.txt`)).toBe(name);
  expect([auto, ...servers].map(({ requests }) => requests.length)).toEqual(names.map(() => 2));
  expect(servers.flatMap(({ violations }) => violations)).toEqual([]);
}, 400_000);

test('Connect a Model names what is wrong with an address, a key or a model, and saves only what works', async () => {
  await editor.command('Notifications: Clear All Notifications');
  const script = withTrial(() => report('Hello from the server.'));
  const good = await serve('openai-compatible', script, { key: 'made-up-key' });
  const twin = await serve('openai-compatible', script);
  const mute = await serve('openai-compatible', () => say('I only chat.'));
  const tryAddress = async (address: string, key = '', ...more: ('model' | 'name' | 'size')[]) => {
    await editor.answer(/The address of|Not connected/, address);
    await editor.answer(/The API key/, key);
    if (more.includes('model')) await editor.pick('scripted-local');
    if (more.includes('name')) await editor.answer(/lists no models/, 'any');
    if (more.includes('size')) await editor.answer(/The context size/, '32k');
  };
  const refusal = (cause: RegExp) => see(editor.quickInput, cause);

  await editor.command('Deputy: Connect a Model');
  await see(editor.quickInput, 'Anthropic');
  await editor.screenshot('connect-providers');
  await editor.pick('An OpenAI-compatible server');
  await tryAddress(await answering(200, 'text/html', '<html>Welcome</html>'));
  await refusal(/is a web page/);
  await tryAddress(await answering(403, 'text/plain', 'No.'));
  await refusal(/forbids this request/);
  await tryAddress(good.origin.replace('http:', 'https:'));
  await refusal(/does not speak HTTPS/);
  await tryAddress(await answering(404, 'text/plain', ''), '', 'name', 'size');
  await refusal(/Nothing is served at/);
  await tryAddress(mute.origin, '', 'model');
  await refusal(/cannot call tools/);
  await tryAddress(good.origin, 'mistyped');
  await refusal(/did not accept the key/);
  await editor.screenshot('connect-refused');
  expect(settings()['deputy.connectedModels']).toHaveLength(servers.length);

  await tryAddress(good.origin, 'made-up-key', 'model');
  await button(editor.notification('Tasks still use auto'), 'Use for Tasks').click();
  expect(JSON.stringify(settings())).not.toContain('made-up-key');

  await editor.command('Deputy: Connect a Model');
  await editor.pick('An OpenAI-compatible server');
  await tryAddress(twin.origin, '', 'model');
  const [one, other] = [good, twin].map(({ origin }) => `scripted-local (${new URL(origin).host})`);
  await editor.notification(`${other} is connected. Tasks still use ${one}.`).waitFor();
  await editor.command('Deputy: Change Model');
  await editor.quickInput.locator('.quick-input-box input').fill('scripted-local');
  for (const name of [one!, other!]) await see(editor.quickInput, name);
  await editor.screenshot('connect-twins');
  await editor.page.keyboard.press('Escape');

  await editor.command('Deputy: Connect a Model');
  await editor.pick('Anthropic');
  for (const key of ['mistyped', 'hosted-key']) {
    await editor.answer(/The API key|did not accept the key/, key);
    await see(editor.quickInput, /for a million tokens/);
    await editor.screenshot('connect-catalogue');
    await editor.quickInput.locator('.quick-input-box input').fill(anthropic.entry.model);
    await editor.pick(anthropic.entry.model);
  }
  await editor
    .notification(`${anthropic.entry.model} (${new URL(anthropic.origin).host}) is connected`)
    .waitFor();
  expect(settings()['deputy.connectedModels'].at(-1)).toEqual({
    provider: 'anthropic',
    model: anthropic.entry.model,
  });

  // A second browser has the settings, and not the key.
  const first = editor.page;
  const page = await first.context().browser()!.newPage({ viewport: first.viewportSize() });
  await Promise.all([page.goto(first.url()), first.close()]);
  Object.assign(editor, { page });
  await editor.ready();
  await delegate(editor, 'What do you say?');
  await editor.answer(/has no API key/, 'mistyped');
  await refusal(/did not accept the key/);
  await editor.screenshot('connect-missing-key');
  await editor.answer(/needs its key/, 'made-up-key');
  await row(await editor.panel(), 'Hello from the server.').waitFor();
});
