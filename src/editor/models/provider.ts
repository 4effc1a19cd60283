import * as vscode from 'vscode';
import { textsOf } from '../../models/model';
import { estimateTokens } from '../../models/tokens';
import { modelIdOf, type Connection } from './connection';
import type { Connections } from './connections';
import { Endpoint } from './endpoint';
import { fromEditorMessage, toEditorPart } from './messages';
import { unmarkRequest } from './own-requests';

const MOST_OUTPUT_TOKENS = 16_384;

/** Offers the connected models through `vscode.lm`. */
export function providerOf(connections: Connections): vscode.LanguageModelChatProvider {
  return {
    onDidChangeLanguageModelChatInformation: connections.onDidChange,

    provideLanguageModelChatInformation: () => connections.list().map(informationOf),

    async provideLanguageModelChatResponse({ id }, messages, options, progress, token): Promise<void> {
      const connection = connections.list().find((each) => modelIdOf(each) === id);
      if (!connection) throw vscode.LanguageModelError.NotFound(`${id} has been disconnected.`);
      const own = unmarkRequest(options.modelOptions);
      const request = {
        messages: messages.flatMap(fromEditorMessage),
        tools: (options.tools ?? []).map((tool) => ({
          ...tool,
          inputSchema: tool.inputSchema ?? { type: 'object' },
        })),
        toolRequired: options.toolMode === vscode.LanguageModelChatToolMode.Required,
        modelOptions: own.options,
      };
      const cancellation = new AbortController();
      const listening = token.onCancellationRequested(() => cancellation.abort());
      try {
        const endpoint = new Endpoint(connection.baseUrl, await connections.keyFor(connection.baseUrl));
        const signal = AbortSignal.any([cancellation.signal, ...own.signals]);
        for await (const part of endpoint.send(connection.model, request, signal)) {
          progress.report(toEditorPart(part));
        }
      } finally {
        listening.dispose();
      }
    },

    // The protocol has no way to count tokens.
    provideTokenCount: async (_model, text) =>
      estimateTokens(typeof text === 'string' ? text : fromEditorMessage(text).flatMap(textsOf).join('')),
  };
}

function informationOf(connection: Connection): vscode.LanguageModelChatInformation {
  const maxOutputTokens = Math.min(Math.floor(connection.contextTokens / 8), MOST_OUTPUT_TOKENS);
  return {
    id: modelIdOf(connection),
    name: connection.model,
    family: connection.model,
    version: '1',
    detail: new URL(connection.baseUrl).host,
    maxInputTokens: connection.contextTokens - maxOutputTokens,
    maxOutputTokens,
    capabilities: { toolCalling: true },
  };
}
