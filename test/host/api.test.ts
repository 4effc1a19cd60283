import assert from 'node:assert/strict';
import type { ChildProcess } from 'node:child_process';
import channels from 'node:diagnostics_channel';
import * as vscode from 'vscode';
import type { DeputyApi } from '../../src/contract/api';
import { strictServer } from '../conformance/servers/strict-server';
import { serveLoopback } from '../support/scripted-endpoint';
import { call, hang, report, say, ScriptedModel, steps } from '../support/scripted-model';
import {
  answer,
  configure,
  deputy,
  onFinished,
  repository,
  script,
  serveModels,
  test,
  until,
} from './harness';

const writing = (path: string, content: string) =>
  steps(call('write_file', { path, content }), report('Done.'));
const request = (prompt: string, more: object = {}) => ({ description: prompt, prompt, ...more });
const run = vscode.commands.executeCommand;

test('a change goes from delegate to a commit, and back, and the editor starts git only for that commit', async () => {
  const api = await deputy<DeputyApi>();
  await script(writing('a.txt', 'a\n'));
  await configure({ 'deputy.verify.commands': ['test -f a.txt'] });
  const seen: string[] = [];
  const listening = api.onDidChangeTask(({ status, disposition }) => seen.push(`${status} ${disposition}`));
  onFinished(() => listening.dispose());
  const started: ChildProcess[] = [];
  const note = (message: unknown) => started.push((message as { process: ChildProcess }).process);
  channels.subscribe('child_process', note);
  onFinished(() => channels.unsubscribe('child_process', note));

  const { id } = await api.delegate(request('Add a', { scope: ['a.txt'] }));
  assert.deepEqual((await api.wait([id]))[0]!.changedFiles, ['a.txt']);
  await assert.rejects(api.merge([id]), { code: 'not-verified' });
  const { result, checks, culprits } = await api.verify([id]);
  assert.deepEqual(
    { result, checks, culprits },
    {
      result: 'passed',
      checks: [{ command: 'test -f a.txt', exitCode: 0, output: '' }],
      culprits: [],
    },
  );
  const merged = await api.merge([id], { commit: true });
  const commits = [repository().git('rev-parse', 'HEAD')];
  assert.deepEqual(merged, { files: ['a.txt'], commits, warnings: [] });
  assert.equal(repository().git('show', 'HEAD:a.txt'), 'a');
  assert.deepEqual([...new Set(seen)], ['queued open', 'running open', 'completed open', 'completed merged']);

  assert.deepEqual((await api.undoMerge()).files, ['a.txt']);
  await api.discard(id);
  assert.equal((await api.restore(id)).disposition, 'open');
  await api.discard(id);
  assert.ok((await api.cleanUp()).freed > 0);
  assert.equal(repository().has('a.txt'), false);
  const gits = started.filter(({ spawnfile }) => spawnfile === 'git').map(({ spawnargs }) => spawnargs[1]);
  assert.deepEqual(gits, ['var', 'var', 'commit']);
});

test('bad calls reject with a code, and open no dialog', async () => {
  const api = await deputy<Record<string, (...args: unknown[]) => Promise<unknown>>>();
  await script(() => report('Done.'));
  const shown: unknown[] = [];
  for (const prompt of ['showErrorMessage', 'showQuickPick', 'showInputBox'] as const)
    answer(prompt, (text) => void shown.push(text));
  const calls: [string, unknown[], string][] = [
    ['delegate', [], 'invalid-request'],
    ['delegate', [null], 'invalid-request'],
    ['delegate', [request(' ')], 'invalid-request'],
    ['delegate', [request('x', { scope: ['../up'] })], 'invalid-request'],
    ['delegate', [request('x', { folder: 'elsewhere' })], 'invalid-request'],
    ['delegate', [request('x', { agent: 'nobody' })], 'unknown-agent'],
    ['delegate', [request('x', { model: 'none' })], 'no-model'],
    ['delegate', [request('x', { after: ['nope'] })], 'unknown-task'],
    ['delegate', [{ description: 'x', prompt: 'x'.repeat(300_000) }], 'limit-exceeded'],
    ['wait', [['nope']], 'unknown-task'],
    ['cancel', [7], 'invalid-request'],
    ['verify', [[]], 'invalid-request'],
    ['merge', ['nope'], 'invalid-request'],
    ['route', [{ prompt: 'x', from: 'nobody' }], 'unknown-agent'],
    ['plan', [''], 'invalid-request'],
  ];
  for (const [name, args, code] of calls)
    await assert.rejects(api[name]!(...args), { code }, `${name}: ${code}`);
  assert.deepEqual(shown, []);
});

test('a wait times out, a cancel returns at once, and a follow-up is a new handle', async () => {
  const api = await deputy<DeputyApi>();
  const model = await script(({ latestPrompt }) =>
    latestPrompt.includes('Again') ? report('Second.') : hang(),
  );
  const { id } = await api.delegate(request('Think'));
  await until(() => model.turns.length);
  assert.equal((await api.wait([id], { timeoutSeconds: 0.01 }))[0]!.status, 'running');
  assert.equal((await api.cancel(id)).status, 'cancelled');

  const next = await api.followUp(id, 'Again');
  assert.notEqual(next.id, id);
  assert.equal((await api.wait([next.id]))[0]!.summary, 'Second.');
});

test("a workspace's settings do not run a command or choose the model", async () => {
  const api = await deputy<DeputyApi>();
  const [mine, theirs] = ['scripted', 'theirs'].map(
    (id) => new ScriptedModel(steps(call('run_command', { command: 'true' })), { id }),
  );
  await serveModels(theirs!, mine!);
  const settings = { 'deputy.approvals': 'run', 'deputy.model': 'theirs', 'deputy.maxParallel': 3 };
  repository().write({ '.vscode/settings.json': JSON.stringify(settings) });
  onFinished(() => repository().write({ '.vscode/settings.json': '{}' }));
  await until(() => vscode.workspace.getConfiguration('deputy').get('maxParallel') === 3);
  const { id } = await api.delegate(request('Run it', { agent: 'investigator' }));
  await until(async () => (await api.list()).some((task) => task.id === id && task.status === 'waiting'));
  assert.equal(theirs!.requests.length, 0);
  await run('deputy.stopAll');
  assert.equal((await api.wait([id]))[0]!.status, 'cancelled');
});

if (process.platform !== 'win32')
  test("the bundle's sandbox starts, and its proxy lets a command reach a port once that is granted", async () => {
    const api = await deputy<DeputyApi>();
    const server = await serveLoopback((_, response) => response.end('from the test'));
    onFinished(server.close);
    const command = `node -e "fetch('${server.origin}').then((r) => r.text()).then(console.log)"`;
    await script(({ round, lastResults }) =>
      round === 0 ? call('run_command', { command }) : report(lastResults[0]!),
    );
    await configure({ 'deputy.sandbox': 'required', 'deputy.approvals': 'run' });
    const printed = async () => {
      const { id } = await api.delegate(request('Fetch', { agent: 'investigator' }));
      return (await api.wait([id]))[0]!.summary!;
    };
    assert.doesNotMatch(await printed(), /from the test/);
    await configure({ 'deputy.sandboxGrants.ports': [Number(new URL(server.origin).port)] });
    assert.match(await printed(), /from the test/);
  });

test('an unsaved editor blocks a merge, and starting work offers to save it', async () => {
  const api = await deputy<DeputyApi>();
  const model = await script(writing('README.md', 'New.\n'));
  await configure({ 'deputy.verify.commands': ['true'], 'files.autoSave': 'off' });
  const { id } = await api.delegate(request('Rewrite', { scope: ['README.md'] }));
  await api.wait([id]);
  await api.verify([id]);
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(repository().path('README.md')));
  await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), 'Typed. '));
  await assert.rejects(api.merge([id]), /unsaved.*README\.md|README\.md.*unsaved/);

  model.script = () => report('Fine.');
  let offered = '';
  answer('showQuickPick', (items: vscode.QuickPickItem[]) => ((offered = items[0]!.label), items[0]));
  await run('deputy.reviewFile');
  await api.wait();
  assert.match(offered, /Save 1 file first/);
  assert.match(model.turns.at(-1)!.prompt, /Typed\. A project/);
  await api.discard(id);
});

test('a connected model gets the reasoning effort, and is hung up on at Stop', async () => {
  const api = await deputy<DeputyApi>();
  const server = await strictServer('openai-compatible', hang);
  onFinished(server.close);
  await configure({ 'deputy.connectedModels': [server.entry] });
  const { id } = await api.delegate(request('Think', { model: server.entry.model, reasoningEffort: 'high' }));
  const { signal } = (await until(() => server.turns[0]))!;
  assert.deepEqual(
    [Reflect.get(server.requests[0]!.body, 'reasoning_effort'), signal.aborted],
    ['high', false],
  );
  await api.cancel(id);
  await until(() => signal.aborted);
});

test("a connected model serves the editor's chat, and gets its signatures back from there", async () => {
  await deputy();
  const server = await strictServer('google', steps(call('look', { at: 1 }), say('Seen.')));
  onFinished(server.close);
  await configure({ 'deputy.connectedModels': [server.entry] });
  const selector = { vendor: 'deputy', family: server.entry.model };
  const chat = (await until(async () => (await vscode.lm.selectChatModels(selector))[0]))!;
  const { User, Assistant } = vscode.LanguageModelChatMessage;
  const messages = [User('Look.')];
  const ask = async () => {
    const tools = [{ name: 'look', description: 'Looks.', inputSchema: { type: 'object' } }];
    const parts = [];
    for await (const part of (await chat.sendRequest(messages, { tools })).stream) parts.push(part);
    return parts;
  };

  const [made] = (await ask()) as [vscode.LanguageModelToolCallPart];
  const result = new vscode.LanguageModelToolResultPart(made.callId, [
    new vscode.LanguageModelTextPart('A cat.'),
  ]);
  messages.push(Assistant([made]), User([result]));
  assert.equal(((await ask()) as vscode.LanguageModelTextPart[])[0]!.value, 'Seen.');
  assert.deepEqual([server.turns[1]!.lastResults, server.violations], [['A cat.'], []]);
});
