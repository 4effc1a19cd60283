import { expect, onTestFinished, test } from 'vitest';
import { openEditor } from './harness';
import { button, delegate, inspect, row, see, toList } from './panel';

test('the demo reproduces, refutes, proves a fix and catches a weakened test', async () => {
  const editor = await openEditor({
    demo: true,
    settings: {
      'deputy.verify.commands': ['node --test'],
      'deputy.verify.automatic': false,
      'files.associations': { '*.js': 'plaintext' },
    },
  });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await editor.screenshot('failed-proof');
    await editor.close();
  });
  const { page, repository } = editor;
  const comments = page.locator('.review-widget');
  await page.getByRole('treeitem', { name: 'src', exact: true }).click();
  await page.getByRole('treeitem', { name: /^cart\.js/ }).dblclick();
  const panel = await editor.panel();
  await editor.resizeSideBar(380);
  await editor.command('Deputy: Review File or Selection');
  await see(panel, 'With the new file reproduce.js');
  await inspect(editor, 'proof-question');
  await button(panel, 'Allow').click();
  await see(panel, '2 findings (1 reproduced)');
  await see(comments, 'An empty cart throws');
  await inspect(editor, 'proof-unchallenged');

  await button(panel, 'Challenge').click();
  await see(panel, '1 finding (1 reproduced), 1 refuted');
  await expect.poll(() => comments.count()).toBe(1);
  await button(panel, /Its script and output/).click();
  await see(panel, '120 !== 360');
  await inspect(editor, 'proof-reproduced');
  await editor.screenshot('proof-window');
  await button(panel, /Its script and output/).click();
  await button(panel, /1 refuted finding/).click();
  await see(panel, 'a starting value of 0');
  await inspect(editor, 'proof-refuted');

  await button(panel, 'Dismiss').click();
  await comments.waitFor({ state: 'detached' });
  await button(panel, /1 dismissed finding/).click();
  await button(panel, 'Restore').click();
  await see(comments, 'The quantity is ignored');

  await button(panel, 'Fix').click();
  await button(panel, 'Allow').click();
  await button(panel, 'Verify').click();
  await see(panel, 'The reproduction failed before, and passes now');
  await inspect(editor, 'proof-proved');
  await button(panel, 'Merge').click();
  await see(panel, 'Merged 2 files');
  expect(repository.git('status', '--porcelain')).toBe(' M src/cart.js\n M test/cart.test.js');
  await toList(panel);

  await delegate(editor, 'Simplify canSell in src/stock.js');
  await row(panel, 'Simplify canSell').locator('.row-body').click();
  await button(panel, 'Verify').click();
  await see(panel, 'Checks passed');
  await see(panel, 'Your original tests fail on this code');
  await see(panel.locator('.check mark'), 'not ok');
  await inspect(editor, 'proof-weakened');
});
