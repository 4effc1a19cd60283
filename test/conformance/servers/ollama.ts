// After Ollama's API reference and the real server's answers. What it would cut in silence is refused here.
import { readCompletions, type CompletionsBody } from './completions';
import { inPieces, type Dialect } from './dialect';

export interface OllamaBody extends CompletionsBody {
  truncate?: boolean;
  options?: { num_ctx?: number };
}

const line = (message: object, more: object = {}) =>
  `${JSON.stringify({ message: { role: 'assistant', content: '', ...message }, done: false, ...more })}\n`;
const fail = (error: string) => [`${JSON.stringify({ error })}\n`];

export const ollama: Dialect<OllamaBody> = {
  provider: 'ollama',
  model: 'scripted:7b',
  basePath: '',
  chatUrl: /^\/api\/chat$/,
  contentType: 'application/x-ndjson',
  callId: (serial) => `call_l${serial}`,
  error: (_status, error) => ({ error }),
  serve: (url, name) =>
    ({
      '/api/tags': { models: [{ name }] },
      '/api/show': { capabilities: ['completion', 'tools'], model_info: { 'llama.context_length': 24_576 } },
    })[url],

  rules: {
    'the request chooses its context size': ({ options }) => options?.num_ctx !== undefined,
    'nothing may be cut': ({ truncate }) => truncate === false,
    'arguments are an object, not text': ({ messages }) =>
      messages
        .flatMap((each) => each.tool_calls ?? [])
        .every((call) => typeof call.function.arguments === 'object'),
  },

  read: readCompletions,
  pieces: (body) => [body.tools, ...body.messages],

  writer: () => ({
    thinking: (text) => inPieces(text).map((thinking) => line({ thinking })),
    text: (content) => [line({ content })],
    call: (id, name, json) => [
      line({ tool_calls: [{ id, function: { name, arguments: JSON.parse(json) } }] }),
    ],
    end: (finish, _called, { input, output }) =>
      finish === 'error'
        ? fail('an error was encountered while running the model')
        : [
            line(
              {},
              {
                done: true,
                done_reason: finish === 'length' ? 'length' : 'stop',
                prompt_eval_count: input,
                eval_count: output,
              },
            ),
          ],
    fail,
  }),
};
