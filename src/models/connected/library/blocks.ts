import type * as pi from '@earendil-works/pi-ai';
import { keyOf, type AssistantMessage, type Block, type ModelMessage, type ModelRef } from '../../model';
import type { Listed } from '../profile';

type Content = pi.AssistantMessage['content'][number];

const NO_COST = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const NO_USAGE: pi.Usage = { ...NO_COST, totalTokens: 0, cost: { ...NO_COST, total: 0 } };

/** The fields that Deputy has no name for go into `providerData`, and come back from it unchanged. */
export function blockOf(content: Content): Block {
  const kept = (rest: object): Pick<Block, 'providerData'> =>
    Object.values(rest).some((value) => value !== undefined) ? { providerData: rest } : {};
  if (content.type === 'text') {
    const { type, text, ...rest } = content;
    return { kind: 'text', text, ...kept(rest) };
  }
  if (content.type === 'thinking') {
    const { type, thinking, thinkingSignature, ...rest } = content;
    return { kind: 'thinking', text: thinking, signature: thinkingSignature, ...kept(rest) };
  }
  const { type, id, name, arguments: input, argumentsError, ...rest } = content;
  // For Responses the library joins two ids with a bar, which other models would refuse.
  const [callId = id] = id.split('|');
  const rawInput = argumentsError?.replace(/^.*?\n\nReceived arguments:\n/s, '');
  return {
    kind: 'tool-call',
    callId,
    name,
    input,
    ...(rawInput !== undefined && { rawInput }),
    ...kept(callId === id ? rest : { ...rest, id }),
  };
}

export function libraryMessagesOf(messages: ModelMessage[], model: Listed, self: ModelRef): pi.Message[] {
  const calls = new Map<string, pi.ToolCall>();
  return messages.flatMap((message): pi.Message[] => {
    if (message.role === 'results') {
      return message.results.map(({ callId, text, failed = false }) => ({
        role: 'toolResult',
        toolCallId: calls.get(callId)?.id ?? callId,
        toolName: calls.get(callId)?.name ?? '',
        content: [{ type: 'text', text }],
        isError: failed,
        timestamp: 0,
      }));
    }
    if (message.role !== 'assistant') return [{ role: 'user', content: message.text, timestamp: 0 }];

    const isOwn = canReplay(message, model, self);
    const content = message.blocks.map((block) => {
      const each = contentOf(block, isOwn ? (block.providerData as object | undefined) : undefined);
      if (block.kind === 'tool-call' && each.type === 'toolCall') calls.set(block.callId, each);
      return each;
    });
    // The library drops the thinking of any other model, and reshapes its ids.
    const author = { api: model.api, provider: model.provider, model: isOwn ? model.id : '' };
    const replayed = isOwn ? (message.providerData as object | undefined) : undefined;
    return [
      {
        ...replayed,
        ...author,
        role: 'assistant',
        content,
        usage: NO_USAGE,
        stopReason: 'stop',
        timestamp: 0,
      },
    ];
  });
}

function canReplay({ model: author, blocks }: AssistantMessage, { api }: Listed, self: ModelRef): boolean {
  if (!author || keyOf(author) !== keyOf(self)) return false;
  // OpenAI is told to store nothing, so it cannot look up reasoning that came without its encrypted form.
  const isLost = (block: Block): boolean =>
    block.kind === 'thinking' && !block.signature?.includes('"encrypted_content":"');
  return api !== 'openai-responses' || !blocks.some(isLost);
}

function contentOf(block: Block, kept: object | undefined): Content {
  if (block.kind === 'text') return { type: 'text', text: block.text, ...kept };
  if (block.kind === 'thinking')
    return { type: 'thinking', thinking: block.text, thinkingSignature: block.signature, ...kept };
  return {
    type: 'toolCall',
    id: block.callId,
    name: block.name,
    arguments: block.input as pi.JsonObject,
    ...kept,
  };
}
