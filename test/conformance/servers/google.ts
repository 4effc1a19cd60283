// After the Gemini API's reference, and its pages on function calling and thought signatures.
import { data, inPieces, Reading, sign, wordsOf, type Dialect } from './dialect';

interface Part {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: { id?: string; name: string; args: unknown };
  functionResponse?: { id?: string; name: string; response: { output?: string; error?: string } };
}

export interface GeminiBody {
  systemInstruction?: { parts: Part[] };
  toolConfig?: { functionCallingConfig: { mode: string } };
  tools?: { functionDeclarations: { name: string; description: string; parametersJsonSchema: object }[] }[];
  contents: { role: string; parts: Part[] }[];
}

const FINISH_REASONS = { end: 'STOP', length: 'MAX_TOKENS', filtered: 'SAFETY', error: 'OTHER' };
const STATUSES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
};

const allParts = ({ contents }: GeminiBody) => contents.flatMap(({ parts }) => parts);
const errorOf = (code: number, message: string) => ({
  error: { code, message, status: STATUSES[code] ?? 'UNAVAILABLE' },
});

export const google: Dialect<GeminiBody> = {
  provider: 'google',
  model: 'gemini-3.5-flash',
  basePath: '',
  chatUrl: /^\/v1beta\/models\/gemini-3\.5-flash:streamGenerateContent\?alt=sse$/,
  keyOf: (headers) => headers['x-goog-api-key'],
  callId: (serial) => `g${serial}`,
  error: (status, message) => [errorOf(status, message)],

  rules: {
    'no turn is empty': ({ contents }) => contents.every(({ parts }) => parts.length > 0),
    'each result names its function': (body) =>
      allParts(body).every(({ functionResponse: result }) => !result || result.name),
    // Google checks only since the user last spoke, and takes its stand-in for any call. This is stricter.
    'the first call of each step is signed': ({ contents }, issued) =>
      contents.every(({ parts }) => {
        const first = parts.find((part) => part.functionCall);
        const id = first?.functionCall?.id ?? '';
        return (
          !first ||
          first.thoughtSignature ===
            (issued.has(id) ? sign('google', id) : 'skip_thought_signature_validator')
        );
      }),
  },

  read(body) {
    const reading = new Reading();
    for (const { role, parts } of body.contents) {
      for (const { text = '', functionCall: call, functionResponse: result } of parts) {
        if (call) reading.said({ kind: 'tool-call', callId: call.id!, name: call.name, input: call.args });
        else if (result) reading.result(result.id!, result.response.output ?? result.response.error ?? '');
        else if (role === 'model') reading.said({ kind: 'text', text });
        else reading.user(text);
      }
    }
    const declared = body.tools?.[0]?.functionDeclarations ?? [];
    return {
      system: wordsOf(body.systemInstruction?.parts),
      messages: reading.messages,
      tools: declared.map(({ name, description, parametersJsonSchema }) => ({
        name,
        description,
        inputSchema: parametersJsonSchema,
      })),
      toolRequired: body.toolConfig?.functionCallingConfig.mode === 'ANY',
    };
  },

  pieces: (body) => [body.tools, body.systemInstruction, ...body.contents],

  writer() {
    let calls = 0;
    const part = (each: Part) => data({ candidates: [{ content: { role: 'model', parts: [each] } }] });
    return {
      thinking: (whole) => inPieces(whole).map((text) => part({ text, thought: true })),
      text: (text) => [part({ text })],
      call: (id, name, json) => [
        part({
          functionCall: { id, name, args: JSON.parse(json) },
          thoughtSignature: calls++ === 0 ? sign('google', id) : undefined,
        }),
      ],
      end: (finish, _called, { input, cached, output }) => [
        data({
          candidates: [{ finishReason: FINISH_REASONS[finish] }],
          usageMetadata: {
            promptTokenCount: input,
            cachedContentTokenCount: cached,
            candidatesTokenCount: output,
          },
        }),
      ],
      fail: (message) => [data(errorOf(503, message))],
    };
  },
};
