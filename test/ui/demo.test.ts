import { expect } from 'vitest';
import { button, compose, open, section, see, send } from './panel';
import { withEditor } from './shared-editor';

const test = withEditor({
  demo: true,
  settings: { 'deputy.verify.commands': ['npm test'], 'deputy.verify.automatic': false },
});

test('the demo model resumes, answers follow-ups and redoes its change on an edited line', async ({
  editor: { repository },
  panel,
}) => {
  await compose(panel, 'Fix the total in src/cart.js, which ignores quantities');
  await open(section(panel, 'Needs you'), 'Fix the total');
  await button(panel, 'Stop').click();
  await button(panel, 'Resume').click();
  await button(panel, 'Allow').click();
  await see(panel, 'multiplies each price by its quantity. A new test covers it.');

  await send(panel, 'Follow-up', 'Which line matters?');
  await see(panel.locator('.code-block'), 'line.price * line.quantity');
  await send(panel, 'Follow-up', 'Add a test for an empty cart');
  await see(panel, 'gives 0 for an empty cart');

  const edited = repository
    .read('src/cart.js')
    .replace(/\(sum, line\) => sum \+ line/, '(all, item) => all + item');
  repository.write({ 'src/cart.js': edited });
  await button(panel, 'Redo on Present Files').click();
  await button(panel, 'Verify and Merge').click();
  await see(panel, 'Merged 2 files');
  expect(repository.read('src/cart.js')).toContain('all + item.price * item.quantity');
  expect(repository.read('test/cart.test.js')).toMatch(/^(?=.*counts quantities)(?=.*an empty cart)/s);
});
