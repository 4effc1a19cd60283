// After the Messages API's reference, and its pages on thinking, tool use and prompt caching.
import { event, inPieces, Reading, sign, wordsOf, type Dialect, type Words } from './dialect';

interface Part {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: Words;
}

interface Message {
  role: string;
  content: string | Part[];
}

export interface MessagesBody {
  max_tokens?: number;
  temperature?: number;
  thinking?: { type: string; budget_tokens?: number };
  tool_choice?: { type: string };
  system?: Words;
  tools?: { name: string; description: string; input_schema: object }[];
  messages: Message[];
}

const partsOf = ({ content }: Message): Part[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;
const allParts = (body: MessagesBody) => body.messages.flatMap(partsOf);
const thinks = ({ thinking }: MessagesBody) => thinking !== undefined && thinking.type !== 'disabled';

const STOP_REASONS = { end: 'end_turn', length: 'max_tokens', filtered: 'refusal' };
const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  500: 'api_error',
  529: 'overloaded_error',
};

export const anthropic: Dialect<MessagesBody> = {
  provider: 'anthropic',
  model: 'claude-sonnet-5-5',
  basePath: '',
  chatUrl: /^\/v1\/messages(\?beta=true)?$/,
  keyOf: (headers) => headers['anthropic-version'] && headers['x-api-key'],
  needsMarks: true,
  callId: (serial) => `toolu_${serial}`,
  error: (status, message) => ({
    type: 'error',
    error: { type: ERROR_TYPES[status] ?? 'invalid_request_error', message },
  }),

  rules: {
    'max_tokens is given, and is above the thinking budget': (body) =>
      (body.max_tokens ?? 0) > (body.thinking?.budget_tokens ?? 0),
    'no call is forced': (body) => !/any|tool/.test(body.tool_choice?.type ?? ''),
    'thinking takes no temperature': (body) => !thinks(body) || (body.temperature ?? 1) === 1,
    'no text is blank': (body) => allParts(body).every((part) => part.type !== 'text' || part.text?.trim()),
    'call ids are plain': (body) => allParts(body).every(({ id }) => id === undefined || /^[\w-]+$/.test(id)),
    'at most four cache marks': (body) => JSON.stringify(body).split('"cache_control":').length <= 5,
    'thinking is unchanged and signed': (body) =>
      allParts(body).every(
        (part) => part.type !== 'thinking' || part.signature === sign('anthropic', part.thinking!),
      ),
    'its own calls follow their thinking': (body, issued) =>
      !thinks(body) ||
      body.messages
        .map(partsOf)
        .every((parts) => !parts.some(({ id }) => issued.has(id!)) || parts[0]!.type === 'thinking'),
  },

  read(body) {
    const reading = new Reading();
    for (const message of body.messages) {
      for (const { type, text = '', id, name, input, tool_use_id: answered, content } of partsOf(message)) {
        if (type === 'tool_result') reading.result(answered!, wordsOf(content));
        else if (type === 'tool_use') reading.said({ kind: 'tool-call', callId: id!, name: name!, input });
        else if (message.role === 'assistant') reading.said({ kind: 'text', text });
        else reading.user(text);
      }
    }
    const tools = (body.tools ?? []).map(({ name, description, input_schema }) => ({
      name,
      description,
      inputSchema: input_schema,
    }));
    return { system: wordsOf(body.system), messages: reading.messages, tools };
  },

  pieces: (body) => [
    body.tools,
    body.system,
    // The last message can be an empty one that sets the effort. It has no block to mark, and no tokens.
    ...body.messages
      .filter((each) => each !== body.messages.at(-1) || each.content.length > 0)
      .map((each) => ({ ...each, content: partsOf(each) })),
  ],

  writer() {
    let index = -1;
    const block = (content_block: object, deltas: object[]) => [
      event('content_block_start', { index: ++index, content_block }),
      ...deltas.map((delta) => event('content_block_delta', { index, delta })),
      event('content_block_stop', { index }),
    ];
    const fail = (message: string, status = 529) => [
      event('error', anthropic.error(status, message) as object),
    ];
    return {
      begin: ({ input, cached }) => {
        const usage = { input_tokens: input - cached, cache_read_input_tokens: cached, output_tokens: 1 };
        const message = { id: 'msg_1', role: 'assistant', model: anthropic.model, content: [], usage };
        return [event('message_start', { message }), event('ping')];
      },
      thinking: (text) =>
        block({ type: 'thinking', thinking: '' }, [
          ...inPieces(text).map((thinking) => ({ type: 'thinking_delta', thinking })),
          { type: 'signature_delta', signature: sign('anthropic', text) },
        ]),
      text: (text) => block({ type: 'text', text: '' }, [{ type: 'text_delta', text }]),
      call: (id, name, json) =>
        block(
          { type: 'tool_use', id, name, input: {} },
          inPieces(json).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
        ),
      end: (finish, called, { output }) => {
        if (finish === 'error') return fail('Internal server error', 500);
        const stop_reason = finish === 'end' && called ? 'tool_use' : STOP_REASONS[finish];
        return [
          event('message_delta', { delta: { stop_reason }, usage: { output_tokens: output } }),
          event('message_stop'),
        ];
      },
      fail,
    };
  },
};
