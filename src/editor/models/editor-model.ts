import * as vscode from 'vscode';
import { messageOf } from '../../contract/errors';
import { ownTurn } from '../../contract/stagger';
import type { TokenUsage } from '../../contract/usage';
import { ModelError } from '../../models/failures';
import { keyOf } from '../../models/model';
import type { Block, Model, ModelRequest, StreamEvent } from '../../models/model';
import { tokenOf } from './cancellation';
import { billingOf, USAGE_TYPE, usageOf } from './copilot';
import { troubleOf } from './errors';
import { toEditorMessages } from './messages';
import { addPiece, blockOf, DataPart } from './parts';

/** Stands in when a provider declares no size. */
const ASSUMED_INPUT_TOKENS = 32_000;
const JUSTIFICATION = 'Deputy runs the tasks that you delegate on this model.';

/**
 * The models that have ended an answer with its usage. Copilot ends an answer that hit the length limit
 * as if it were whole, and the missing usage is the only sign.
 */
const givesUsage = new Set<string>();

/** One of the editor's language models, as the engine sees it. */
export function editorModel(chat: vscode.LanguageModelChat): Model {
  const { id, name, vendor, family } = chat;
  return {
    id,
    name,
    vendor,
    family,
    maxInputTokens: chat.maxInputTokens || ASSUMED_INPUT_TOKENS,
    ...billingOf(chat),
    countTokens: async (text) => chat.countTokens(text),
    send: (request, signal, onAccepted) => send(chat, request, signal, onAccepted),
  };
}

async function* send(
  chat: vscode.LanguageModelChat,
  request: ModelRequest,
  signal: AbortSignal,
  onAccepted?: () => void,
): AsyncIterable<StreamEvent> {
  await ownTurn();
  const { Auto, Required } = vscode.LanguageModelChatToolMode;
  const options = {
    justification: JUSTIFICATION,
    tools: request.tools,
    toolMode: request.toolRequired ? Required : Auto,
    modelOptions: request.modelOptions,
    // Without it, Copilot withholds the signatures that its models want back.
    includeEncryptedThinking: true,
  };
  const cancellation = tokenOf(signal);
  try {
    const response = await chat.sendRequest(toEditorMessages(request, chat), options, cancellation.token);
    onAccepted?.();
    yield* read(response.stream, keyOf(chat));
  } catch (error) {
    throw new ModelError(troubleOf(error), messageOf(error));
  } finally {
    cancellation.dispose();
  }
}

async function* read(stream: AsyncIterable<unknown>, model: string): AsyncIterable<StreamEvent> {
  const blocks: Block[] = [];
  let usage: TokenUsage | undefined;
  for await (const part of stream) {
    if (DataPart && part instanceof DataPart && part.mimeType === USAGE_TYPE) usage = usageOf(part.data);
    const piece = blockOf(part);
    if (piece) addPiece(blocks, piece);
    yield piece && piece.kind !== 'tool-call' && piece.text
      ? { kind: piece.kind, text: piece.text }
      : { kind: 'alive' };
  }
  if (usage) givesUsage.add(model);
  const wasCutOff = !usage && givesUsage.has(model);
  yield { kind: 'answer', answer: { blocks, usage, stop: wasCutOff ? 'length' : 'end' } };
}
