import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { streamOf, type Block, type Model, type ModelRequest } from '../../../src/models/model';
import { ModelProvider } from './provider';
import { nextTurn } from './script';

/** Slow enough to watch. */
const WORD_MS = 40;

let calls = 0;

async function* play(request: ModelRequest, signal: AbortSignal): AsyncIterable<Block> {
  const turn = nextTurn(request);
  for (const text of turn.says.split(/(?<= )/)) {
    await sleep(WORD_MS, undefined, { signal });
    yield { kind: 'text', text };
  }
  for (const [name, input] of turn.calls) yield { kind: 'tool-call', callId: `demo-${++calls}`, name, input };
}

const model: Model = {
  id: 'scripted-demo',
  name: 'Demo (scripted)',
  vendor: 'scripted-demo',
  family: 'scripted',
  maxInputTokens: 128_000,
  countTokens: async (text) => Math.ceil(text.length / 4),
  send: (request, signal) => streamOf(play(request, signal)),
};

export function activate(context: vscode.ExtensionContext): void {
  const provider = new ModelProvider([]);
  context.subscriptions.push(vscode.lm.registerLanguageModelChatProvider(model.vendor, provider));
  provider.serve([model]);
}
