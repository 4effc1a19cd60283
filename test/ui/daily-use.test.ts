import type { Frame } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { openWindow, read, run } from '../support/engine';
import { report, steps } from '../support/scripted-model';
import { openEditor } from './harness';
import type { Editor } from './harness';
import { button, inspect, row, section, see, toList } from './panel';

const ANSWER = `The **moon** does it, as [the table](src/tide.js#L2) shows.

| Configuration | Responsibility | Approximation |
| --- | --- | --- |
| semidiurnal | gravitational | astronomical |

\`\`\`js
const tide = moon + sun;
\`\`\``;

let editor: Editor;
let panel: Frame;

const field = (name: string) => panel.getByRole('textbox', { name, exact: true });
const focused = () => panel.evaluate(() => (document.hasFocus() ? document.activeElement!.textContent : ''));
const press = (key: string) => editor.page.keyboard.press(key);

async function compose(prompt: string) {
  await field('Task').fill(prompt);
  await see(panel.locator('.scope-report'), /\w/);
  await field('Task').press('Control+Enter');
  await row(panel, prompt).waitFor();
}

beforeAll(async () => {
  editor = await openEditor({
    files: {
      'src/tide.js': '// Tides\nconst tide = 1;\n',
      'src/a.js': 'const a = 1;\n',
      'src/b.js': 'const b = 1;\n',
    },
    settings: {
      'deputy.verify.commands': ['seq 40; ! grep -r broken src || { echo "FAIL broken"; seq 40; exit 1; }'],
      'deputy.verify.automatic': false,
      'deputy.sandbox': 'off',
      'files.associations': { '*.js': 'plaintext' },
      'files.autoSave': 'off',
    },
  });
  await editor.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  panel = await editor.panel();
  await editor.resizeSideBar(300);
});
beforeEach(() => toList(panel));
afterEach(async ({ task }) => {
  if (task.result?.state === 'fail')
    await editor.screenshot(`failed-${task.name.slice(0, 20).replace(/\W+/g, '-')}`);
});
afterAll(() => editor?.close());

test('an answer keeps its tables, links and thread, and is copied and exported', async () => {
  await see(section(panel, 'First steps'), 'Your checks are set');
  await inspect(editor, 'first-steps');
  const finding = {
    path: 'src/tide.js',
    line: 2,
    quote: 'const tide = 1;',
    message: 'Fixed.',
    severity: 'info',
  };
  editor.model.script = steps([read('src/tide.js'), run('ls')], report(ANSWER, { findings: [finding] }));
  await compose('Why are there tides?');
  await inspect(editor, 'approval');
  await button(panel, 'Decline').click();
  await row(panel, 'The moon does it, as the table shows').click();
  await see(panel, 'Why this agent');
  await button(panel, 'the table').click();
  await see(editor.page.locator('.part.statusbar'), 'Ln 2, Col 1');
  expect(await panel.getByText('semidiurnal').evaluate((cell) => cell.clientHeight)).toBeLessThan(30);
  await button(panel, 'Copy Code').click();
  await expect.poll(() => editor.page.evaluate(() => navigator.clipboard.readText())).toContain('moon + sun');
  await inspect(editor, 'answer');

  editor.model.script = () => report('The sun weakens them.');
  await field('Follow-up').fill('And neaps?');
  await field('Follow-up').press('Control+Enter');
  await see(panel, 'The sun weakens them.');
  await see(panel.getByRole('article'), 'src/tide.js:2');
  await inspect(editor, 'thread');
  await button(panel, 'Export as Markdown').click();
  await see(editor.page.locator('.editor-instance'), /const.tide.=.moon/);
  await editor.command('View: Revert and Close Editor');
});

test('an old answer is found in the list and in the palette, and the keyboard never loses its place', async () => {
  const w = await openWindow({ repository: editor.repository });
  const amount = import.meta.env.MODE === 'thorough' ? 220 : 101;
  await Promise.all(
    Array.from({ length: amount }, (_, index) => w.finish({ description: `Filler ${index}` })),
  );
  await field('Task').fill('Unsent');
  await editor.reload();
  await editor.command('Deputy: Show Tasks');
  panel = await editor.panel();
  await expect.poll(focused).toMatch(/^Filler/);
  await press('End');
  expect(await focused()).toBe('Show older tasks');
  await press('Enter');
  await expect.poll(() => panel.locator('.row').count()).toBeGreaterThan(100);
  expect(await focused()).toMatch(/^Filler/);

  await field('Filter').fill('gravitational');
  await see(panel, '1 result');
  await inspect(editor, 'filter');
  await field('Filter').press('Escape');
  await editor.command('Deputy: Find a Task');
  await editor.quickInput.getByPlaceholder(/Search prompts/).fill('astronomical');
  await see(editor.quickInput, /gravitational \| astronomical/);
  await editor.screenshot('find');
  await press('Enter');
  await see(panel, 'Continued as');
});
