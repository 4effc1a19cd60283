import type { Frame } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { openWindow, read, run, write } from '../support/engine';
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

test('a conflict is combined in the merge editor, and only the file in the way is saved', async () => {
  const { repository, page } = editor;
  editor.model.script = steps(write('src/a.js', 'const a = 2;\n'), report('Changed it.'));
  await compose('Change src/a.js');
  await row(section(panel, 'Ready to merge'), 'Not verified yet').waitFor();
  repository.write({ 'src/a.js': 'const a = 3;\n' });
  await row(section(panel, 'Needs you'), 'It conflicts with your edits').locator('.row-body').click();
  await see(page.locator('.part.statusbar'), '1 needs you');
  await button(panel, 'Resolve Conflicts').click();
  await page
    .locator('.merge-editor')
    .getByText("Accept Combination (Agent's First)")
    .or(page.getByText('Accept Combination'))
    .first()
    .click();
  await editor.screenshot('merge-editor');
  await inspect(editor, 'resolving');
  await button(page.locator('.editor-actions'), 'Complete Merge').click();
  await see(panel, 'Checks passed');
  expect(repository.read('src/a.js')).toBe('const a = 3;\n');

  for (const name of ['a.js', 'b.js']) {
    await editor.command('Go to File...');
    await editor.quickInput.locator('.quick-input-box input').fill(`src/${name}`);
    await editor.pick(new RegExp(`^${name}`));
    await page.locator(`.editor-instance [data-uri$="src/${name}"]`).click();
    await page.keyboard.insertText('// typed');
  }
  await button(panel, 'Save, Verify and Merge').waitFor();
  await inspect(editor, 'unsaved');
  await button(panel, 'Save, Verify and Merge').click();
  await expect.poll(() => repository.read('src/a.js')).toContain('// typed');
  expect(repository.read('src/b.js')).toBe('const b = 1;\n');
  await editor.command('View: Revert and Close Editor');
  await button(panel, 'Resolve Conflicts').or(button(panel, 'Undo Merge')).waitFor();
});

test('a failure opens at its line, an override stays in sight, and a commit message is edited', async () => {
  const { repository } = editor;
  editor.model.script = steps(write('src/b.js', 'broken\n'), report('Changed it.'));
  await compose('Change src/b.js');
  await field('Task').fill('Change src/b.js again');
  await see(panel, /Collides with/);
  editor.model.script = steps(write('src/b.js', 'const b = 2;\n'), report('Mended it.'));
  await field('Task').press('Control+Enter');
  await button(panel, 'Run After It').click();
  await expect.poll(() => field('Task').inputValue()).toBe('');

  await row(panel, /Change src\/b\.js(?! again)/)
    .locator('.row-body')
    .click();
  await button(panel, 'Verify').click();
  await see(panel, 'Checks failed');
  const mark = await panel.locator('.output mark').evaluate((line: HTMLElement) => ({
    text: line.textContent,
    below: line.offsetTop - line.parentElement!.scrollTop,
  }));
  expect(mark).toEqual({ text: 'FAIL broken\n', below: expect.closeTo(20, -1) });
  await inspect(editor, 'failure');
  await button(panel, 'Merge without a pass…').click();
  await field('Reason, for the audit log').fill('The next task mends it.');
  await button(panel, 'Override and Merge').click();
  await see(panel, 'Merged by override');
  await inspect(editor, 'override');

  repository.git('commit', '-qm', 'Break b', 'src/b.js');
  await toList(panel);
  await row(panel, 'b.js again').locator('.row-body').click();
  await button(panel, 'Verify').click();
  await button(panel, /^Message: /).click();
  await panel.getByRole('textbox', { name: /^Commit message/ }).fill('Mend b\n\nIt was broken.');
  await inspect(editor, 'commit-message');
  await button(panel, 'Merge and Commit').click();
  await see(panel, 'in 1 commit');
  expect(repository.git('log', '-1', '--format=%B').trim()).toBe('Mend b\n\nIt was broken.');
});

test('an old answer is found in the list and in the palette, and the keyboard never loses its place', async () => {
  const w = await openWindow({ repository: editor.repository });
  const amount = import.meta.env.MODE === 'thorough' ? 220 : 101;
  await Promise.all(
    Array.from({ length: amount }, (_, index) => w.finish({ description: `Filler ${index}` })),
  );
  await field('Task').fill('Unsent');
  await editor.reload();
  panel = await editor.panel();
  await field('Task').click();
  await editor.command('Deputy: Show Tasks');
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
