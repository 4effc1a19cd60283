import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Model } from '../../../src/models/model';
import { ModelProvider } from './provider';
import { nextTurn } from './script';

/** Slow enough to watch. */
const WORD_MS = 40;

let calls = 0;

const model: Model = {
  id: 'scripted-demo',
  name: 'Demo (scripted)',
  vendor: 'scripted-demo',
  family: 'scripted',
  maxInputTokens: 128_000,
  countTokens: async (text) => Math.ceil(text.length / 4),
  async *send(request, signal) {
    const turn = nextTurn(request);
    for (const text of turn.says.split(/(?<= )/)) {
      await sleep(WORD_MS, undefined, { signal });
      yield { kind: 'text', text };
    }
    for (const [name, input] of turn.calls)
      yield { kind: 'tool-call', callId: `demo-${++calls}`, name, input };
  },
};

export function activate(context: vscode.ExtensionContext): void {
  const provider = new ModelProvider([]);
  context.subscriptions.push(vscode.lm.registerLanguageModelChatProvider(model.vendor, provider));
  provider.serve([model]);
}
