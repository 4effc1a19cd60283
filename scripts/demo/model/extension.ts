import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { providerOf } from '../../../src/editor/models/provider';
import { streamOf, type Block, type Model, type ModelRequest } from '../../../src/models/model';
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
  // Anywhere but in the sample, it would pass for a model that works.
  const offered = vscode.workspace.name?.startsWith('corner-shop')
    ? [{ ...model, maxOutputTokens: 8_000 }]
    : [];
  const changed = new vscode.EventEmitter<void>();
  const provider = providerOf({ list: async () => offered, onDidChange: changed.event });
  context.subscriptions.push(changed, vscode.lm.registerLanguageModelChatProvider(model.vendor, provider));
  changed.fire();
}
