// Runs in an editor of its own, where chat and the API's classes are missing, and all of `vscode.lm` throws.
import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import type { DeputyApi } from '../../src/contract/api';
import { strictServer } from '../conformance/servers/strict-server';
import { call, report, steps } from '../support/scripted-model';
import { configure, deputy, onFinished, repository, test } from './harness';

test('with no chat and no language model API, a connected model still takes a change to its merge', async () => {
  assert.throws(() => vscode.lm.selectChatModels, /not implemented/);
  assert.equal(vscode.LanguageModelTextPart, undefined);
  const api = await deputy<DeputyApi>();
  const request = { description: 'Add a', prompt: 'Add a.', scope: ['a.txt'], allowExternal: true };
  await assert.rejects(api.delegate(request), { code: 'no-model' });

  const script = steps(call('write_file', { path: 'a.txt', content: 'a\n' }), report('Added.'));
  const { entry, origin, close } = await strictServer('openai-compatible', script);
  onFinished(close);
  // Both as the first release saved them.
  await configure({
    'deputy.connectedModels': [{ baseUrl: entry.baseUrl, model: entry.model, contextTokens: 32_768 }],
    'deputy.model': `${entry.model}@${new URL(origin).host}`,
    'deputy.verify.commands': ['test -f a.txt'],
  });
  const { id } = await api.delegate(request);
  assert.equal((await api.wait([id]))[0]!.summary, 'Added.');
  await api.verify([id]);
  await api.merge([id]);
  assert.equal(repository().read('a.txt'), 'a\n');
});
