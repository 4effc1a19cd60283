// After the reference of OpenAI's Responses API, its guide to reasoning, and Azure's page on API versions.
import { bearer, event, inPieces, Reading, sign, wordsOf, type Dialect, type Words } from './dialect';

interface Item {
  type?: string;
  role?: string;
  id?: string;
  content?: Words;
  encrypted_content?: string;
  call_id?: string;
  name?: string;
  arguments?: string;
  output?: Words;
}

export interface ResponsesBody {
  store?: boolean;
  include?: string[];
  temperature?: number;
  reasoning?: { effort?: string };
  tool_choice?: string;
  tools?: { name: string; description: string; parameters: object }[];
  input: Item[];
}

const namesOf = (full: string) => {
  const [name, namespace] = full.split('/').reverse();
  return { name, namespace };
};
const isRules = ({ role }: Item) => role === 'developer' || role === 'system';
const isOutput = (item?: Item) => item?.type === 'function_call' || item?.role === 'assistant';

export const openai: Dialect<ResponsesBody> = {
  provider: 'openai',
  model: 'gpt-5.4',
  basePath: '/v1',
  // This model refuses tools with reasoning on chat completions.
  chatUrl: /^\/v1\/responses$/,
  keyOf: bearer,
  callId: (serial) => `call_o${serial}`,
  error: (status, message) => ({
    error: { message, type: status < 500 ? 'invalid_request_error' : 'server_error', code: null },
  }),

  rules: {
    'reasoning takes no temperature': (body) =>
      body.temperature === undefined || body.reasoning?.effort === 'none',
    'ids are plain and short': ({ input }) =>
      input.every(({ id = 'x', call_id = 'x' }) => [id, call_id].every((each) => /^[\w-]{1,64}$/.test(each))),
    'reasoning that was not stored comes back encrypted': ({ input }) =>
      input.every((item) => item.type !== 'reasoning' || item.encrypted_content === sign('openai', item.id!)),
    'reasoning comes with what followed it': ({ input }) =>
      input.every(
        (item, index) =>
          item.type !== 'reasoning' || input[index + 1]?.type === 'reasoning' || isOutput(input[index + 1]),
      ),
    'its own calls come with their reasoning': ({ input }, issued) =>
      input.every(
        (item, index) =>
          !(item.id && issued.has(item.call_id!)) ||
          input.slice(0, index).findLast((each) => !isOutput(each))?.type === 'reasoning',
      ),
  },

  read(body) {
    const reading = new Reading();
    for (const item of body.input) {
      const { type, role, call_id: callId = '', name = '' } = item;
      if (type === 'function_call')
        reading.said({ kind: 'tool-call', callId, name, input: JSON.parse(item.arguments!) });
      else if (type === 'function_call_output') reading.result(callId, wordsOf(item.output));
      else if (role === 'assistant') reading.said({ kind: 'text', text: wordsOf(item.content) });
      else if (role === 'user') reading.user(wordsOf(item.content));
    }
    return {
      system: wordsOf(body.input.find(isRules)?.content),
      messages: reading.messages,
      tools: (body.tools ?? []).map(({ name, description, parameters }) => ({
        name,
        description,
        inputSchema: parameters,
      })),
      toolRequired: body.tool_choice === 'required',
    };
  },

  pieces: (body) => [body.tools, ...body.input],

  writer(body) {
    let output_index = -1;
    const item = (begun: object, type: string, deltas: string[], done: object) => [
      event('response.output_item.added', { output_index: ++output_index, item: begun }),
      ...deltas.map((delta) => event(`response.${type}.delta`, { output_index, delta })),
      event('response.output_item.done', { output_index, item: { ...begun, ...done } }),
    ];
    const idFor = (kind: string) => `${kind}_${body.input.length}_${output_index + 1}`;
    const fail = (message: string, code = 'rate_limit_exceeded') => [
      event('response.failed', { response: { status: 'failed', error: { code, message } } }),
    ];
    return {
      begin: () => [event('response.created', { response: { id: 'resp_1', status: 'in_progress' } })],
      thinking: (text) => {
        const id = idFor('rs');
        const encrypted_content = body.include?.includes('reasoning.encrypted_content')
          ? sign('openai', id)
          : undefined;
        const summary = [{ type: 'summary_text', text }];
        return item({ type: 'reasoning', id, summary: [] }, 'reasoning_summary_text', inPieces(text), {
          summary,
          encrypted_content,
        });
      },
      text: (text) =>
        item({ type: 'message', role: 'assistant', id: idFor('msg'), content: [] }, 'output_text', [text], {
          content: [{ type: 'output_text', text }],
        }),
      // A tool in a namespace is scripted as NAMESPACE/NAME.
      call: (call_id, name, json) =>
        item(
          { type: 'function_call', id: idFor('fc'), call_id, ...namesOf(name), arguments: '' },
          'function_call_arguments',
          inPieces(json),
          { arguments: json },
        ),
      end: (finish, _called, { input, cached, output }) => {
        if (finish === 'error') return fail('The model failed.', 'server_error');
        const usage = {
          input_tokens: input,
          input_tokens_details: { cached_tokens: cached },
          output_tokens: output,
          total_tokens: input + output,
        };
        if (finish === 'end')
          return [event('response.completed', { response: { id: 'resp_1', status: 'completed', usage } })];
        const incomplete_details = { reason: finish === 'length' ? 'max_output_tokens' : 'content_filter' };
        return [
          event('response.incomplete', { response: { status: 'incomplete', incomplete_details, usage } }),
        ];
      },
      fail,
    };
  },
};

/** The model is a deployment, whose name says nothing about it. */
export const azure: Dialect<ResponsesBody> = {
  ...openai,
  provider: 'azure',
  model: 'our-deployment',
  basePath: '/openai/responses?api-version=2025-04-01-preview',
  chatUrl: /^\/openai\/responses\?api-version=2025-04-01-preview$/,
  keyOf: (headers) => headers['api-key'],
  callId: (serial) => `call_a${serial}`,
};
