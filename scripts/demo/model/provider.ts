import * as vscode from 'vscode';
import { callsOf, type Block, type Model, type ModelMessage } from '../../../src/models/model';

type Reply = vscode.Progress<vscode.LanguageModelResponsePart>;

/** Puts models written against Deputy's `Model` behind the editor's own `vscode.lm`. */
export class ModelProvider implements vscode.LanguageModelChatProvider {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeLanguageModelChatInformation = this.changed.event;

  constructor(private models: Model[]) {}

  serve(models: Model[]): void {
    this.models = models;
    this.changed.fire();
  }

  provideLanguageModelChatInformation(): vscode.LanguageModelChatInformation[] {
    return this.models.map(({ id, name, family, maxInputTokens }) => ({
      id,
      name,
      family,
      maxInputTokens,
      maxOutputTokens: 8_000,
      version: '1',
      capabilities: { toolCalling: true },
      // Puts it in the chat's model picker, which @deputy needs.
      isUserSelectable: true,
    }));
  }

  async provideLanguageModelChatResponse(
    { id }: vscode.LanguageModelChatInformation,
    messages: readonly vscode.LanguageModelChatRequestMessage[],
    options: vscode.ProvideLanguageModelChatResponseOptions,
    reply: Reply,
    token: vscode.CancellationToken,
  ): Promise<void> {
    const stop = new AbortController();
    const cancellation = token.onCancellationRequested(() => stop.abort());
    const request = {
      messages: messages.map(toModelMessage),
      tools: (options.tools ?? []).map((tool) => ({ ...tool, inputSchema: tool.inputSchema ?? {} })),
      toolRequired: options.toolMode === vscode.LanguageModelChatToolMode.Required,
      modelOptions: options.modelOptions,
    };
    try {
      for await (const event of this.model(id).send(request, stop.signal)) {
        if (event.kind === 'text') reply.report(new vscode.LanguageModelTextPart(event.text));
        for (const { callId, name, input } of event.kind === 'answer' ? callsOf(event.answer) : []) {
          reply.report(new vscode.LanguageModelToolCallPart(callId, name, input as object));
        }
      }
    } finally {
      cancellation.dispose();
    }
  }

  provideTokenCount(
    { id }: vscode.LanguageModelChatInformation,
    text: string | vscode.LanguageModelChatRequestMessage,
  ): Promise<number> {
    return this.model(id).countTokens(typeof text === 'string' ? text : textIn(text.content));
  }

  private model(id: string): Model {
    const model = this.models.find((each) => each.id === id);
    if (!model) throw vscode.LanguageModelError.NotFound(`There is no model ${id}.`);
    return model;
  }
}

function toModelMessage({ role, content }: vscode.LanguageModelChatRequestMessage): ModelMessage {
  if (role === vscode.LanguageModelChatMessageRole.Assistant) {
    const calls = content
      .filter((part) => part instanceof vscode.LanguageModelToolCallPart)
      .map(({ callId, name, input }): Block => ({ kind: 'tool-call', callId, name, input }));
    return { role: 'assistant', blocks: [{ kind: 'text', text: textIn(content) }, ...calls] };
  }
  const results = content
    .filter((part) => part instanceof vscode.LanguageModelToolResultPart)
    .map((result) => ({ callId: result.callId, text: textIn(result.content) }));
  if (results.length === 0) return { role: 'user', text: textIn(content) };
  if (results.length < content.length) throw new Error('A message with tool results may hold nothing else.');
  return { role: 'results', results };
}

function textIn(parts: readonly unknown[]): string {
  return parts.map((part) => (part instanceof vscode.LanguageModelTextPart ? part.value : '')).join('');
}
