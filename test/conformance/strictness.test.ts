import { expect, test } from 'vitest';
import { call, say, steps } from '../support/scripted-model';
import { after, ask, connect } from './harness';
import { COMMON_RULES } from './servers/dialect';
import { DIALECT_NAMES, DIALECTS, type DialectName } from './servers/strict-server';

/** An edit of a good request's JSON that breaks one rule. */
type Break = [from: string | RegExp, to: string];
const adding = (fields: string): Break => [/\}$/, `,${fields}}`];

const ASSISTANT = '{"role":"assistant","content":"So","parts":[]}';
const common = (name: DialectName): Record<string, Break> => ({
  'each call has its result straight after it': [
    /(tool_use_id|tool_call_id|_output","call_id|"Seen"\},"id|functionResponse":\{"id)":"/,
    '$&x',
  ],
  'the assistant does not speak last':
    name === 'google'
      ? [
          /("contents":.*?"functionResponse".*?\}\][^[\]]*?\})\]/,
          '$1,{"role":"model","parts":[{"text":"So"}]}]',
        ]
      : [/("(?:messages|input)":\[.*Seen.*?\})\](,"(?:max_tokens|stream|tools)")/, `$1,${ASSISTANT}]$2`],
  'tool names are plain and distinct': [/"look"/g, '"look up"'],
});

const RESPONSES: Record<string, Break> = {
  'reasoning takes no temperature': adding('"temperature":0'),
  'ids are plain and short': [/"call_id":"/g, '$&a|'],
  'reasoning that was not stored comes back encrypted': [/,"encrypted_content":"[^"]+"/, ''],
  'reasoning comes with what followed it': [
    /"encrypted_content":"[^"]+"\}/,
    '$&,{"role":"user","content":"And"}',
  ],
  'its own calls come with their reasoning': [/\{"type":"reasoning".*?"encrypted_content":"[^"]+"\},/, ''],
};

const BREAKS: Record<Exclude<DialectName, 'azure'>, Record<string, Break>> = {
  anthropic: {
    'max_tokens is given, and is above the thinking budget': [/"max_tokens":\d+,/, ''],
    'no call is forced': adding('"tool_choice":{"type":"any"}'),
    'thinking takes no temperature': adding('"temperature":0'),
    'no text is blank': ['"Hello"', '" "'],
    'call ids are plain': [/toolu_/g, 'toolu|'],
    'at most four cache marks': [/"role":/g, '"cache_control":{},$&'],
    'thinking is unchanged and signed': ['This is round', 'It is round'],
    'its own calls follow their thinking': [/\{"type":"thinking".*?\},/, ''],
  },
  openai: RESPONSES,
  google: {
    'no turn is empty': ['{"text":"Hello"}', ''],
    'each result names its function': [/("functionResponse":.*?"name":")look/, '$1'],
    'the first call of each step is signed': ['"thoughtSignature"', '"other"'],
  },
  mistral: {
    'no field is unknown': adding('"store":false'),
    'the user does not speak after a result': [
      /"Seen".*?\](,"tool_call_id":"\w+")?\}/,
      '$&,{"role":"user","content":"And"}',
    ],
    'call ids are nine letters or digits': [/M0000/g, 'call_0'],
  },
  openrouter: { 'its own calls come with their reasoning_details': ['"reasoning_details"', '"other"'] },
  deepseek: {
    'no call is forced while it thinks': adding('"tool_choice":"required"'),
    'each step with calls has its reasoning_content': [/("reasoning_content":")[^"]+/, '$1'],
  },
  'openai-compatible': {
    'patterns are anchored': ['"type":"string"', '$&,"pattern":"a"'],
    'lengths fit a grammar': ['"type":"string"', '$&,"maxLength":100000'],
    'roles are those of a template': ['"system"', '"developer"'],
    'calls have ids': [/(id":")\w+/g, '$1'],
  },
  ollama: {
    'the request chooses its context size': ['num_ctx', 'other'],
    'nothing may be cut': ['"truncate":false,', ''],
    'arguments are an object, not text': ['"arguments":{}', '"arguments":"{}"'],
  },
};

// Azure has OpenAI's rules.
test.each(DIALECT_NAMES.filter((name) => name !== 'azure'))(
  'the %s server refuses a request that breaks any one of its rules',
  async (name) => {
    const { server, model } = await connect(name, steps(call('look'), say('Done')));
    await ask(model, { messages: after(model, await ask(model)) });
    const { url, headers, body } = server.requests[1]!;
    const { 'content-length': length, connection, ...kept } = headers as Record<string, string>;
    const send = async (json: string, to = url, sent = kept) =>
      (await fetch(server.origin + to, { method: 'POST', headers: sent, body: json })).status;
    const good = JSON.stringify(body);
    expect(await send(good)).toBe(200);
    expect(await send(good, `/other${url}`)).toBe(404);
    expect(await send(good, url, {})).toBe(name === 'ollama' ? 200 : 401);

    const breaks = { ...BREAKS[name], ...common(name) };
    expect(Object.keys(breaks)).toEqual(Object.keys({ ...DIALECTS[name].rules, ...COMMON_RULES }));
    for (const [rule, [from, to]] of Object.entries(breaks)) {
      expect.soft(await send(good.replace(from, to)), rule).toBe(400);
      expect.soft(server.violations.splice(0)).toContain(rule);
    }
  },
);
