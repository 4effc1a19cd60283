import { expect } from 'vitest';
import { read, write } from '../support/engine';
import { report, steps } from '../support/scripted-model';
import { button, compose, field, inspect, open, row, section, see, send, toList } from './panel';
import { BY_HAND, withEditor } from './shared-editor';

const ANSWER = `The **moon** does it, as [the table](src/tide.js#L2) shows.

| Configuration | Responsibility | Approximation |
| --- | --- | --- |
| semidiurnal | gravitational | astronomical |

\`\`\`js
const tide = moon + sun;
\`\`\``;

const test = withEditor({
  files: {
    'src/tide.js': '// Tides\nconst tide = 1;\n',
    'src/a.js': 'const a = 1;\n',
    'src/b.js': 'const b = 1;\n',
  },
  settings: {
    ...BY_HAND,
    'deputy.verify.commands': ['seq 40; ! grep -r broken src || { echo "FAIL broken"; seq 40; exit 1; }'],
    'files.autoSave': 'off',
  },
});

test('an answer keeps its tables, links and thread, and is copied and exported', async ({
  editor,
  panel,
}) => {
  await editor.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await see(section(panel, 'First steps'), 'Your checks are set');
  await inspect(editor, 'first-steps');
  const finding = {
    path: 'src/tide.js',
    line: 2,
    quote: 'const tide = 1;',
    message: 'Fixed.',
    severity: 'info',
  };
  editor.model.script = steps(read('src/tide.js'), report(ANSWER, { findings: [finding] }));
  await compose(panel, 'Why are there tides?');
  await row(panel, 'The moon does it, as the table shows').click();
  await see(panel, 'Why this agent');
  await button(panel, 'the table').click();
  await see(editor.page.locator('.part.statusbar'), 'Ln 2, Col 1');
  expect(await panel.getByText('semidiurnal').evaluate((cell) => cell.clientHeight)).toBeLessThan(30);
  await button(panel, 'Copy Code').click();
  await expect.poll(() => editor.page.evaluate(() => navigator.clipboard.readText())).toContain('moon + sun');
  await inspect(editor, 'answer');

  editor.model.script = () => report('The sun weakens them.');
  await send(panel, 'Follow-up', 'And neaps?');
  await see(panel, 'The sun weakens them.');
  await see(panel.getByRole('article'), 'src/tide.js:2');
  await inspect(editor, 'thread');
  await button(panel, 'Export as Markdown').click();
  await see(editor.page.locator('.editor-instance'), /const.tide.=.moon/);
  await editor.command('View: Revert and Close Editor');
});

test('a conflict is combined in the merge editor, and only the file in the way is saved', async ({
  editor,
  panel,
}) => {
  const { repository, page } = editor;
  editor.model.script = steps(write('src/a.js', 'const a = 2;\n'), report('Changed it.'));
  await compose(panel, 'Change src/a.js');
  await row(section(panel, 'Ready to merge'), 'Not verified yet').waitFor();
  repository.write({ 'src/a.js': 'const a = 3;\n' });
  await open(section(panel, 'Needs you'), 'It conflicts with your edits');
  await see(page.locator('.part.statusbar'), '1 needs you');
  await button(panel, 'Resolve Conflicts').click();
  await page.locator('.merge-editor').getByText("Accept Agent's").click();
  await page
    .locator('.merge-editor')
    .getByText(/^(Append|Accept) Yours/)
    .click();
  await see(page.locator('.merge-editor'), '0 Conflicts Remaining');
  await editor.screenshot('merge-editor');
  await inspect(editor, 'resolving');
  await button(panel, 'Complete Merge').click();
  await see(panel, 'Checks passed');
  expect(repository.read('src/a.js')).toBe('const a = 3;\n');

  for (const name of ['a.js', 'b.js']) {
    await editor.openFile(`src/${name}`);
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

test('a failure opens at its line, an override stays in sight, and a commit message is edited', async ({
  editor,
  panel,
}) => {
  const { repository } = editor;
  editor.model.script = steps(write('src/b.js', 'broken\n'), report('Changed it.'));
  await compose(panel, 'Change src/b.js');
  await row(section(panel, 'Ready to merge'), 'Change src/b.js').waitFor();
  editor.model.script = steps(write('src/b.js', 'const b = 2;\n'), report('Mended it.'));
  await compose(panel, 'Change src/b.js again', { afterHolder: true });

  await open(panel, /Change src\/b\.js(?! again)/);
  await button(panel, 'Verify').click();
  await see(panel, 'Checks failed');
  const mark = await panel.locator('.output mark').evaluate((line: HTMLElement) => ({
    text: line.textContent,
    below: line.offsetTop - line.parentElement!.scrollTop,
  }));
  expect(mark).toEqual({ text: 'FAIL broken\n', below: expect.closeTo(20, -1) });
  await inspect(editor, 'failure');
  await button(panel, 'Merge without a pass…').click();
  await field(panel, 'Reason, for the audit log').fill('The next task mends it.');
  await button(panel, 'Override and Merge').click();
  await see(panel, 'Merged by override');
  await inspect(editor, 'override');

  repository.git('commit', '-qm', 'Break b', 'src/b.js');
  await toList(panel);
  await open(panel, 'b.js again');
  await button(panel, 'Verify').click();
  await button(panel, /^Message: /).click();
  await panel.getByRole('textbox', { name: /^Commit message/ }).fill('Mend b\n\nIt was broken.');
  await inspect(editor, 'commit-message');
  await button(panel, 'Merge and Commit').click();
  await see(panel, 'in 1 commit');
  expect(repository.git('log', '-1', '--format=%B').trim()).toBe('Mend b\n\nIt was broken.');
});
