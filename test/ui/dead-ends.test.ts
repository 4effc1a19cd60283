import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Frame } from 'playwright-core';
import { expect } from 'vitest';
import { write } from '../support/engine';
import { scratchFolder } from '../support/repository';
import { hang, report, steps } from '../support/scripted-model';
import { button, compose, inspect, open, row, section, see, toList } from './panel';
import { BY_HAND, withEditor } from './shared-editor';

const source = (name: string, value: unknown = 1) => `// About ${name}.\nconst ${name} = ${value};\n`;
const changes = (...names: string[]) =>
  steps(
    names.map((name) => write(`src/${name}.js`, source(name, 2))),
    report('Changed it.'),
  );
const ready = (panel: Frame, text: string) => row(section(panel, 'Ready to merge'), text);

/** A failing check leaves this behind, and its next run waits until it has gone. */
const HOLD = join(scratchFolder(), 'hold');

const test = withEditor({
  files: Object.fromEntries([...'abcdefgh'].map((name) => [`src/${name}.js`, source(name)])),
  settings: {
    ...BY_HAND,
    'deputy.verify.commands': [
      `while [ -e ${HOLD} ]; do sleep 0.1; done; ! grep -r broken src || { touch ${HOLD}; exit 1; }`,
    ],
  },
});

test('a Redo that changes nothing gives the earlier result back, and a change made by hand is only marked', async ({
  editor,
  panel,
}) => {
  editor.model.script = changes('a');
  await compose(panel, 'Change src/a.js');
  await open(section(panel, 'Ready to merge'), 'Change src/a.js');
  await button(panel, 'Verify').click();
  await see(panel, 'Checks passed');
  await toList(panel);
  await ready(panel, 'Checks passed').waitFor();

  editor.repository.write({ 'src/a.js': source('a', 3) });
  await open(section(panel, 'Needs you'), 'It conflicts');
  editor.model.script = () => report('There is nothing to do.');
  await button(panel, 'Redo on Present Files').click();
  await button(panel, 'Restore the Earlier Result').waitFor();
  await inspect(editor, 'redo-empty');
  await button(panel, 'Restore the Earlier Result').click();
  await see(panel, 'It conflicts with your edits');

  editor.repository.write({ 'src/a.js': source('a', 2) });
  await see(panel, 'Your files already have these changes');
  await inspect(editor, 'already-made');
  await button(panel, 'Mark as Merged').click();
  await see(panel, 'Nothing was written');
});

test('a task that builds on another lists the files of both, and is held up only while that is discarded', async ({
  editor,
  panel,
}) => {
  editor.model.script = changes('b', 'c');
  await compose(panel, 'Change src/b.js and src/c.js');
  await ready(panel, 'src/b.js').waitFor();
  editor.model.script = steps(write('src/c.js', source('c', 3)), report('Changed it again.'));
  await compose(panel, 'Update src/c.js', { afterHolder: true });
  await ready(panel, 'Update').waitFor();

  await open(panel, 'Change src/b.js');
  await button(panel, 'Discard').click();
  await button(panel, 'Discard Anyway').click();
  await button(panel, 'Restore').waitFor();
  await toList(panel);
  await open(section(panel, 'Needs you'), /Update.*which was discarded/);
  await button(panel, /^Restore /).waitFor();
  await inspect(editor, 'predecessor-discarded');
  await button(panel, /^Restore /).click();
  await button(panel, 'Verify and Merge').waitFor();
  await toList(panel);

  await open(section(panel, 'Ready to merge'), 'Update');
  await see(section(panel, 'Changed files'), '2 changed files');
  expect(await panel.getByText(/cannot merge|discarded/).count()).toBe(0);
  await inspect(editor, 'builds-on');
  await button(panel, 'Verify and Merge').click();
  await see(panel, 'Merged 2 files');
});

test('a task behind a stopped one leads to that one, and then runs', async ({ editor, panel }) => {
  editor.model.script = hang;
  await compose(panel, 'Change src/d.js');
  await compose(panel, 'Update src/d.js', { afterHolder: true });
  await open(panel, 'Change src/d.js');
  await button(panel, 'Stop').click();
  await button(panel, 'Resume').waitFor();
  await toList(panel);
  await open(panel, 'Update src/d.js');
  await button(panel, 'Run on Its Own').waitFor();
  expect(await button(panel, 'Try Again').count()).toBe(0);
  await inspect(editor, 'predecessor-stopped');

  editor.model.script = changes('d');
  await button(panel, /^Resume /).click();
  await see(panel, 'Changed it.');
  await button(panel, 'Back').click();
  editor.model.script = steps(write('src/d.js', source('d', 3)), report('Went on.'));
  await button(panel, /^(Try Again|Resume)$/).click();
  await button(panel, 'Verify and Merge').click();
  await see(panel, 'Merged 1 file');
  expect(editor.repository.read('src/d.js')).toBe(source('d', 3));
});

test('a result follows a file that the user has moved', async ({ editor, panel }) => {
  editor.model.script = changes('e');
  await compose(panel, 'Change src/e.js');
  await open(section(panel, 'Ready to merge'), 'Change src/e.js');
  editor.repository.git('mv', 'src/e.js', 'src/moved.js');
  await see(panel, 'You moved files that it changes');
  await inspect(editor, 'moved');
  await button(panel, 'Follow the Move').click();
  await button(panel, 'Verify and Merge').click();
  await see(panel, 'Merged 1 file');
  expect(editor.repository.read('src/moved.js')).toBe(source('e', 2));
});

test('a failure shows, and goes back, while its cause is still being looked for', async ({
  editor,
  panel,
}) => {
  editor.model.script = steps(write('src/f.js', 'broken\n'), report('Changed it.'));
  await compose(panel, 'Change src/f.js');
  await open(section(panel, 'Ready to merge'), 'Change src/f.js');
  await button(panel, 'Verify').click();
  await see(panel, 'A check has failed');
  await see(panel, 'src/f.js:broken');
  await inspect(editor, 'failing');
  editor.model.script = changes('f');
  await button(panel, 'Send Failure Back').click();
  await see(panel, 'The checks failed on your change');
  await button(panel, 'Verify and Merge').waitFor();
  expect([existsSync(HOLD), editor.model.turns.at(-1)!.latestPrompt]).toEqual([
    true,
    expect.stringContaining('src/f.js:broken'),
  ]);
  expect(await panel.locator('main').innerText()).not.toContain('untrusted');
  rmSync(HOLD);
  await button(panel, 'Verify and Merge').click();
  await see(panel, 'Merged 1 file');
});

test('results that passed together say so in their rows', async ({ editor, panel }) => {
  for (const name of 'gh') {
    editor.model.script = changes(name);
    await compose(panel, `Change src/${name}.js`);
    await ready(panel, `src/${name}.js`).getByRole('checkbox').press('Space');
  }
  await button(panel, 'Verify').click();
  await see(section(panel, 'Merge'), 'Checks passed');
  await expect.poll(() => panel.getByText(/^Passed together with/).count()).toBe(2);
  await inspect(editor, 'passed-together');
  await open(panel, 'Change src/g.js');
  await button(panel, 'Merge Together…').click();
  await button(panel, 'Merge').click();
  await see(panel, 'Merged 2 files');
});

test('a task is delegated even if the palette opens before Deputy has heard the last answer', async ({
  editor,
  panel,
}) => {
  editor.model.script = () => report('It was heard.');
  await editor.command('Deputy: Delegate Task');
  await editor.answer(/What should the agent do/, 'Who was first?');
  await editor.pick('Read-only');
  await see(editor.quickInput, 'Suggested');
  // A page that is busy drawing sends both keys' effects in one message, and so does one turn of it.
  await editor.quickInput.locator('.quick-input-box input').evaluate((input) => {
    for (const [code, keyCode] of Object.entries({ Enter: 13, F1: 112 }))
      input.dispatchEvent(new KeyboardEvent('keydown', { code, keyCode, bubbles: true }));
  });
  await row(panel, 'It was heard.').waitFor();
  await editor.page.keyboard.press('Escape');
});
