// Runs in an editor of its own, where `vscode.chat` is missing and all of `vscode.lm` throws.
import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import type { DeputyApi } from '../../src/contract/api';
import { callDeltas, scriptedEndpoint, streams } from '../support/scripted-endpoint';
import { configure, deputy, onFinished, repository, test } from './harness';

test('with no chat and no language model API, a connected model still takes a change to its merge', async () => {
  assert.throws(() => vscode.lm.selectChatModels, /not implemented/);
  const api = await deputy<DeputyApi>();
  const request = { description: 'Add a', prompt: 'Add a.', scope: ['a.txt'], allowExternal: true };
  await assert.rejects(api.delegate(request), { code: 'no-model' });

  const endpoint = await scriptedEndpoint([
    streams(callDeltas(0, 'c1', 'write_file', { path: 'a.txt', content: 'a\n' }), 'tool_calls'),
    streams(callDeltas(0, 'c2', 'report', { status: 'success', summary: 'Added.' }), 'tool_calls'),
  ]);
  onFinished(endpoint.close);
  await configure({
    'deputy.connectedModels': [{ baseUrl: endpoint.baseUrl, model: 'small' }],
    // As the first release saved it.
    'deputy.model': `small@${new URL(endpoint.origin).host}`,
    'deputy.verify.commands': ['test -f a.txt'],
  });
  const { id } = await api.delegate(request);
  assert.equal((await api.wait([id]))[0]!.summary, 'Added.');
  await api.verify([id]);
  await api.merge([id]);
  assert.equal(repository().read('a.txt'), 'a\n');
});
