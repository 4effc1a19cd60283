import * as vscode from 'vscode';
import { SharedRuns } from '../../contract/shared-runs';
import { CONNECTED_VENDOR } from '../../models/connected/models';
import type { Model, Models } from '../../models/model';
import { registerIfSupported } from '../optional';
import type { Connections } from './connections';
import { answersExtensions } from './copilot';
import { editorModel } from './editor-model';

/** For this long after activation, an empty list may only mean that providers are still starting. */
const STARTING_MS = 3_000;

/** The editor's language models, then the connected ones, which Deputy calls directly. */
export class EditorModels implements Models, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscription: vscode.Disposable;
  /** The editor answers one such question at a time. */
  private readonly listings = new SharedRuns<void, Model[]>(listedByEditor);
  private readonly startingUntil = performance.now() + STARTING_MS;

  constructor(private readonly connections: Connections) {
    const fire = (): void => this.changed.fire();
    this.subscription = vscode.Disposable.from(
      connections.onDidChange(fire),
      registerIfSupported('language models', () => vscode.lm.onDidChangeChatModels(fire)),
    );
  }

  async list(): Promise<Model[]> {
    for (;;) {
      const models = (await Promise.all([this.listings.join(), this.connections.list()])).flat();
      const patience = this.startingUntil - performance.now();
      if (models.length > 0 || patience <= 0) return models;
      await this.nextChange(patience);
    }
  }

  dispose(): void {
    this.subscription.dispose();
    this.changed.dispose();
  }

  private nextChange(timeoutMs: number): Promise<void> {
    return new Promise((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        listening.dispose();
        resolve();
      };
      const timer = setTimeout(end, timeoutMs);
      const listening = this.onDidChange(end);
    });
  }
}

async function listedByEditor(): Promise<Model[]> {
  try {
    return (await vscode.lm.selectChatModels()).filter(isUsable).map(editorModel);
  } catch {
    // In some editors, `vscode.lm` is a stub.
    return [];
  }
}

/** `capabilities` exists at run time but not in the stable types. */
function isUsable(
  chat: vscode.LanguageModelChat & { capabilities?: { supportsToolCalling?: boolean } },
): boolean {
  return (
    chat.capabilities?.supportsToolCalling !== false &&
    chat.vendor !== CONNECTED_VENDOR &&
    answersExtensions(chat)
  );
}
