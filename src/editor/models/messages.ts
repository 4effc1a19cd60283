import * as vscode from 'vscode';
import type { ModelMessage, ModelPart } from '../../models/model';

export function toEditorMessage(message: ModelMessage): vscode.LanguageModelChatMessage {
  if (message.role === 'user') return vscode.LanguageModelChatMessage.User(message.text);
  if (message.role === 'results') {
    return vscode.LanguageModelChatMessage.User(
      message.results.map(
        ({ callId, text }) =>
          new vscode.LanguageModelToolResultPart(callId, [new vscode.LanguageModelTextPart(text)]),
      ),
    );
  }
  const parts: ModelPart[] = message.calls.map((call) => ({ kind: 'tool-call', ...call }));
  if (message.text.trim()) parts.unshift({ kind: 'text', text: message.text });
  return vscode.LanguageModelChatMessage.Assistant(parts.map(toEditorPart));
}

/** Other extensions can use a connected model too, and their messages may mix results with text. */
export function fromEditorMessage({ role, content }: vscode.LanguageModelChatRequestMessage): ModelMessage[] {
  const text = textIn(content);
  if (role === vscode.LanguageModelChatMessageRole.Assistant) {
    const calls = content
      .filter((part) => part instanceof vscode.LanguageModelToolCallPart)
      .map(({ callId, name, input }) => ({ callId, name, input }));
    return [{ role: 'assistant', text, calls }];
  }
  const results = content
    .filter((part) => part instanceof vscode.LanguageModelToolResultPart)
    .map((part) => ({ callId: part.callId, text: textIn(part.content) }));
  const messages: ModelMessage[] = results.length > 0 ? [{ role: 'results', results }] : [];
  return text ? [...messages, { role: 'user', text }] : messages;
}

export function toEditorPart(
  part: ModelPart,
): vscode.LanguageModelTextPart | vscode.LanguageModelToolCallPart {
  return part.kind === 'text'
    ? new vscode.LanguageModelTextPart(part.text)
    : new vscode.LanguageModelToolCallPart(part.callId, part.name, Object(part.input));
}

/** Undefined for thinking, data and whatever else a stream may carry. Class names are minified. */
export function fromEditorPart(part: unknown): ModelPart | undefined {
  if (part instanceof vscode.LanguageModelTextPart) return { kind: 'text', text: part.value };
  if (!(part instanceof vscode.LanguageModelToolCallPart)) return undefined;
  return { kind: 'tool-call', callId: part.callId, name: part.name, input: part.input };
}

export function textIn(parts: readonly unknown[]): string {
  return parts.map((part) => (part instanceof vscode.LanguageModelTextPart ? part.value : '')).join('');
}
