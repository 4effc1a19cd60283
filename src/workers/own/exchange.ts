import type { Usage } from '../../contract/transcript';
import { askWithRetries } from '../../models/ask-with-retries';
import { callsOf, textsOf, type ModelMessage, type ToolCall, type ToolSpec } from '../../models/model';
import { estimateTokens } from '../../models/tokens';
import type { Assignment, ChildHost } from '../worker';
import type { Conversation } from './conversation';

export interface Answer {
  text: string;
  calls: ToolCall[];
}

/** A child's requests to its model, with what they cost and what the user sees of them. */
export class Exchange {
  readonly usage: Usage = { rounds: 0, requests: 0, tokens: 0 };
  private readonly modelOptions?: Record<string, unknown>;

  constructor(
    { modelOptions, reasoningEffort }: Assignment,
    private readonly host: ChildHost,
    private readonly conversation: Conversation,
  ) {
    this.modelOptions = reasoningEffort ? { ...modelOptions, reasoningEffort } : modelOptions;
  }

  /** Plays one round, and adds the answer to the conversation. */
  async ask(
    tools: ToolSpec[],
    { toolRequired, closing }: { toolRequired: boolean; closing: ModelMessage[] },
  ): Promise<Answer> {
    const { host, conversation, usage, modelOptions } = this;
    usage.rounds++;
    host.onEvent({ kind: 'action', text: 'Thinking' });
    const streamed = await askWithRetries({
      traffic: host.traffic,
      signal: host.signal,
      model: () => host.model(),
      reselectModel: () => host.reselectModel(),
      request: async (model, hints) => {
        const messages = await conversation.fit(model, tools, [...hints, ...closing]);
        return { messages, tools, toolRequired, modelOptions };
      },
      onOverflow: () => conversation.overflowed(),
      onText: (text) => host.onEvent({ kind: 'delta', text }),
      onWait: (on) => host.onEvent({ kind: 'waiting', on }),
      onRetry: (text) => host.onEvent({ kind: 'entry', entry: { kind: 'notice', text } }),
      onAttempt: ({ text, answer }, request) => {
        usage.requests++;
        usage.tokens += conversation.tokens.total([...request.tools, ...request.messages]);
        usage.tokens += estimateTokens(
          textsOf({ role: 'assistant', blocks: answer?.blocks ?? [{ kind: 'text', text }] }).join(''),
        );
        if (text.trim()) host.onEvent({ kind: 'entry', entry: { kind: 'text', text } });
        host.onEvent({ kind: 'usage', usage: { ...usage } });
      },
    });

    const message = { ...streamed.message, blocks: conversation.withUniqueIds(streamed.message.blocks) };
    const answer = { text: streamed.text, calls: callsOf(message) };
    conversation.add(message);
    for (const { callId, name, input } of answer.calls) {
      host.onEvent({ kind: 'entry', entry: { kind: 'tool-call', callId, tool: name, input } });
    }
    return answer;
  }
}
