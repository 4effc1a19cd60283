import * as vscode from 'vscode';
import { ModelProvider } from '../../../scripts/demo/model/provider';
import { relayedModels } from './relay';

/** Host tests hand their models to the returned provider. Browser tests serve theirs through a relay. */
export async function activate(context: vscode.ExtensionContext) {
  const relay = process.env.DEPUTY_TEST_MODEL_RELAY;
  const provider = new ModelProvider(relay ? await relayedModels(relay) : []);
  context.subscriptions.push(vscode.lm.registerLanguageModelChatProvider('scripted', provider));
  return provider;
}
