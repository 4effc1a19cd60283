import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { DeputyApi } from '../../src/contract/api';
import { editorShareFile } from '../../src/store/home';
import { report } from '../support/scripted-model';
import { answer, configure, deputy, onFinished, repository, script, test, until } from './harness';

test('work starts when Auto Save overtakes the save that the user chose', async () => {
  const api = await deputy<DeputyApi>();
  const model = await script(() => report('Fine.'));
  await configure({ 'files.autoSave': 'afterDelay', 'files.autoSaveDelay': 1_000 });
  repository().write({ 'draft.txt': 'Saved.\n' });
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(repository().path('draft.txt')));
  // As a slow formatter does, this holds the first save until Auto Save is due.
  const formatter = vscode.workspace.onWillSaveTextDocument((event) => {
    formatter.dispose();
    event.waitUntil(sleep(1_200));
  });
  onFinished(() => formatter.dispose());
  answer('showQuickPick', (items: unknown[]) => items[0]);

  await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), 'Typed. '));
  await vscode.commands.executeCommand('deputy.reviewFile');
  await api.wait();
  assert.match(model.turns.at(-1)?.prompt ?? 'Nothing started.', /Typed\. Saved/);
});

test("the user's own settings reach the command line, and a workspace's do not", async () => {
  await deputy();
  await configure({ 'deputy.review.baseBranch': 'theirs' }, vscode.ConfigurationTarget.Workspace);
  await configure({ 'deputy.verify.commands': ['make check'] });
  const shared = () => readFileSync(editorShareFile(), 'utf8');
  await until(() => shared().includes('make check'));
  assert.deepEqual(JSON.parse(shared()).settings, {
    'deputy.model': 'scripted',
    'deputy.verify.commands': ['make check'],
  });
});
