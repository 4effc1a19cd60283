import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { deputy, repository, test } from './harness';

test('activation leaves the repository alone, and registers every declared command', async () => {
  await deputy();
  const { commands } = vscode.extensions.getExtension('deputy.deputy')!.packageJSON.contributes;
  const known = await vscode.commands.getCommands();
  assert.deepEqual(
    commands.filter(({ command }: { command: string }) => !known.includes(command)),
    [],
  );
  assert.equal(repository().has('.git/deputy'), false);
});
