// Runs in the editor's extension host, before anything else.
import assert from 'node:assert/strict';
import type { ChildProcess } from 'node:child_process';
import channels from 'node:diagnostics_channel';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { deputy, test } from '../host/harness';
import { quiet, record, timeOf } from './measure';

const isDeputys = ({ spawnfile, spawnargs }: ChildProcess) =>
  spawnfile === 'git' || spawnargs.some((arg) => arg.endsWith('launcher.js'));

test('activation', async () => {
  await quiet();
  assert.equal(vscode.extensions.getExtension('deputy.deputy')!.isActive, false);
  let opened = 0;
  // The editor starts processes of its own here, and a process has its name only a moment later.
  channels.subscribe('child_process', (message) =>
    setImmediate(() => (opened += Number(isDeputys((message as { process: ChildProcess }).process)))),
  );
  channels.subscribe('net.client.socket', () => opened++);
  const activation = await timeOf(deputy);
  await sleep(1_000);
  record({ activation, opened });
  // The editor looks for the workspace's tasks once, soon after it starts. That stall is not Deputy's.
  await vscode.tasks.fetchTasks();
});
