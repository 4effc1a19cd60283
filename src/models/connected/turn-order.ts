import { createHash } from 'node:crypto';
import type { ModelMessage } from '../model';
import type { Profile } from './profile';

const BRIDGE: ModelMessage = { role: 'assistant', blocks: [{ kind: 'text', text: 'Noted.' }] };

/** Mistral's rules are in its models' templates too, so they hold wherever those are served. */
const isMistral = ({ format, model }: Profile): boolean =>
  format === 'mistral-conversations' || /(mi|mini|magi|code|dev)[sx]tral/i.test(model);

/** The messages in an order that this model takes. Each depends only on those before it, which keeps a prefix. */
export function inAcceptedOrder(profile: Profile, messages: ModelMessage[]): ModelMessage[] {
  return isMistral(profile) ? alternating(messages).map(withShortIds) : messages;
}

/** Only the assistant may speak after a result, and the user never speaks twice in a row. */
function alternating(messages: ModelMessage[]): ModelMessage[] {
  const ordered: ModelMessage[] = [];
  for (const message of messages) {
    const last = ordered.at(-1);
    if (message.role === 'assistant' || message.role === 'results' || !last || last.role === 'assistant') {
      ordered.push(message);
    } else if (last.role !== 'results') {
      ordered.splice(-1, 1, { role: 'user', text: `${last.text}\n\n${message.text}` });
    } else if (message.role === 'user') {
      ordered.push(BRIDGE, message);
    } else {
      const results = last.results.map((result) =>
        result === last.results.at(-1) ? { ...result, text: `${result.text}\n\n${message.text}` } : result,
      );
      ordered.splice(-1, 1, { role: 'results', results });
    }
  }
  return ordered;
}

function withShortIds(message: ModelMessage): ModelMessage {
  const shorten = <Each extends { callId: string }>(each: Each): Each =>
    /^[a-z\d]{9}$/i.test(each.callId)
      ? each
      : { ...each, callId: createHash('sha256').update(each.callId).digest('hex').slice(0, 9) };
  if (message.role === 'results') return { ...message, results: message.results.map(shorten) };
  if (message.role !== 'assistant') return message;
  return {
    ...message,
    blocks: message.blocks.map((each) => (each.kind === 'tool-call' ? shorten(each) : each)),
  };
}
