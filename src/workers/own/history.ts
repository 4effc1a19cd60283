import type { TranscriptEntry } from '../../contract/transcript';
import type { Block, ModelMessage, ToolCall } from '../../models/model';

const CUT_OFF = 'The task stopped before this call finished. Check what it did before relying on it.';

/** Rebuilds a model's messages from a transcript. Every call gets a result, even one that was cut off. */
export function messagesOf(history: TranscriptEntry[]): ModelMessage[] {
  const messages: ModelMessage[] = [];
  let texts: string[] = [];
  let calls: ToolCall[] = [];
  const answers = new Map<string, string>();

  const endTurn = (): void => {
    const text = texts.join('\n\n');
    const blocks = calls.map((call): Block => ({ kind: 'tool-call', ...call }));
    if (text.trim()) blocks.unshift({ kind: 'text', text });
    if (blocks.length > 0) messages.push({ role: 'assistant', blocks });
    const results = calls.map(({ callId }) => ({ callId, text: answers.get(callId) || CUT_OFF }));
    if (results.length > 0) messages.push({ role: 'results', results });
    texts = [];
    calls = [];
    answers.clear();
  };

  for (const entry of history) {
    if (entry.kind === 'notice') continue;
    if (entry.kind === 'tool-result') {
      answers.set(entry.callId, entry.text);
      continue;
    }
    if (entry.kind === 'prompt' || answers.size > 0) endTurn();
    if (entry.kind === 'prompt') messages.push({ role: 'user', text: entry.text });
    else if (entry.kind === 'text') texts.push(entry.text);
    else calls.push({ callId: entry.callId, name: entry.tool, input: entry.input });
  }
  endTurn();
  return messages;
}
