import { expect } from 'vitest';
import { gate, write } from '../support/engine';
import { call, report } from '../support/scripted-model';
import { button, inspect, open, see, send } from './panel';
import { BY_HAND, withEditor } from './shared-editor';

const CART = 'let total = 0;\ntotal += price;\n';

const test = withEditor({
  files: { 'src/cart.js': CART, 'test/other.test.js': '' },
  settings: { ...BY_HAND, 'deputy.verify.commands': ['true'] },
});

test('a plan loses no typing, undoes a removal and a stop, and resumes a stopped step', async ({
  editor,
  panel,
}) => {
  const step = (id: string, more: object = {}) => ({
    id,
    description: `Do ${id}`,
    route: 'delegate',
    prompt: 'Look.',
    ...more,
  });
  const steps = [
    step('notes', { prompt: 'Add notes.md.', scope: ['notes.md'] }),
    step('spare'),
    step('extra'),
    step('last', { after: ['notes'] }),
  ];
  const working = gate();
  editor.model.script = (turn) => {
    if (turn.tools.includes('submit_plan')) return call('submit_plan', { steps });
    if (!turn.tools.includes('write_file') || turn.latestPrompt !== turn.prompt) return report('Done.');
    return turn.round === 0 ? write('notes.md', 'Notes.\n') : working.round(turn);
  };
  await editor.command('Deputy: Plan and Delegate');
  await editor.answer(
    /objective|Plan and Delegate/i,
    'Split this into parallel tasks: 1. Add notes 2. Add more',
  );

  const focused = () => panel.evaluate(() => document.activeElement?.getAttribute('aria-label'));
  const titles = panel.getByRole('textbox', { name: 'Title' });
  await button(panel, 'Edit step 1').click();
  await expect.poll(focused).toBe('Title');
  await titles.fill('Write the notes');
  await button(panel, 'Edit step 4').click();
  await titles.nth(1).waitFor();
  expect(await titles.first().inputValue()).toBe('Write the notes');
  await button(panel, 'Save Step').click();
  await expect.poll(focused).toBe('Edit step 1');
  await button(panel, 'Cancel').click();

  await button(panel, 'Remove step 2').dblclick({ delay: 150 });
  await see(panel, 'Removed: Do spare');
  await see(panel, '3 steps');
  await inspect(editor, 'plan-removed');
  await button(panel, 'Undo').click();
  await see(panel, '4 steps');
  await button(panel, 'Remove step 3').click();
  await see(panel, 'Removed: Do extra');

  await button(panel, 'Dismiss').click();
  await button(panel, 'Reopen the Plan').click();
  await button(panel, 'Approve and Run').click();
  await see(panel, 'It waits for step 1.');
  await working.reached;
  await button(panel, 'Stop the Plan').click();
  await see(panel, 'It needs step 1, which did not finish.');
  await inspect(editor, 'plan-stopped');
  await button(panel, 'Reopen the Plan').click();
  await button(panel, 'Show Its Edits').waitFor();
  await inspect(editor, 'plan-reopened');
  await button(panel, 'Resume').click();
  await button(panel, 'Verify and Merge').waitFor();
  await send(panel, 'Follow-up', 'Why these notes?');
  await panel.getByRole('article').filter({ hasText: 'carry on' }).waitFor();
  await button(panel.locator('.summary'), /^Split this/).click();
  await see(panel, '3 of 3 steps done');
  await editor.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await button(panel, 'Copy as Markdown').click();
  await expect
    .poll(() => editor.page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/## 1\\?\. Write the notes.*Why these notes.*\+Notes\./s);
  await button(panel, 'Verify and Merge').click();
  await see(panel, /Merged/);
  expect(editor.repository.read('notes.md')).toBe('Notes.\n');
});

test('a finding follows the code, has one comment after two reviews, and knows that it was fixed', async ({
  editor,
  panel,
}) => {
  const summary = 'I read the cart.\n\n**Caveat:** I could not check the callers.';
  let message = 'The quantity is ignored.';
  editor.model.script = ({ tools, round }) => {
    const finding = { path: 'src/cart.js', line: 2, quote: 'total += price;', severity: 'error', message };
    if (!tools.includes('write_file')) return report(summary, { findings: [finding] });
    return round === 0 ? write('test/cart.test.js', 'counts();\n') : report('Added a test.');
  };
  const review = async (shown: string) => {
    await editor.command('Deputy: Review Changes');
    await editor.pick(/Another branch/);
    await editor.answer(/Which branch, commit or range/, 'HEAD');
    await see(panel, shown);
  };
  const comments = editor.page.locator('.review-widget');
  await review(message);
  await see(panel, 'I could not check the callers.');

  editor.repository.write({ 'src/cart.js': `${'// A note.\n'.repeat(5)}${CART}` });
  await button(panel, 'src/cart.js:7').click();
  await see(editor.page.locator('.part.statusbar'), /Ln 7,/);
  await see(comments, message);
  await review('unchanged since an earlier review');
  message = 'Each line counts once.';
  await button(panel, 'Read Every File Again').click();
  await see(comments, message);
  expect(await comments.count()).toBe(1);
  await inspect(editor, 'review-followed');

  await button(panel, 'Fix').click();
  await button(panel, 'Verify and Merge').click();
  await comments.waitFor({ state: 'detached' });
  await button(panel, /^Back/).click();
  await see(panel, 'Fix merged');
  expect(await button(panel, 'Fix').count()).toBe(0);
  await inspect(editor, 'review-fixed');
});

test('a finding in staged code opens its line below unstaged ones, and its reviewer has read the file', async ({
  editor,
  panel,
}) => {
  const finding = {
    path: 'src/tax.js',
    line: 1,
    quote: 'rate = 2;',
    severity: 'error',
    message: 'Too high.',
  };
  editor.model.script = () => report('One slip.', { findings: [finding] });
  editor.repository.write({ 'src/tax.js': 'rate = 2;\n' }).git('add', 'src/tax.js');
  editor.repository.write({ 'src/tax.js': '// One.\n// Two.\nrate = 2;\n' });
  await editor.command('Deputy: Review Changes');
  await editor.pick(/Staged changes/);
  await button(panel, 'src/tax.js:3').click();
  await see(editor.page.locator('.part.statusbar'), /Ln 3,/);
  await open(panel, 'One slip.');
  await see(panel, 'Read 1 file');
});
