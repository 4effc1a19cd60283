import { createHash } from 'node:crypto';
import { askWithRetries, type AskOptions } from '../../models/ask-with-retries';
import { ModelFailure } from '../../models/failures';
import { REMINDER_PREFIX, textsOf } from '../../models/model';
import type { AssistantMessage, Model, ModelMessage, ToolSpec } from '../../models/model';
import type { Assignment, ChildHost } from '../worker';
import { ContextRoom, type Plan } from './context-room';
import type { Conversation } from './conversation';
import { notesRequest, summaryText } from './summary';

/** Turns a child's conversation into requests to its model, and stores the answers. */
export class Requests {
  private readonly room: ContextRoom;
  /** The rules in a form that can be measured. */
  private readonly rules: ModelMessage;

  constructor(
    private readonly assignment: Assignment,
    private readonly host: ChildHost,
    private readonly conversation: Conversation,
    private readonly system: string,
  ) {
    this.room = new ContextRoom(conversation.history);
    this.rules = { role: 'user', text: system };
  }

  async nextAnswer(tools: ToolSpec[], { toolRequired = false } = {}): Promise<AssistantMessage> {
    const { host, conversation, room, system } = this;
    const { modelOptions, reasoningEffort } = this.assignment;
    let hinted: ModelMessage[] = [];
    const { message } = await this.ask({
      request: async (model, hints) => {
        if (hints !== hinted)
          for (const text of hints.flatMap(textsOf)) conversation.remind(text.slice(REMINDER_PREFIX.length));
        hinted = hints;
        const plan = await room.plan(model, [this.rules, ...tools]);
        if (plan) await this.summarise(model, plan);
        host.onEvent({ kind: 'action', text: 'Thinking' });
        const { messages } = conversation;
        room.sending([this.rules, ...tools, ...messages]);
        return {
          system,
          messages,
          tools,
          toolRequired,
          cacheKey: cacheKeyOf([this.rules, ...messages.slice(0, 1)]),
          modelOptions: reasoningEffort ? { ...modelOptions, reasoningEffort } : modelOptions,
        };
      },
      reselectModel: () => host.reselectModel(),
      onOverflow: () => room.overflowed(),
      onDelta: ({ kind, text }) => host.onEvent({ kind: 'delta', of: kind, text }),
      onRetry: (why) => conversation.tellUser(why),
      onAbandoned: (streamed) => {
        for (const kind of ['thinking', 'text'] as const) {
          if (streamed[kind]) conversation.add({ kind, text: streamed[kind], abandoned: true });
        }
      },
    });
    if (message.usage) room.answered(message.usage);
    return conversation.addAnswer(message);
  }

  private async summarise(model: Model, plan: Plan): Promise<void> {
    const { conversation, host } = this;
    const { kept, cutTo } = plan;
    const { replaced } = conversation.history.shortened(plan);
    let notes = '';
    if (replaced.some(({ role }) => role === 'assistant')) {
      host.onEvent({ kind: 'action', text: 'Summarising its earlier rounds' });
      const request = notesRequest(conversation.entries, replaced, plan);
      notes = await this.ask({ model: async () => model, request: async () => request }).then(
        ({ text }) => text,
        (error: unknown) => {
          if (!(error instanceof ModelFailure)) throw error;
          return '';
        },
      );
    }
    conversation.add({
      kind: 'summary',
      text: summaryText(conversation.entries, replaced, notes, plan),
      kept,
      cutTo,
    });
  }

  private ask(options: Partial<AskOptions> & Pick<AskOptions, 'request'>): ReturnType<typeof askWithRetries> {
    const { host } = this;
    return host.waitForModel(() =>
      askWithRetries({
        traffic: host.traffic,
        signal: host.signal,
        model: () => host.model(),
        onWait: (on) => host.onEvent({ kind: 'waiting', on }),
        onUsage: (usage) => host.onEvent({ kind: 'request', usage }),
        ...options,
      }),
    );
  }
}

/** A follow-up opens with the same words, and so finds the same cache. */
function cacheKeyOf(opening: ModelMessage[]): string {
  return createHash('sha256').update(opening.flatMap(textsOf).join()).digest('hex').slice(0, 32);
}
