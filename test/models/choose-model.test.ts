import { expect, test } from 'vitest';
import { chooseModel } from '../../src/models/choose-model';
import { modelsOf, say, ScriptedModel } from '../support/scripted-model';

const ids = ['gpt-4.1-mini', 'gpt-4.1', 'gpt-4o', 'claude-sonnet-4', 'claude-sonnet-4.5'];
const models = modelsOf(...ids.map((id) => new ScriptedModel(() => say('Hi'), { id })));

test.each([
  [{}, 'gpt-4.1-mini'],
  [{ configured: 'gpt-4o' }, 'gpt-4o'],
  [{ requested: ' GPT-4o', preferred: ['sonnet'], configured: 'gpt-4.1' }, 'gpt-4o'],
  [{ requested: 'scripted/gpt-4.1' }, 'gpt-4.1'],
  [{ preferred: ['sonnet'], configured: 'gpt-4o' }, 'claude-sonnet-4.5'],
  [{ preferred: ['opus', 'GPT-4.1 (copilot)'] }, 'gpt-4.1'],
  [{ preferred: ['inherit', ''], configured: 'gpt-4o' }, 'gpt-4o'],
])('%j gives %s, with no notice', async (wishes, id) => {
  expect(await chooseModel(models, wishes)).toEqual({ model: expect.objectContaining({ id }) });
});

test('falls back from a wish to the default, with a notice', async () => {
  const { model, notice } = await chooseModel(models, { preferred: ['opus'], configured: 'gpt-4o' });
  expect([model.id, notice]).toEqual(['gpt-4o', 'No available model matches opus, so gpt-4o is used.']);
});

test.each([{ requested: 'gpt-4' }, { configured: 'gone' }])(
  'offers others for %j, and picks none',
  async (wishes) => {
    const message = expect.stringContaining('claude-sonnet-4');
    await expect(chooseModel(models, wishes)).rejects.toMatchObject({ code: 'no-model', message });
  },
);

test('tells vendors apart, reads an old bare id, and asks for a model that is not listed', async () => {
  const of = (vendor: string) => new ScriptedModel(() => say('Hi'), { id: 'twin', vendor });
  const twins = { ...modelsOf(of('other'), of('copilot')), find: async (name: string) => of(name) };
  const vendorFor = async (configured: string) => (await chooseModel(twins, { configured })).model.vendor;
  expect(await Promise.all(['other/twin', 'twin', 'unlisted'].map(vendorFor))).toEqual([
    'other',
    'copilot',
    'unlisted',
  ]);
  expect((await chooseModel(twins, { preferred: ['unlisted'] })).notice).toContain('unlisted');
});

test('explains how to get a model when there is none', async () => {
  const message = expect.stringContaining('Connect a Model');
  await expect(chooseModel(modelsOf(), {})).rejects.toMatchObject({ code: 'no-model', message });
});
