import * as vscode from 'vscode';
import { messageOf } from '../../contract/errors';
import { ownTurn } from '../../contract/stagger';
import { ModelError } from '../../models/failures';
import { streamOf, withRulesInline } from '../../models/model';
import type { Block, Model, ModelRequest, Models } from '../../models/model';
import { tokenOf } from './cancellation';
import { troubleOf } from './errors';
import { fromEditorPart, toEditorMessage } from './messages';
import { markRequest, OWN_VENDOR } from './own-requests';

/** For this long after activation, an empty list may only mean that providers are still starting. */
const STARTING_MS = 3_000;
/** Stands in when a provider declares no size. */
const ASSUMED_INPUT_TOKENS = 32_000;
const JUSTIFICATION = 'Deputy runs the tasks that you delegate on this model.';

/** The editor's language models, as the engine sees them. */
export class EditorModels implements Models, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscription = vscode.lm.onDidChangeChatModels(() => this.changed.fire());
  private readonly startingUntil = performance.now() + STARTING_MS;

  async list(): Promise<Model[]> {
    for (;;) {
      const models = (await vscode.lm.selectChatModels()).filter(callsTools).map(adapt);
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

/** `capabilities` exists at run time but not in the stable types. */
function callsTools(
  chat: vscode.LanguageModelChat & { capabilities?: { supportsToolCalling?: boolean } },
): boolean {
  return chat.capabilities?.supportsToolCalling !== false;
}

function adapt(chat: vscode.LanguageModelChat): Model {
  const { id, name, vendor, family } = chat;
  return {
    id,
    name,
    vendor,
    family,
    maxInputTokens: chat.maxInputTokens || ASSUMED_INPUT_TOKENS,
    countTokens: async (text) => chat.countTokens(text),
    send: (request, signal, onAccepted) => streamOf(send(chat, request, signal, onAccepted)),
  };
}

async function* send(
  chat: vscode.LanguageModelChat,
  request: ModelRequest,
  signal: AbortSignal,
  onAccepted?: () => void,
): AsyncIterable<Block> {
  const { tools, toolRequired, modelOptions } = request;
  const messages = withRulesInline(request);
  await ownTurn();
  const { Auto, Required } = vscode.LanguageModelChatToolMode;
  const own = chat.vendor === OWN_VENDOR ? markRequest(modelOptions, signal) : undefined;
  const options = {
    justification: JUSTIFICATION,
    tools,
    toolMode: toolRequired ? Required : Auto,
    modelOptions: own?.options ?? modelOptions,
  };
  const cancellation = tokenOf(signal);
  try {
    const response = await chat.sendRequest(messages.map(toEditorMessage), options, cancellation.token);
    onAccepted?.();
    for await (const each of response.stream) {
      const part = fromEditorPart(each);
      if (part) yield part;
    }
  } catch (error) {
    throw new ModelError(troubleOf(error), messageOf(error));
  } finally {
    cancellation.dispose();
    own?.forget();
  }
}
