import * as vscode from 'vscode';
import type { Block, ModelMessage } from '../../models/model';

export function toEditorMessage(message: ModelMessage): vscode.LanguageModelChatMessage {
  if ('text' in message) return vscode.LanguageModelChatMessage.User(message.text);
  if (message.role === 'results') {
    return vscode.LanguageModelChatMessage.User(
      message.results.map(
        ({ callId, text }) =>
          new vscode.LanguageModelToolResultPart(callId, [new vscode.LanguageModelTextPart(text)]),
      ),
    );
  }
  const parts: Block[] = message.blocks.filter((block) => block.kind === 'tool-call');
  const text = message.blocks.map((block) => (block.kind === 'text' ? block.text : '')).join('');
  if (text.trim()) parts.unshift({ kind: 'text', text });
  return vscode.LanguageModelChatMessage.Assistant(parts.map(toEditorPart));
}

/** Other extensions can use a connected model too, and their messages may mix results with text. */
export function fromEditorMessage({ role, content }: vscode.LanguageModelChatRequestMessage): ModelMessage[] {
  const text = textIn(content);
  if (role === vscode.LanguageModelChatMessageRole.Assistant) {
    return [{ role: 'assistant', blocks: content.flatMap((part) => fromEditorPart(part) ?? []) }];
  }
  const results = content
    .filter((part) => part instanceof vscode.LanguageModelToolResultPart)
    .map((part) => ({ callId: part.callId, text: textIn(part.content) }));
  const messages: ModelMessage[] = results.length > 0 ? [{ role: 'results', results }] : [];
  return text ? [...messages, { role: 'user', text }] : messages;
}

export function toEditorPart(part: Block): vscode.LanguageModelTextPart | vscode.LanguageModelToolCallPart {
  return part.kind !== 'tool-call'
    ? new vscode.LanguageModelTextPart(part.text)
    : new vscode.LanguageModelToolCallPart(part.callId, part.name, Object(part.input));
}

/** Undefined for thinking, data and whatever else a stream may carry. Class names are minified. */
export function fromEditorPart(part: unknown): Block | undefined {
  if (part instanceof vscode.LanguageModelTextPart) return { kind: 'text', text: part.value };
  if (!(part instanceof vscode.LanguageModelToolCallPart)) return undefined;
  return { kind: 'tool-call', callId: part.callId, name: part.name, input: part.input };
}

export function textIn(parts: readonly unknown[]): string {
  return parts.map((part) => (part instanceof vscode.LanguageModelTextPart ? part.value : '')).join('');
}
