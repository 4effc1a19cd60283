import * as z from 'zod';
import { DeputyError } from '../contract/errors';
import { askWithRetries, type Asked, type AskOptions } from './ask-with-retries';
import { ModelFailure } from './failures';
import { jsonSchemaOf, notJson, withoutNulls } from './input-schema';
import { reminder, type Model, type ModelMessage } from './model';
import type { Traffic } from './traffic';

export interface StructuredQuestion<Schema extends z.ZodType> {
  model: Model;
  traffic: Traffic;
  prompt: string;
  tool: { name: string; description: string; schema: Schema };
  /** Problems that the schema cannot see. They too get the repair round. */
  check?(value: z.output<Schema>): string[];
  signal?: AbortSignal;
  onUsage?: AskOptions['onUsage'];
  modelOptions?: Record<string, unknown>;
}

/**
 * Asks for one tool call and returns its checked input. An invalid answer gets one repair round and then
 * rejects with `invalid-request`; a model that cannot be used rejects with `no-model`.
 */
export async function askStructured<Schema extends z.ZodType>(
  question: StructuredQuestion<Schema>,
): Promise<z.output<Schema>> {
  const messages: ModelMessage[] = [{ role: 'user', text: question.prompt }];
  const answer = await send(question, messages);
  const first = judge(question, answer);
  if ('value' in first) return first.value;

  const complaint = `${first.problem}\nCall ${question.tool.name} again, with the whole corrected input.`;
  const results = answer.calls.map(({ callId }) => ({ callId, text: complaint }));
  messages.push(answer.message, results.length > 0 ? { role: 'results', results } : reminder(complaint));
  const second = judge(question, await send(question, messages));
  if ('value' in second) return second.value;
  throw new DeputyError(
    'invalid-request',
    `${question.model.name} gave an invalid answer twice. Reword the request, or use another model.\n${second.problem}`,
  );
}

async function send(question: StructuredQuestion<z.ZodType>, messages: ModelMessage[]): Promise<Asked> {
  const { model, traffic, modelOptions, signal = new AbortController().signal } = question;
  const { name, description, schema } = question.tool;
  const tools = [{ name, description, inputSchema: jsonSchemaOf(schema) }];
  try {
    return await askWithRetries({
      traffic,
      signal,
      onUsage: question.onUsage,
      model: async () => model,
      request: async (_, hints) => ({
        system: `Answer with one call of ${name}.`,
        messages: [...messages, ...hints],
        tools,
        toolRequired: true,
        modelOptions,
      }),
    });
  } catch (error) {
    throw error instanceof ModelFailure ? new DeputyError('no-model', error.message) : error;
  }
}

function judge<Schema extends z.ZodType>(
  question: StructuredQuestion<Schema>,
  answer: Asked,
): { value: z.output<Schema> } | { problem: string } {
  const { name, schema } = question.tool;
  const call = answer.calls.find((each) => each.name === name);
  if (call?.rawInput !== undefined) return { problem: notJson(call.rawInput) };
  const input = call ? call.input : jsonIn(answer.text);
  if (input === undefined) return { problem: `The answer did not call ${name}.` };
  const parsed = schema.safeParse(withoutNulls(input));
  if (!parsed.success) return { problem: z.prettifyError(parsed.error) };
  const problems = question.check?.(parsed.data) ?? [];
  return problems.length > 0 ? { problem: problems.join('\n') } : { value: parsed.data };
}

/** A model that cannot be made to call the tool often writes its input out instead. */
function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
  } catch {
    return undefined;
  }
}
