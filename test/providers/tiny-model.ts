// A GGUF file of one llama layer with random weights, which servers load like any other. Its words are noise,
// unless a few weights are set so that it writes one fixed call and stops.

export const TRAINED_CONTEXT = 131_072;
const WIDTH = 32;
const ALIGNMENT = 32;

/** For llama.cpp, which finds out from the template how a model writes its calls. */
const JINJA_TEMPLATE = `
{%- if tools -%}
<|im_start|>system
Call a tool with <tool_call>{"name": ..., "arguments": ...}</tool_call>. The tools:
{% for tool in tools %}{{ tool | tojson }}
{% endfor %}<|im_end|>
{% endif -%}
{%- for message in messages -%}
<|im_start|>{{ message.role }}
{{ message.content or '' }}
{%- for call in message.tool_calls or [] -%}
<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>
{%- endfor -%}
<|im_end|>
{% endfor -%}
{%- if add_generation_prompt -%}
<|im_start|>assistant
{% endif -%}`;

/** For Ollama, which takes a model for able to call tools if its template mentions them. */
export const GO_TEMPLATE = `{{ if .Tools }}<|im_start|>system
{{ range .Tools }}{{ . }}
{{ end }}<|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

const VALUE = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const TOKEN = { normal: 1, unknown: 2, control: 3, userDefined: 4, byte: 6 };

const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (value: number) => Buffer.from(Float32Array.of(value).buffer);
const string = (text: string) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const typed = (type: number, ...value: Buffer[]) => Buffer.concat([u32(type), ...value]);
const list = (type: number, items: Buffer[]) => typed(VALUE.array, u32(type), u64(items.length), ...items);
const padded = (data: Buffer) => Buffer.concat([data], Math.ceil(data.length / ALIGNMENT) * ALIGNMENT);

const range = (length: number) => Array.from({ length }, (_, index) => index);
const PRINTABLE = ['▁', ...range(94).map((index) => String.fromCharCode(33 + index))];

/** Pairs of letters keep a prompt at about two characters a token. */
const LETTERS = [...'▁abcdefghijklmnopqrstuvwxyz'];
const TOKENS: [text: string, type: number][] = [
  ['<unk>', TOKEN.unknown],
  ['<|im_start|>', TOKEN.control],
  ['<|im_end|>', TOKEN.control],
  ['<tool_call>\n{"name": "read_note", "arguments": {"title": "colour"}}\n</tool_call>', TOKEN.userDefined],
  ...range(256).map((byte): [string, number] => [
    `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`,
    TOKEN.byte,
  ]),
  ...[...PRINTABLE, ...LETTERS.flatMap((first) => LETTERS.map((second) => first + second))].map(
    (text): [string, number] => [text, TOKEN.normal],
  ),
];

const [END, CALL] = [2, 3];

function metadata(): Record<string, Buffer> {
  const number = (value: number) => typed(VALUE.u32, u32(value));
  const text = (value: string) => typed(VALUE.string, string(value));
  return {
    'general.architecture': text('llama'),
    'general.name': text('tiny'),
    'general.file_type': number(0),
    'llama.context_length': number(TRAINED_CONTEXT),
    'llama.embedding_length': number(WIDTH),
    'llama.feed_forward_length': number(WIDTH),
    'llama.block_count': number(1),
    'llama.attention.head_count': number(1),
    'llama.attention.head_count_kv': number(1),
    'llama.attention.layer_norm_rms_epsilon': typed(VALUE.f32, f32(1e-5)),
    'tokenizer.ggml.model': text('llama'),
    'tokenizer.ggml.tokens': list(
      VALUE.string,
      TOKENS.map(([token]) => string(token)),
    ),
    'tokenizer.ggml.scores': list(
      VALUE.f32,
      TOKENS.map(() => f32(0)),
    ),
    'tokenizer.ggml.token_type': list(
      VALUE.i32,
      TOKENS.map(([, type]) => u32(type)),
    ),
    'tokenizer.ggml.add_space_prefix': typed(VALUE.bool, Buffer.of(0)),
    'tokenizer.ggml.unknown_token_id': number(0),
    'tokenizer.ggml.bos_token_id': number(1),
    'tokenizer.ggml.eos_token_id': number(END),
    'tokenizer.chat_template': text(JINJA_TEMPLATE),
  };
}

function tensors(calls: boolean): { name: string; shape: number[]; values: number[] }[] {
  let seed = 1;
  const noise = () => ((seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647 - 0.5) / 10;
  const ones = (name: string) => ({ name, shape: [WIDTH], values: range(WIDTH).map(() => 1) });
  const matrix = (name: string, rows = WIDTH) => ({
    name,
    shape: [WIDTH, rows],
    values: range(WIDTH * rows).map(noise),
  });
  // Stray bytes are not UTF-8, which no trained model writes, so the first dimension votes against them.
  const embedding = matrix('token_embd', TOKENS.length);
  const output = matrix('output', TOKENS.length);
  for (const [row, [, type]] of TOKENS.entries()) {
    embedding.values[row * WIDTH] = 1;
    output.values[row * WIDTH] = type === TOKEN.normal ? 0 : -5;
  }
  if (calls) {
    // The call follows every token but itself, which the second dimension marks. After it comes the end.
    embedding.values[CALL * WIDTH + 1] = 1;
    output.values.splice(CALL * WIDTH, 2, 5, -20);
    output.values[END * WIDTH + 1] = 20;
  }
  const layer = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  return [
    embedding,
    output,
    ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map(ones),
    ...layer.map((name) => matrix(`blk.0.${name}`)),
  ];
}

export function tinyModel({ calls = false } = {}): Buffer {
  const pairs = Object.entries(metadata());
  const weights = tensors(calls);
  const data = weights.map(({ values }) => padded(Buffer.from(Float32Array.from(values).buffer)));
  const descriptions = weights.flatMap(({ name, shape }, index) => {
    const offset = data.slice(0, index).reduce((sum, { length }) => sum + length, 0);
    const float32 = u32(0);
    return [string(`${name}.weight`), u32(shape.length), ...shape.map(u64), float32, u64(offset)];
  });
  const header = [Buffer.from('GGUF'), u32(3), u64(weights.length), u64(pairs.length)];
  const described = [...header, ...pairs.flatMap(([key, value]) => [string(key), value]), ...descriptions];
  return Buffer.concat([padded(Buffer.concat(described)), ...data]);
}
