import { expect, test } from 'vitest';
import { z } from 'zod';
import { askStructured } from '../../src/models/ask-for-value';
import { Traffic } from '../../src/models/traffic';
import { call, failures, inOrder, say, ScriptedModel, type Answer } from '../support/scripted-model';

function ask(...answers: Answer[]) {
  const model = new ScriptedModel(inOrder(...answers));
  const answer = askStructured({
    model,
    traffic: new Traffic({ budget: () => 0 }),
    prompt: 'Pick an even number.',
    tool: {
      name: 'pick',
      description: 'Picks.',
      schema: z.object({ n: z.number(), why: z.string().optional() }),
    },
    check: ({ n }) => (n % 2 ? ['It is odd.'] : []),
  });
  return { model, answer };
}

test('forces the one tool and returns its input, reading null as left out', async () => {
  const { model, answer } = ask(call('pick', { n: 2, why: null }));
  expect(await answer).toEqual({ n: 2 });
  expect(model.requests).toMatchObject([{ toolRequired: true, tools: [{ name: 'pick' }] }]);
});

test('takes the input from the text of a model that cannot be forced', async () => {
  expect(await ask(say('Here:\n```json\n{"n": 6}\n```')).answer).toEqual({ n: 6 });
});

test.each([
  [{ ...call('pick'), rawInput: '{n: 2' }, /not a valid JSON.*\{n: 2/s],
  [call('pick', { n: 'two' }), /expected number/],
  [call('pick', { n: 3 }), /It is odd/],
  [say('Two.'), /did not call pick/],
])('gives %j one repair round, and no second', async (bad, complaint) => {
  const repaired = ask(bad, call('pick', { n: 4 }));
  expect(await repaired.answer).toEqual({ n: 4 });
  expect(JSON.stringify(repaired.model.requests[1]!.messages.at(-1))).toMatch(complaint);

  const stubborn = ask(bad);
  await expect(stubborn.answer).rejects.toMatchObject({ code: 'invalid-request', message: complaint });
  expect(stubborn.model.requests).toHaveLength(2);
});

test('rejects with no-model when the model cannot be used', async () => {
  await expect(ask(failures.quota()).answer).rejects.toMatchObject({ code: 'no-model' });
});
