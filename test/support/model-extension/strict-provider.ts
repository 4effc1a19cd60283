// Keeps the rules of Copilot 0.67's provider, and of the models behind it that sign their thinking.
import * as vscode from 'vscode';
import { DataPart, ThinkingPart } from '../../../src/editor/models/parts';
import { callsOf, REMINDER_PREFIX, textsOf } from '../../../src/models/model';
import type { Answer, Block, Model, ModelMessage, ModelRequest } from '../../../src/models/model';

type Message = vscode.LanguageModelChatRequestMessage;
type Options = vscode.ProvideLanguageModelChatResponseOptions & { includeEncryptedThinking?: boolean };

const {
  LanguageModelTextPart: Text,
  LanguageModelToolCallPart: Call,
  LanguageModelToolResultPart: Result,
} = vscode;
const CREDITS_PER_DOLLAR = 100;

const isAssistant = ({ role }: Message) => role === vscode.LanguageModelChatMessageRole.Assistant;
const textIn = (parts: readonly unknown[]) =>
  parts.map((part) => (part instanceof Text ? part.value : '')).join('');
const callsIn = (parts: readonly unknown[]) => parts.filter((part) => part instanceof Call);
const tokensIn = (texts: string[]) => Math.ceil(texts.join('').length / 4);

/** A call's id names the model that made it, and is what the signature before it must be. */
const callIdFor = (model: string, serial: number) => `call_${serial}_${model.replace(/\W/g, '')}`;
const isCallOf = (model: string, id: string) => id.replace(/^call_\d+/, 'call_0') === callIdFor(model, 0);

/** Puts scripted models behind the editor's own `vscode.lm`. */
export class StrictProvider implements vscode.LanguageModelChatProvider {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeLanguageModelChatInformation = this.changed.event;
  private models: Model[] = [];
  private calls = 0;

  serve(models: Model[]): void {
    this.models = models;
    this.changed.fire();
  }

  provideLanguageModelChatInformation(): vscode.LanguageModelChatInformation[] {
    return this.models.map(({ id, name, family, maxInputTokens, billedByRequest, price }) => ({
      id,
      name,
      family,
      maxInputTokens,
      maxOutputTokens: 8_000,
      version: '1',
      capabilities: { toolCalling: true },
      // Puts it in the chat's model picker, which @deputy needs.
      isUserSelectable: true,
      pricing: billedByRequest === undefined ? price && 'AICs/1M tokens' : `${billedByRequest}x`,
      inputCost: price && price.input * CREDITS_PER_DOLLAR,
      outputCost: price && price.output * CREDITS_PER_DOLLAR,
    }));
  }

  async provideLanguageModelChatResponse(
    { id }: vscode.LanguageModelChatInformation,
    messages: readonly Message[],
    options: Options,
    reply: vscode.Progress<unknown>,
    token: vscode.CancellationToken,
  ): Promise<void> {
    const model = this.model(id);
    const broken = brokenRule(id, messages, options);
    if (broken) throw new Error(broken);
    const request: ModelRequest = {
      messages: messages.map(toModelMessage),
      tools: (options.tools ?? []).map((tool) => ({ ...tool, inputSchema: tool.inputSchema ?? {} })),
      toolRequired: options.toolMode === vscode.LanguageModelChatToolMode.Required,
      modelOptions: options.modelOptions,
    };
    const stop = new AbortController();
    const cancellation = token.onCancellationRequested(() => stop.abort());
    try {
      for await (const event of model.send(request, stop.signal)) {
        if (event.kind === 'text') reply.report(new Text(event.text));
        if (event.kind === 'thinking') reply.report(new ThinkingPart!(event.text, 'thought'));
        if (event.kind === 'answer')
          this.ending(id, request, event.answer, options).forEach((part) => reply.report(part));
      }
    } catch (error) {
      // At the length limit, Copilot returns as if all were well.
      if (!/Response too long/.test(String(error))) throw error;
    } finally {
      cancellation.dispose();
    }
  }

  provideTokenCount({ id }: vscode.LanguageModelChatInformation, text: string | Message): Promise<number> {
    return this.model(id).countTokens(typeof text === 'string' ? text : textIn(text.content));
  }

  /** The signature, the calls and, unless the answer was cut off, the usage. */
  private ending(model: string, request: ModelRequest, answer: Answer, options: Options): unknown[] {
    const calls = callsOf(answer).map(
      ({ name, input }) => new Call(callIdFor(model, ++this.calls), name, Object(input)),
    );
    const signed = calls[0] && options.includeEncryptedThinking;
    const usage = {
      prompt_tokens:
        answer.usage?.inputTokens ??
        tokensIn([JSON.stringify(request.tools), ...request.messages.flatMap(textsOf)]),
      completion_tokens: answer.usage?.outputTokens ?? tokensIn(textsOf({ role: 'assistant', ...answer })),
      prompt_tokens_details: { cached_tokens: answer.usage?.cachedTokens ?? 0 },
    };
    return [
      ...(signed ? [new ThinkingPart!('', 'thought', { encrypted_content: calls[0]!.callId })] : []),
      ...calls,
      ...(answer.stop === 'length' ? [] : [new DataPart!(Buffer.from(JSON.stringify(usage)), 'usage')]),
    ];
  }

  private model(id: string): Model {
    const model = this.models.find((each) => each.id === id);
    if (!model) throw new Error(`Endpoint not found for model ${id}`);
    return model;
  }
}

/** The scripted model itself checks the tools, the size, and that each call has its result. */
function brokenRule(model: string, messages: readonly Message[], options: Options): string | undefined {
  const lastOfUser = messages.findLast((message) => !isAssistant(message));
  if (model === 'auto' && !textIn(lastOfUser?.content ?? []).trim()) {
    return 'Auto mode needs a prompt or a command to route a request.';
  }
  if (options.toolMode === vscode.LanguageModelChatToolMode.Required && options.tools!.length > 1) {
    return 'LanguageModelChatToolMode.Required is not supported with more than one tool';
  }
  const lastPrompt = messages.findLastIndex((message) => {
    const text = textIn(message.content);
    return !isAssistant(message) && text && !text.startsWith(REMINDER_PREFIX);
  });
  for (const [index, { content }] of messages.entries()) {
    const [call] = callsIn(content);
    if (call && !messages[index + 1]?.content.every((part) => part instanceof Result)) {
      return 'Invalid request: a tool call must be followed by a message of results alone.';
    }
    // Copilot drops thinking that has no id.
    const signatures = content.flatMap((part) =>
      part instanceof ThinkingPart! && part.id ? (part.metadata?.encrypted_content ?? []) : [],
    );
    const expected = call && isCallOf(model, call.callId) ? call.callId : '';
    // A signature is needed only since the last prompt, and must be right anywhere.
    if (signatures.join() !== expected && (index > lastPrompt || signatures.length > 0)) {
      return "Request Failed: 400 A signature is missing, or is another model's.";
    }
  }
  return undefined;
}

function toModelMessage(message: Message): ModelMessage {
  const { content } = message;
  if (isAssistant(message)) {
    const calls = callsIn(content).map(({ callId, name, input }): Block => ({
      kind: 'tool-call',
      callId,
      name,
      input,
    }));
    return { role: 'assistant', blocks: [{ kind: 'text', text: textIn(content) }, ...calls] };
  }
  const results = content
    .filter((part) => part instanceof Result)
    .map((result) => ({ callId: result.callId, text: textIn(result.content) }));
  return results.length > 0 ? { role: 'results', results } : { role: 'user', text: textIn(content) };
}
