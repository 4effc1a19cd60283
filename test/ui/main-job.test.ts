import { expect, onTestFinished, test } from 'vitest';
import { openEditor } from './harness';
import { button, delegate, inspect, row, section, see, toList } from './panel';

test('the packaged extension takes the sample from three requests to a verified merge', async () => {
  const editor = await openEditor({ demo: true });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await editor.screenshot('failed-main-job');
    await editor.close();
  });
  const { repository } = editor;
  const [cart, discount] = [repository.read('src/cart.js'), repository.read('src/discount.js')];
  const panel = await editor.panel();
  await editor.resizeSideBar(380);
  await see(panel, 'No checks are set');
  await inspect(editor, 'first-run');
  await button(panel, 'Use These').click();
  await see(panel, 'The checks are saved');

  await delegate(editor, 'Fix the total in src/cart.js, which ignores quantities');
  await delegate(editor, 'Fix the rounding in src/discount.js');
  await delegate(editor, 'Why can we not sell the last item in stock?');
  await row(section(panel, 'Needs you'), 'Fix the total').waitFor();
  await row(section(panel, 'Done'), 'last item').waitFor();
  await inspect(editor, 'list');
  await button(panel, 'Allow').click();

  await row(panel, 'last item').click();
  await see(panel, 'An order for all that is left is refused');
  await inspect(editor, 'investigation');
  await toList(panel);

  await row(panel, 'Fix the rounding').click();
  await see(panel, 'I did not run the tests');
  await editor.command('Deputy: Verify and Merge');
  await see(editor.quickInput, 'Fix the rounding');
  await editor.page.keyboard.type('rounding');
  await editor.page.keyboard.press('ArrowDown');
  await editor.page.keyboard.press('Enter');
  await editor.notification('The checks fail because of').waitFor();
  await see(panel, 'Merge 1 task');
  await see(panel, /200 !== 180/);
  expect(repository.read('src/discount.js')).toBe(discount);
  await editor.command('Notifications: Clear All Notifications');
  await inspect(editor, 'check-failed');
  await toList(panel);

  await row(section(panel, 'Ready to merge'), 'Fix the total').locator('.row-body').click();
  await see(panel, 'multiplies each price');
  await button(panel.getByRole('region', { name: /changed files/i }), /cart\.js/).click();
  await editor.page.locator('.monaco-diff-editor').getByText('quantity').first().waitFor();
  await button(panel, 'Merge and Commit').waitFor();
  await editor.screenshot('window');
  await inspect(editor, 'result');
  expect(repository.read('src/cart.js')).toBe(cart);
  await button(panel, /^(Verify and )?Merge$/).click();
  await see(panel, 'Merged 2 files');
  expect(repository.read('src/cart.js')).toBe(cart.replace('line.price', 'line.price * line.quantity'));
  expect(repository.git('diff', '--name-only').trim().split('\n')).toEqual([
    'src/cart.js',
    'test/cart.test.js',
  ]);
  await toList(panel);

  await row(panel, 'Fix the rounding').locator('.row-body').click();
  await see(panel, 'I did not run the tests');
  await see(panel, 'The checks failed, and the verdict is stale');
  await button(panel, 'Send Failure Back').click();
  await see(panel, 'rounds down to whole pence');
  await button(panel, /^(Verify and )?Merge$/).click();
  await see(panel, 'Merged 2 files');
  expect(repository.read('src/discount.js')).toContain('Math.floor(');
});
