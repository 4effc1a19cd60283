import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import {
  callsOf,
  REMINDER_PREFIX,
  type Block,
  type ModelMessage,
  type ModelRequest,
} from '../../../src/models/model';

export interface Counts {
  input: number;
  cached: number;
  output: number;
}

export type Finish = 'end' | 'length' | 'filtered' | 'error';

/** Writes one answer as frames. Calls come with an id, and their arguments as text. */
export interface Writer {
  begin?(counts: Counts): string[];
  thinking(text: string): string[];
  text(text: string): string[];
  call(id: string, name: string, json: string): string[];
  end(finish: Finish, called: boolean, counts: Counts): string[];
  /** An error after the status line has gone out. */
  fail(message: string): string[];
}

/** How one provider speaks, and what it refuses. */
export interface Dialect<Body = never> {
  provider: string;
  model: string;
  /** What follows the origin in `baseUrl`. */
  basePath: string;
  /** Matches the path and query of a chat request. */
  chatUrl: RegExp;
  contentType?: string;
  keyOf?(headers: IncomingHttpHeaders): unknown;
  /** Other routes, such as the list of models. */
  serve?(url: string, model: string): object | undefined;
  /** Each is true of a request that keeps it. `issued` has the ids of the calls that this server made. */
  rules: Record<string, (body: Body, issued: Set<string>) => boolean>;
  read(body: Body): ModelRequest;
  /** The request in the order in which it is cached. */
  pieces(body: Body): unknown[];
  /** Caches only up to the pieces that have a `cache_control`. */
  needsMarks?: boolean;
  callId(serial: number): string;
  writer(body: Body): Writer;
  error(status: number, message: string): unknown;
}

/** Stands in for a provider's signature, which only that provider can make or check. */
export const sign = (provider: string, text: string): string =>
  createHash('sha256').update(`${provider} ${text}`).digest('base64');

export const data = (value: object): string => `data: ${JSON.stringify(value)}\n\n`;
export const event = (type: string, fields: object = {}): string =>
  `event: ${type}\n${data({ type, ...fields })}`;
export const bearer = ({ authorization }: IncomingHttpHeaders) => authorization?.replace(/^Bearer /, '');

/** A text in up to eight pieces, as it would be streamed. */
export const inPieces = (text: string): string[] =>
  text.match(new RegExp(`.{1,${Math.ceil(text.length / 8) || 1}}`, 'gsu')) ?? [];

export type Words = string | { text?: string }[] | null | undefined;
export const wordsOf = (content: Words): string =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('');

export const hasOnly = (value: object, keys: string): boolean =>
  Object.keys(value).every((key) => keys.split(' ').includes(key));

/** Builds the conversation that a script sees, from messages that arrive one result or block at a time. */
export class Reading {
  readonly messages: ModelMessage[] = [];

  user(text: string): void {
    if (text) this.messages.push({ role: text.startsWith(REMINDER_PREFIX) ? 'reminder' : 'user', text });
  }

  said(...blocks: Block[]): void {
    const last = this.messages.at(-1);
    if (last?.role === 'assistant') last.blocks.push(...blocks);
    else this.messages.push({ role: 'assistant', blocks });
  }

  /** A reminder at the end of a result is shown to the script as a reminder. */
  result(callId: string, whole: string): void {
    const [text = '', ...reminders] = whole.split(`\n\n${REMINDER_PREFIX}`);
    const last = this.messages.at(-1);
    if (last?.role === 'results') last.results.push({ callId, text });
    else this.messages.push({ role: 'results', results: [{ callId, text }] });
    for (const each of reminders) this.user(REMINDER_PREFIX + each);
  }
}

const idsAsked = (message?: ModelMessage) =>
  message?.role === 'assistant' ? callsOf(message).map(({ callId }) => callId) : [];

/** What every provider demands. */
export const COMMON_RULES: Record<string, (request: ModelRequest) => boolean> = {
  'each call has its result straight after it': ({ messages }) =>
    [...messages, undefined].every((message, index) => {
      const answered = message?.role === 'results' ? message.results.map(({ callId }) => callId) : [];
      return (
        idsAsked(messages[index - 1])
          .sort()
          .join() === answered.sort().join()
      );
    }),
  'the assistant does not speak last': ({ messages }) => messages.at(-1)?.role !== 'assistant',
  'tool names are plain and distinct': ({ tools }) =>
    tools.every(({ name }) => /^[\w-]{1,64}$/.test(name)) &&
    new Set(tools.map(({ name }) => name)).size === tools.length,
};
