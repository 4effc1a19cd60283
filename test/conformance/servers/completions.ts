// Chat completions, as each of its speakers has it. After their API references, Mistral's `mistral-common`
// validator, and llama.cpp's own answers.
import {
  bearer,
  data,
  hasOnly,
  inPieces,
  Reading,
  sign,
  wordsOf,
  type Dialect,
  type Words,
  type Writer,
} from './dialect';

interface Message {
  role: string;
  content?: Words;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string | object } }[];
  reasoning_content?: string;
  reasoning_details?: { data?: string }[];
}

export interface CompletionsBody {
  tool_choice?: string;
  thinking?: { type: string };
  stream_options?: { include_usage?: boolean };
  tools?: { function: { name: string; description: string; parameters: object } }[];
  messages: Message[];
}

type Completions = Dialect<CompletionsBody>;

const FINISH_REASONS = { end: 'stop', length: 'length', filtered: 'content_filter', error: 'error' };
const delta = (fields: object, finish_reason: string | null = null) =>
  data({ choices: [{ index: 0, delta: fields, finish_reason }] });
const isForced = (body: CompletionsBody) => /required|any/.test(body.tool_choice ?? '');
const ownSteps = ({ messages }: CompletionsBody, issued: Set<string>) =>
  messages.filter((each) => issued.has(each.tool_calls?.[0]?.id ?? ''));

export const readCompletions: Completions['read'] = (body) => {
  const reading = new Reading();
  for (const { role, content, tool_call_id: answered = '', tool_calls: calls = [] } of body.messages) {
    if (role === 'user') reading.user(wordsOf(content));
    if (role === 'tool') reading.result(answered, wordsOf(content));
    if (role === 'assistant') reading.said({ kind: 'text', text: wordsOf(content) });
    for (const {
      id,
      function: { name, arguments: input },
    } of calls) {
      reading.said({
        kind: 'tool-call',
        callId: id,
        name,
        input: typeof input === 'string' ? JSON.parse(input) : input,
      });
    }
  }
  return {
    system: wordsOf(body.messages.find(({ role }) => role === 'system')?.content),
    messages: reading.messages,
    tools: (body.tools ?? []).map(({ function: { name, description, parameters } }) => ({
      name,
      description,
      inputSchema: parameters,
    })),
    toolRequired: isForced(body),
  };
};

function writer(
  body: CompletionsBody,
  reasons = FINISH_REASONS,
  counts = body.stream_options?.include_usage,
): Writer {
  let index = -1;
  return {
    thinking: (text) => inPieces(text).map((reasoning_content) => delta({ reasoning_content })),
    text: (content) => [delta({ content })],
    call: (id, name, json) => [
      delta({ tool_calls: [{ index: ++index, id, type: 'function', function: { name, arguments: '' } }] }),
      ...inPieces(json).map((piece) => delta({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ],
    end: (finish, called, { input, cached, output }) => {
      const usage = {
        prompt_tokens: input,
        completion_tokens: output,
        prompt_tokens_details: { cached_tokens: cached },
      };
      return [
        delta({}, finish === 'end' && called ? 'tool_calls' : reasons[finish]),
        ...(counts ? [data({ choices: [], usage })] : []),
        'data: [DONE]\n\n',
      ];
    },
    fail: (message) => [data({ error: { message, code: 503 } })],
  };
}

const shared = {
  basePath: '/v1',
  chatUrl: /^\/v1\/chat\/completions$/,
  keyOf: bearer,
  error: (code: number, message: string) => ({ error: { code, message } }),
  read: readCompletions,
  pieces: (body: CompletionsBody) => [body.tools, ...body.messages],
};

const schemasOf = (body: CompletionsBody) =>
  JSON.stringify(body.tools?.map((tool) => tool.function.parameters) ?? []);

/** A local server such as llama.cpp, and as careless as some are: its calls have no index and no id. */
export const compatible: Completions = {
  ...shared,
  provider: 'openai-compatible',
  model: 'scripted-local',
  serve: (url, id) => (url === '/v1/models' ? { data: [{ id, meta: { n_ctx: 65_536 } }] } : undefined),
  callId: () => '',
  rules: {
    'patterns are anchored': (body) => !/"pattern":"(?!\^.*?\$")/.test(schemasOf(body)),
    'lengths fit a grammar': (body) => !/"maxLength":\d{4}/.test(schemasOf(body)),
    'roles are those of a template': ({ messages }) =>
      messages.every(({ role }) => /^(system|user|assistant|tool)$/.test(role)),
    'calls have ids': ({ messages }) =>
      messages.flatMap((each) => each.tool_calls ?? []).every(({ id }) => id),
  },
  writer: (body) => ({
    ...writer(body),
    call: (_id, name, json) =>
      inPieces(json).map((piece, at) =>
        delta({ tool_calls: [{ function: { ...(at === 0 && { name }), arguments: piece } }] }),
      ),
  }),
};

export const deepseek: Completions = {
  ...shared,
  provider: 'deepseek',
  model: 'deepseek-v4-pro',
  basePath: '',
  chatUrl: /^\/chat\/completions$/,
  callId: (serial) => `call_00_${serial}`,
  rules: {
    'no call is forced while it thinks': (body) => body.thinking?.type === 'disabled' || !isForced(body),
    'each step with calls has its reasoning_content': (body, issued) =>
      body.messages.every((each) => !each.tool_calls || each.reasoning_content !== undefined) &&
      ownSteps(body, issued).every((each) => each.reasoning_content),
  },
  writer,
};

export const openrouter: Completions = {
  ...shared,
  provider: 'openrouter',
  model: 'google/gemini-3.5-flash',
  basePath: '/api/v1',
  chatUrl: /^\/api\/v1\/chat\/completions$/,
  callId: (serial) => `tool_${serial}`,
  rules: {
    'its own calls come with their reasoning_details': (body, issued) =>
      ownSteps(body, issued).every((each) =>
        each.reasoning_details?.some(({ data }) => data === sign('openrouter', each.tool_calls![0]!.id)),
      ),
  },
  writer: (body) => {
    const plain = writer(body, FINISH_REASONS, true);
    return {
      ...plain,
      begin: () => [': OPENROUTER PROCESSING\n\n'],
      thinking: (text) => inPieces(text).map((reasoning) => delta({ reasoning })),
      call: (id, name, json) => [
        delta({ reasoning_details: [{ type: 'reasoning.encrypted', id, data: sign('openrouter', id) }] }),
        ...plain.call(id, name, json),
      ],
    };
  },
};

export const mistral: Completions = {
  ...shared,
  provider: 'mistral',
  model: 'mistral-medium-latest',
  basePath: '',
  callId: (serial) => `M${String(serial).padStart(8, '0')}`,
  error: (code, message) => ({ object: 'error', message, code: String(code) }),
  rules: {
    'no field is unknown': (body) =>
      hasOnly(
        body,
        'model messages stream tools tool_choice max_tokens temperature top_p stop random_seed prompt_mode reasoning_effort prompt_cache_key',
      ),
    'the user does not speak after a result': ({ messages }) =>
      messages.every(({ role }, index) => role !== 'user' || messages[index - 1]?.role !== 'tool'),
    'call ids are nine letters or digits': ({ messages }) =>
      messages.flatMap((each) => each.tool_calls ?? []).every(({ id }) => /^[a-z\d]{9}$/i.test(id)),
  },
  writer: (body) => ({
    ...writer(body, { ...FINISH_REASONS, length: 'model_length' }, true),
    thinking: (whole) =>
      inPieces(whole).map((text) =>
        delta({ content: [{ type: 'thinking', thinking: [{ type: 'text', text }] }] }),
      ),
    text: (text) => [delta({ content: [{ type: 'text', text }] })],
    fail: (message) => [data({ object: 'error', message })],
  }),
};
