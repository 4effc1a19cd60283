// Runs in the editor's extension host: what children cost the editor itself.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { DeputyApi } from '../../src/contract/api';
import { configure, deputy, script, test } from '../host/harness';
import { call, report, say } from '../support/scripted-model';
import { pathOf } from './generate';
import { job, quiet, record, timeOf, watch } from './measure';
import { median } from './tables.mjs';

const ROUNDS = 12;

async function readingRounds() {
  const api = await deputy<DeputyApi>();
  const [rounds, bare]: [number[], number[]] = [[], []];
  let [unread, last] = [0, 0];
  await script(({ round, tools }) => {
    if (tools.length === 0) return say('Yes.');
    if (round > 0) rounds.push(performance.now() - last);
    last = performance.now();
    return round < ROUNDS ? call('read_file', { path: pathOf((unread += 53)) }) : report('Done.');
  });
  const [model] = await vscode.lm.selectChatModels({ vendor: 'scripted' });
  const ask = async () => {
    const { text } = await model!.sendRequest([vscode.LanguageModelChatMessage.User('Ready?')]);
    for await (const part of text) assert.ok(part);
  };
  await quiet();
  for (let task = 0; task < 2; task++) {
    for (let round = 0; round < ROUNDS; round++) bare.push(await timeOf(ask));
    const { id } = await api.delegate({ description: 'Read', prompt: 'Read.', agent: 'explorer' });
    assert.equal((await api.wait([id]))[0]!.status, 'completed');
  }
  record({ round: median(rounds), 'bare round': median(bare) });
}

async function streaming() {
  const api = await deputy<DeputyApi>();
  await configure({ 'deputy.maxParallel': 32 });
  await script(async function* ({ round }) {
    for (let chunk = 0; chunk < 100; chunk++) yield (await sleep(30), say('some more words '));
    yield round < 2 ? call('read_file', { path: pathOf(round) }) : report('Done.');
  });
  await vscode.commands.executeCommand('deputy.showTask');
  await sleep(1_000);
  await quiet();

  const calm = process.memoryUsage.rss();
  let peak = calm;
  const sampling = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 50);
  const { stall } = await watch(async () => {
    const request = { description: 'Stream', prompt: 'Talk.', agent: 'explorer' };
    const tasks = await Promise.all(Array.from({ length: 32 }, () => api.delegate(request)));
    await vscode.commands.executeCommand('deputy.showTask', tasks[0]!.id);
    const ended = await api.wait(tasks.map(({ id }) => id));
    assert.ok(ended.every(({ status }) => status === 'completed'));
  });
  clearInterval(sampling);
  record({ memory: (peak - calm) / 2 ** 20, 'stream stall': stall });
}

if (job.rows.includes('round')) test('round', readingRounds);
if (job.rows.includes('stream')) test('stream', streaming);
