import { expect, test } from 'vitest';
import { billingOf, usageOf } from '../../../src/editor/models/copilot';

test.each([
  [{ pricing: '0.33x' }, { billedByRequest: 0.33 }],
  [{ pricing: '0x' }, { billedByRequest: 0 }],
  [{}, { billedByRequest: 1 }],
  [{ vendor: 'ollama' }, {}],
  [
    { pricing: 'In: 300 · Out: 1500 AICs/1M tokens', inputCost: 300, outputCost: 1500, cacheCost: 50 },
    { price: { input: 3, output: 15, cachedInput: 0.5 } },
  ],
])('a model that says %j is billed as %j', (said, billing) => {
  expect(billingOf({ vendor: 'copilot', id: 'some', ...said })).toEqual(billing);
});

test('usage has the cached tokens and the cost in dollars, and is ignored when it is not understood', () => {
  const read = (text: string) => usageOf(Buffer.from(text));
  const usage = {
    prompt_tokens: 900,
    completion_tokens: 40,
    prompt_tokens_details: { cached_tokens: 800 },
    copilot_usage: { total_nano_aiu: 2e9 },
  };
  expect(read(JSON.stringify(usage))).toEqual({
    inputTokens: 900,
    outputTokens: 40,
    cachedTokens: 800,
    cost: 0.02,
    estimated: false,
  });
  expect(['{', '{"prompt_tokens":5,"completion_tokens":-1}'].map(read)).toEqual([undefined, undefined]);
});
