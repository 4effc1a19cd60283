import * as vscode from 'vscode';
import type { Model } from '../../../src/models/model';
import { relayedModels } from './relay';
import { StrictProvider } from './strict-provider';

export interface ScriptedModels {
  /** Makes these the only models, each under its vendor, which package.json must declare. */
  serve(models: Model[]): void;
}

/** Host tests hand their models to what this returns. Browser tests serve theirs through a relay. */
export async function activate(context: vscode.ExtensionContext): Promise<ScriptedModels> {
  const providers = new Map<string, StrictProvider>();
  const serve = (models: Model[]) => {
    for (const { vendor } of models) {
      if (providers.has(vendor)) continue;
      providers.set(vendor, new StrictProvider());
      context.subscriptions.push(vscode.lm.registerLanguageModelChatProvider(vendor, providers.get(vendor)!));
    }
    for (const [vendor, provider] of providers)
      provider.serve(models.filter((model) => model.vendor === vendor));
  };
  const relay = process.env.DEPUTY_TEST_MODEL_RELAY;
  if (relay) serve(await relayedModels(relay));
  return { serve };
}
