import * as vscode from 'vscode';
import { callsOf, textsOf } from '../../models/model';
import type { AssistantMessage, Model, ModelMessage, ModelRequest } from '../../models/model';
import { estimateTokens } from '../../models/tokens';
import { signalOf } from '../chat/signal';
import { fromEditorMessage } from './messages';

const ANSWERS_KEPT = 500;

interface Offered {
  list(): Promise<(Model & { maxOutputTokens: number })[]>;
  onDidChange?: vscode.Event<void>;
}

/** Offers models to the editor's chat and to other extensions, through `vscode.lm`. */
export function providerOf(models: Offered): vscode.LanguageModelChatProvider {
  // The editor hands back only text and calls, and many models want their signatures too.
  const answers = new Map<string | undefined, AssistantMessage>();
  const keep = (answer: AssistantMessage): void => {
    const [call] = callsOf(answer);
    if (call) answers.set(call.callId, answer);
    if (answers.size > ANSWERS_KEPT) answers.delete(answers.keys().next().value);
  };
  const asGiven = (message: ModelMessage): ModelMessage => {
    if (message.role !== 'assistant') return message;
    const kept = answers.get(callsOf(message)[0]?.callId);
    // Some servers number their calls from 1 in every conversation.
    return kept && signOf(kept) === signOf(message) ? kept : message;
  };
  const find = async (id: string): Promise<Model> => {
    const model = (await models.list()).find((each) => each.id === id);
    if (!model) throw vscode.LanguageModelError.NotFound(`${id} has been disconnected.`);
    return model;
  };

  return {
    onDidChangeLanguageModelChatInformation: models.onDidChange,

    provideLanguageModelChatInformation: async () =>
      (await models.list()).map(({ id, name, family, maxInputTokens, maxOutputTokens }) => ({
        ...{ id, name, family, maxInputTokens, maxOutputTokens },
        version: '1',
        capabilities: { toolCalling: true },
        // Puts it in the chat's model picker.
        isUserSelectable: true,
      })),

    async provideLanguageModelChatResponse({ id }, messages, options, progress, token): Promise<void> {
      const model = await find(id);
      const request: ModelRequest = {
        messages: messages.flatMap(fromEditorMessage).map(asGiven),
        tools: (options.tools ?? []).map((tool) => ({
          ...tool,
          inputSchema: tool.inputSchema ?? { type: 'object' },
        })),
        toolRequired: options.toolMode === vscode.LanguageModelChatToolMode.Required,
        modelOptions: options.modelOptions,
      };
      for await (const event of model.send(request, signalOf(token))) {
        if (event.kind === 'text') progress.report(new vscode.LanguageModelTextPart(event.text));
        if (event.kind !== 'answer') continue;
        if (event.answer.stop === 'length') throw new Error('Response too long.');
        if (event.answer.stop === 'filtered')
          throw new Error("The provider's content filter stopped the answer.");
        keep({ role: 'assistant', ...event.answer, model: { vendor: model.vendor, id } });
        for (const { callId, name, input } of callsOf(event.answer)) {
          progress.report(new vscode.LanguageModelToolCallPart(callId, name, Object(input)));
        }
      }
    },

    provideTokenCount: async (_model, text) =>
      estimateTokens(typeof text === 'string' ? text : fromEditorMessage(text).flatMap(textsOf).join('')),
  };
}

const signOf = (message: AssistantMessage): string =>
  JSON.stringify(callsOf(message).map(({ callId, name, input }) => [callId, name, input]));
