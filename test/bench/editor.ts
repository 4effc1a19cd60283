// Runs in the editor's extension host, and leaves its figures in the workspace's git directory.
import assert from 'node:assert/strict';
import type { ChildProcess } from 'node:child_process';
import channels from 'node:diagnostics_channel';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { DeputyApi } from '../../src/contract/api';
import { configure, deputy, repository, script, test } from '../host/harness';
import { call, report, say } from '../support/scripted-model';
import { pathOf } from './generate';
import { median, Samples } from './measure';

const figures: Record<string, number> = {};
const record = (more: Record<string, number>) =>
  repository().write({ '.git/figures.json': JSON.stringify(Object.assign(figures, more)) });
const ROUNDS = 12;

test('activation', async () => {
  await sleep(5_000);
  assert.equal(vscode.extensions.getExtension('deputy.deputy')!.isActive, false);
  const opened = { processes: 0, sockets: 0 };
  // The editor starts processes of its own here, and a process has its name only a moment later.
  channels.subscribe('child_process', (message) =>
    setImmediate(
      () => (opened.processes += Number((message as { process: ChildProcess }).process.spawnfile === 'git')),
    ),
  );
  channels.subscribe('net.client.socket', () => opened.sockets++);
  const start = performance.now();
  await deputy();
  const activation = performance.now() - start;
  await sleep(2_000);
  record({ activation, ...opened });
});

test('a round', async () => {
  const api = await deputy<DeputyApi>();
  const samples = new Samples();
  let [unread, last] = [0, 0];
  await script(({ round, tools }) => {
    if (tools.length === 0) return say('Yes.');
    if (round > 0) samples.add('round', performance.now() - last);
    last = performance.now();
    return round < ROUNDS ? call('read_file', { path: pathOf((unread += 53)) }) : report('Done.');
  });
  const [model] = await vscode.lm.selectChatModels({ vendor: 'scripted' });
  for (let task = 0; task < 5; task++) {
    for (let round = 0; round < ROUNDS; round++) {
      await samples.time('bare', async () => {
        const { text } = await model!.sendRequest([vscode.LanguageModelChatMessage.User('Ready?')]);
        for await (const part of text) assert.ok(part);
      });
    }
    const [ended] = await api.wait([
      (await api.delegate({ description: 'Read', prompt: 'Read.', agent: 'explorer' })).id,
    ]);
    assert.equal(ended!.status, 'completed');
  }
  record(samples.medians());
});

const stalls: number[] = [];
let calm: number | undefined;
let peak = 0;

for (const run of [1, 2, 3]) {
  test(`32 children streaming, run ${run}`, async () => {
    const api = await deputy<DeputyApi>();
    await configure({ 'deputy.maxParallel': 32 });
    await script(async function* ({ round }) {
      for (let chunk = 0; chunk < 100; chunk++) yield (await sleep(30), say('some more words '));
      yield round < 3 ? call('read_file', { path: pathOf(round) }) : report('Done.');
    });
    await vscode.commands.executeCommand('deputy.showTask');
    await sleep(5_000);

    calm ??= process.memoryUsage.rss();
    const sampling = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 50);
    const delay = monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    const request = { description: 'Stream', prompt: 'Talk.', agent: 'explorer' };
    const tasks = await Promise.all(Array.from({ length: 32 }, () => api.delegate(request)));
    await vscode.commands.executeCommand('deputy.showTask', tasks[0]!.id);
    const ended = await api.wait(tasks.map(({ id }) => id));
    delay.disable();
    clearInterval(sampling);
    assert.ok(ended.every(({ status }) => status === 'completed'));
    stalls.push(delay.max / 1e6);
    record({ memory: (peak - calm) / 2 ** 20, stall: median(stalls), worstStall: Math.max(...stalls) });
  });
}
