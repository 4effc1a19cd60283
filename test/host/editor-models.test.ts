import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import type { DeputyApi } from '../../src/contract/api';
import { editorModel } from '../../src/editor/models/editor-model';
import type { Answer, Model } from '../../src/models/model';
import { call, failures, inOrder, report, say, ScriptedModel, steps } from '../support/scripted-model';
import { answer, configure, deputy, serveModels, test } from './harness';

const READ = call('read_file', { path: 'README.md' });
const think = (text: string) => ({ kind: 'thinking', text }) as const;
/** An editor that ships with Copilot keeps that vendor for it, and passes prices on from any vendor. */
const BILLING_VENDOR = vscode.extensions.getExtension('GitHub.copilot-chat') ? 'scripted' : 'copilot';

async function finished(more: object = {}) {
  const api = await deputy<DeputyApi>();
  const { id } = await api.delegate({ description: 'Look', prompt: 'Look around.', ...more });
  return (await api.wait([id]))[0]!;
}

async function ask(model: Model): Promise<Answer> {
  const request = { messages: [{ role: 'user' as const, text: 'Hello' }], tools: [] };
  for await (const event of model.send(request, new AbortController().signal)) {
    if (event.kind === 'answer') return event.answer;
  }
  throw new Error('There was no answer.');
}

test('Auto gets text in every last message and its signatures back, and each request begins with the one before', async () => {
  const auto = new ScriptedModel(
    steps([think('Hm, '), think('the README.'), READ], call('list_files'), report('Seen.')),
    { id: 'auto' },
  );
  await serveModels(auto);
  const task = await finished({ model: 'auto' });
  assert.deepEqual([task.status, task.error, auto.requests.length], ['completed', undefined, 3]);
  for (const [index, { messages }] of auto.requests.slice(0, -1).entries()) {
    assert.deepEqual(auto.requests[index + 1]!.messages.slice(0, messages.length), messages);
  }
});

test('an answer comes with its thinking and true usage, a cut-off one is known, and errors are typed', async () => {
  const thrown = [
    failures.quota(),
    failures.rateLimited(),
    failures.unsupported(),
    new Error('Response got filtered.'),
  ];
  const script = inOrder(
    [think('One, '), think('two.'), say('A'), say('B')],
    [say('On and on'), failures.tooLong()],
    ...thrown,
  );
  await serveModels(new ScriptedModel(script));
  const model = editorModel((await vscode.lm.selectChatModels({ vendor: 'scripted' }))[0]!);

  const whole = await ask(model);
  assert.deepEqual(
    whole.blocks.map((block) => 'text' in block && `${block.kind}: ${block.text}`),
    ['thinking: One, two.', 'text: AB'],
  );
  assert.deepEqual(
    [whole.stop, whole.usage?.inputTokens, whole.usage?.outputTokens, whole.usage?.estimated],
    ['end', 2, 3, false],
  );
  assert.equal((await ask(model)).stop, 'length');
  for (const kind of ['quota', 'rate-limit', 'stale', 'filtered']) await assert.rejects(ask(model), { kind });
});

test('models that answer nothing are hidden, a choice is saved with its vendor, and an old bare id still works', async () => {
  const live = new ScriptedModel(() => report('Live.'), { id: 'sonnet' });
  const silent = new ScriptedModel(() => [], { id: 'sonnet', vendor: 'claude-code' });
  await serveModels(silent, new ScriptedModel(() => [], { id: 'copilot-dictation-cleanup' }), live);
  await configure({ 'deputy.model': 'sonnet' });
  assert.equal((await finished()).summary, 'Live.');

  let offered: unknown[] = [];
  answer(
    'showQuickPick',
    (items: vscode.QuickPickItem[]) => ((offered = items.map((item) => item.description)), items[0]),
  );
  await vscode.commands.executeCommand('deputy.changeModel');
  assert.deepEqual(offered, ['scripted/sonnet', undefined]);
  assert.equal(vscode.workspace.getConfiguration('deputy').get('model'), 'scripted/sonnet');
  assert.equal((await finished()).summary, 'Live.');
});

test('the first task on a model billed by request says what it can cost, and asks once', async () => {
  const api = await deputy<DeputyApi>();
  const model = new ScriptedModel(() => report('Fine.'), { vendor: BILLING_VENDOR, billedByRequest: 1 });
  await serveModels(model);
  await configure({ 'deputy.requestBudget': undefined });
  const start = () =>
    vscode.lm.invokeTool('deputy_task', {
      input: { description: 'Look', prompt: 'Look.' },
      toolInvocationToken: undefined,
    });
  const asked: string[] = [];
  answer('showQuickPick', (items: vscode.QuickPickItem[], { placeHolder }: vscode.QuickPickOptions) =>
    asked.push(placeHolder!) === 1 ? undefined : items.at(-1),
  );

  await assert.rejects(async () => start());
  assert.equal(model.requests.length, 0);
  await start();
  await start();
  await api.wait();
  assert.equal(asked.length, 2);
  assert.match(asked[0]!, /up to \d+ premium requests/);
  assert.equal(model.requests.length, 2);
});

test("an agent's own model that is billed by request is announced too", async () => {
  const api = await deputy<DeputyApi>();
  const fine = () => report('Fine.');
  const dear = new ScriptedModel(fine, { id: 'dear', vendor: BILLING_VENDOR, billedByRequest: 1 });
  await serveModels(new ScriptedModel(fine), dear);
  await configure({ 'deputy.requestBudget': undefined });
  const asked: string[] = [];
  answer('showInputBox', () => 'Why?');
  answer(
    'showQuickPick',
    (items: unknown[], { title }: vscode.QuickPickOptions) => (asked.push(title!), items[0]),
  );
  const investigate = async () => {
    await vscode.commands.executeCommand('deputy.investigate');
    await api.wait();
  };

  await investigate();
  assert.deepEqual(asked, []);
  await configure({ 'deputy.agents': [{ id: 'scout', description: 'Scouts.', model: 'dear' }] });
  await investigate();
  assert.deepEqual(asked, [`Each request to ${dear.name} can be billed`]);
  assert.equal(vscode.workspace.getConfiguration('deputy').get('requestBudget'), 50);
});
