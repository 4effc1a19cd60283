import * as vscode from 'vscode';
import { keyOf, reminder, textOf, withRulesInline } from '../../models/model';
import type { AssistantMessage, Block, ModelMessage, ModelRef, ModelRequest } from '../../models/model';
import { routesByText } from './copilot';
import { blockOf, partsOf, textIn } from './parts';

const GO_ON = reminder('Those are the results of your tool calls. Go on with the coding task above.');

export function toEditorMessages(request: ModelRequest, model: ModelRef): vscode.LanguageModelChatMessage[] {
  return (
    withRulesInline(request)
      // After all results, not only the last, so that each request begins with the one before and hits the cache.
      .flatMap((message) => (message.role === 'results' && routesByText(model) ? [message, GO_ON] : message))
      .map((message) => toEditorMessage(message, model))
  );
}

function toEditorMessage(message: ModelMessage, model: ModelRef): vscode.LanguageModelChatMessage {
  const { User, Assistant } = vscode.LanguageModelChatMessage;
  if (message.role === 'assistant') {
    return Assistant(replayed(message, model).flatMap(partsOf) as Parameters<typeof Assistant>[0]);
  }
  if (message.role !== 'results') return User(message.text);
  return User(
    message.results.map(
      ({ callId, text }) =>
        new vscode.LanguageModelToolResultPart(callId, [new vscode.LanguageModelTextPart(text)]),
    ),
  );
}

/** Thinking goes back only to the model that signed it. An older Copilot keeps one text, so all are joined. */
function replayed(message: AssistantMessage, model: ModelRef): Block[] {
  const isOwn = message.model !== undefined && keyOf(message.model) === keyOf(model);
  const firstText = message.blocks.find(({ kind }) => kind === 'text');
  const text = textOf(message);
  return message.blocks.flatMap((block): Block[] => {
    if (block.kind === 'text') return block === firstText && text.trim() ? [{ kind: 'text', text }] : [];
    return block.kind === 'tool-call' || isOwn ? [block] : [];
  });
}

/** The messages of the editor's chat and of other extensions may mix results with text. */
export function fromEditorMessage({ role, content }: vscode.LanguageModelChatRequestMessage): ModelMessage[] {
  if (role === vscode.LanguageModelChatMessageRole.Assistant) {
    const blocks = content.flatMap((part) => blockOf(part) ?? []);
    return [{ role: 'assistant', blocks: blocks.filter(({ kind }) => kind !== 'thinking') }];
  }
  const text = textIn(content);
  const results = content
    .filter((part) => part instanceof vscode.LanguageModelToolResultPart)
    .map((part) => ({ callId: part.callId, text: textIn(part.content) }));
  const messages: ModelMessage[] = results.length > 0 ? [{ role: 'results', results }] : [];
  return text ? [...messages, { role: 'user', text }] : messages;
}
