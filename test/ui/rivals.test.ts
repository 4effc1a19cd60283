import { expect } from 'vitest';
import { play, reports, says, smallAgent } from '../runners/support';
import { write } from '../support/engine';
import { report, steps } from '../support/scripted-model';
import { button, field, inspect, open, see, toList } from './panel';
import { BY_HAND, withEditor } from './shared-editor';

const test = withEditor({
  width: 360,
  files: { 'src/abs': 'echo $1\n', 'test/zero.test.sh': '[ $(sh src/abs 0) = 0 ]\n' },
  settings: {
    ...BY_HAND,
    'deputy.sandbox': 'required',
    'deputy.runners': [smallAgent().entry],
    'deputy.verify.commands': ['for each in test/*; do sh $each || exit 1; done'],
  },
  script: steps(write('src/abs', '[ $1 = -1 ] && echo 1 || echo $1\n'), report('It handles -1.')),
});

const BY_THE_RUNNER = play([
  says('I will drop the sign.'),
  { write: 'src/abs', text: 'echo ${1#-}\n' },
  { write: 'test/seven.test.sh', text: '[ $(sh src/abs -7) = 7 ]\n' },
  { run: 'sh test/seven.test.sh' },
  reports('It drops the sign.'),
]);

test('a model and a runner try one task, and the better attempt is merged', async ({ editor, panel }) => {
  await field(panel, 'Task').fill(`Make the value absolute\n${BY_THE_RUNNER}`);
  await panel.getByLabel('Access').selectOption('edit');
  await field(panel, 'Edit scope').fill('src, test');
  await button(panel, 'Try with…').click();
  await panel.getByLabel('Model of attempt 2').selectOption({ label: 'Small Agent' });
  await see(panel, 'Small Agent: billed by its own provider');
  await inspect(editor, 'rivals-cost');
  await button(panel, 'Start 2 Attempts').click();
  await see(panel, 'sh test/seven.test.sh');
  await inspect(editor, 'rivals-asking');
  await button(panel, 'Allow').click();
  await button(panel, 'Rank Them').click();
  await see(panel, 'ranks first');
  const attempts = panel.locator('.attempt');
  await see(attempts.first(), 'runner/small');
  await see(attempts.last(), 'Its code fails the tests of');
  await inspect(editor, 'rivals-ranked');
  await button(panel, 'Compare').click();
  await see(editor.page.locator('.multiDiffEditor'), 'seven.test.sh');
  await editor.screenshot('rivals-compared');

  await button(attempts.first(), 'Merge').click();
  await see(panel, 'Discarded in favour of');
  expect(editor.repository.read('src/abs')).toBe('echo ${1#-}\n');
  await inspect(editor, 'rivals-merged');
  await button(panel, 'Undo Merge').click();
  await see(panel, 'ranks first');
  await toList(panel);
  await inspect(editor, 'rivals-listed');
  await open(panel, 'Attempts');
  await attempts.first().locator('.link').first().click();
  await see(panel, 'It drops the sign.');
  await inspect(editor, 'runner-page');
});

test('the palette shows the cost before it starts any attempt', async ({ editor, panel }) => {
  await editor.command('Deputy: Try With…');
  await editor.answer(/What should the agent do/, 'Write a note');
  await editor.answer(/what may it change/, 'note.md');
  for (const attempt of [1, 2]) await editor.answer(`Who makes attempt ${attempt}?`, 'scripted');
  await editor.pick('Go on with 2 attempts');
  await see(editor.page.locator('.monaco-dialog-box'), /2 attempts: up to \d+ requests/);
  await editor.confirm('Start');
  await see(panel, 'No attempt has a change to merge');
});
