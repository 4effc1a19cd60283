import { expect, test } from 'vitest';
import { nextTurn } from '../../scripts/demo/model/script';
import { copySample } from '../../scripts/demo/sample.mjs';
import { checks, gate, openWindow } from '../support/engine';
import { scratchFolder, UserRepository } from '../support/repository';
import { call, say, type Script } from '../support/scripted-model';

const demo: Script = ({ request }) => {
  const { says, calls } = nextTurn(request);
  return [say(says), ...calls.map(([name, input]) => call(name, input))];
};

test('the demo model resumes, redoes and answers follow-ups, on the files as they are', async () => {
  const repository = new UserRepository(await copySample(scratchFolder()));
  const { engine, model, ended, land } = await openWindow({
    repository,
    settings: { ...checks('node --test'), approvals: 'decline' },
  });
  const followUp = async ({ id }: { id: string }, prompt: string) =>
    ended(await engine.runs.followUp(id, prompt));
  const prompt = 'Fix the total in src/cart.js, which ignores quantities';

  const afterEditing = gate();
  model.script = (turn) => (turn.round === 2 ? afterEditing.round(turn) : demo(turn));
  const first = await engine.runs.delegate({
    description: prompt,
    prompt,
    scope: ['src/cart.js', 'test/cart.test.js'],
  });
  await afterEditing.reached;
  await engine.runs.cancel(first.id);
  model.script = demo;
  const resumed = await ended(await engine.runs.resume(first.id));
  expect(resumed).toMatchObject({
    status: 'completed',
    summary: expect.stringMatching(/multiplies.*new test/),
  });

  const renamed = repository
    .read('src/cart.js')
    .replace('(sum, line) => sum + line.', '(sum, item) => sum + item.');
  repository.write({ 'src/cart.js': renamed });
  const redone = await ended(await engine.runs.redo(resumed.id));
  const shown = await followUp(redone, 'Which line matters?');
  expect(shown.summary).toContain('item.price * item.quantity');
  await land(await followUp(shown, 'Add a test for an empty cart'));
  expect(repository.read('src/cart.js')).toBe(renamed.replace('item.price', 'item.price * item.quantity'));
  expect(repository.read('test/cart.test.js').match(/^test\(/gm)).toHaveLength(3);

  const question = 'Why can we not sell the last item in stock?';
  const found = await ended(await engine.runs.delegate({ description: question, prompt: question }));
  expect(found.summary).toContain('canSell');
  expect((await followUp(found, 'Write a poem')).summary).toContain('I am a scripted demo model');
});
