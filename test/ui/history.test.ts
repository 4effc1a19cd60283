import { expect } from 'vitest';
import { draftPlan } from '../../src/planning/plans';
import { openWindow } from '../support/engine';
import { report } from '../support/scripted-model';
import { field, inspect, row, section, see } from './panel';
import { withEditor } from './shared-editor';

const test = withEditor({ files: { 'tides.txt': '' } });

test('behind a hundred tasks a plan still needs you, an answer is found, and the keyboard keeps its place', async ({
  editor,
  panel,
}) => {
  const focused = () =>
    panel.evaluate(() => (document.hasFocus() ? document.activeElement!.textContent : ''));
  const press = (key: string) => editor.page.keyboard.press(key);
  const w = await openWindow({ repository: editor.repository });
  await draftPlan(w.engine, 'Why are there waves?');
  await w.finish({ description: 'About tides' }, report('The moon.\n\nIts pull is gravitational.'));
  const fillers = Array.from({ length: 101 }, (_, index) => ({ description: `Filler ${index}` }));
  await Promise.all(fillers.map((request) => w.finish(request)));
  await editor.reload();
  panel = await editor.panel();
  await row(section(panel, 'Needs you'), 'Why are there waves?').waitFor();

  await field(panel, 'Task').click();
  await editor.command('Deputy: Show Tasks');
  await expect.poll(focused).toMatch(/^Why are there waves/);
  await press('End');
  expect(await focused()).toBe('Show older tasks');
  await press('Enter');
  await row(panel, /About tides\s*\d+:\d\d/).waitFor();
  expect(await focused()).toMatch(/^Filler/);

  await field(panel, 'Filter').fill('gravitational');
  await see(panel, '1 result');
  await inspect(editor, 'filter');
  await field(panel, 'Filter').press('Escape');
  await editor.command('Deputy: Find a Task');
  await editor.quickInput.getByPlaceholder(/Search prompts/).fill('gravitational');
  await see(editor.quickInput, 'Its pull is gravitational.');
  await editor.screenshot('find');
  await press('Enter');
  await see(panel, 'Its report');
});
