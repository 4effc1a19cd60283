import { expect } from 'vitest';
import type { Block } from '../../src/models/model';
import { write } from '../support/engine';
import { call, failures, hang, report, say, ScriptedModel, steps } from '../support/scripted-model';
import { button, compose, delegate, field, inspect, open, section, see, send, toList } from './panel';
import { BY_HAND, withEditor } from './shared-editor';

const test = withEditor({
  theme: 'light',
  width: 260,
  files: { 'src/a.js': 'const a = 1;\n', 'src/b.js': 'const b = 1;\n', 'src/c.js': 'const c = 1;\n' },
  models: ['scripted', 'scripted-other'].map((id) => new ScriptedModel(() => report(`From ${id}.`), { id })),
  settings: { ...BY_HAND, 'deputy.model': 'scripted', 'deputy.verify.commands': ['! grep -r broken src'] },
});

test('the composer shows matches and collisions, and ticked tasks merge together without the culprit', async ({
  editor,
  panel,
}) => {
  editor.model.script = steps(({ prompt }) => {
    const name = /# Task: Change src\/(\w)/.exec(prompt)![1];
    return write(`src/${name}.js`, name === 'b' ? 'broken\n' : `const ${name} = 2;\n`);
  }, report('Changed it.'));
  await compose(panel, 'Change src/a.js');
  await compose(panel, 'Change src/b.js');
  await field(panel, 'Task').fill('Change src/c.js');
  await field(panel, 'Edit scope').fill('src');
  await see(panel, 'Matches 3 files');
  await see(panel, /Collides with .* src\/a\.js/);
  await inspect(editor, 'collision');
  await field(panel, 'Task').fill('');

  await editor.command('Deputy: Delegate Task');
  await editor.answer(/What should the agent do/, 'Change src/c.js');
  await see(editor.quickInput, /what may it change/);
  await editor.quickInput.locator('.quick-input-box input').fill('src');
  await see(editor.quickInput, /Edit src after/);
  await editor.screenshot('palette-collision');
  await editor.pick('Narrow to src/c.js');
  await editor.pick('Suggested');

  const ready = section(panel, 'Ready to merge');
  await expect.poll(() => ready.getByRole('checkbox').count()).toBe(3);
  await see(editor.page.locator('.part.statusbar'), '3 ready to merge');
  for (const box of await ready.getByRole('checkbox').all()) await box.press('Space');
  await inspect(editor, 'ticked');
  await button(panel, 'Merge Together…').click();
  await see(panel, 'Merge needs a pass');
  await button(panel, 'Open Changes').click();
  await see(editor.page.locator('.multiDiffEditor'), 'broken');
  await editor.screenshot('multi-diff');
  await button(panel, 'Verify').click();
  await button(panel, 'Verify and Merge the Rest').waitFor();
  await inspect(editor, 'culprit');
  await button(panel, 'Verify and Merge the Rest').click();
  await see(panel, 'Merged 2 files');
  expect([...'abc'].map((name) => editor.repository.read(`src/${name}.js`))).toEqual([
    'const a = 2;\n',
    'const b = 1;\n',
    'const c = 2;\n',
  ]);
});

test('comments on a diff go back as one follow-up, and a worktree opens in a terminal', async ({
  editor,
  panel,
}) => {
  editor.model.script = steps(write('src/b.js', 'const b = 2;\n'), report('Mended.'));
  await editor.command('View: Close All Editors');
  await open(panel, 'Change src/b.js');
  await button(section(panel, 'Changed files'), /b\.js/).click();
  await editor.page.locator('.monaco-diff-editor .modified').getByText('broken').click();
  await editor.page.locator('.modified .comment-range-glyph').first().click({ force: true });
  await editor.page.locator('.review-widget .comment-form .monaco-editor').click();
  await editor.page.keyboard.type('Keep it a constant.');
  await editor.page.locator('.review-widget').getByRole('button', { name: 'Add Comment' }).click();
  await button(panel, 'Send as a Follow-up').waitFor();
  await editor.screenshot('diff-comment');
  await button(panel, 'Send as a Follow-up').click();
  await see(panel, 'Mended.');
  expect(editor.model.turns.at(-1)!.latestPrompt).toMatch(/src\/b\.js:1.*broken.*Keep it a constant\./s);

  await button(panel, /terminal/i).click();
  await editor.page.locator('.terminal-wrapper.active .xterm').click();
  await editor.page.keyboard.type('echo "// by hand" >> src/b.js && exit\n');
  await editor.page.locator('.terminal-wrapper.active .xterm').waitFor({ state: 'hidden' });
  await button(panel, 'Verify and Merge').click();
  await see(panel, 'Merged 1 file');
  expect(editor.repository.read('src/b.js')).toBe('const b = 2;\n// by hand\n');
});

test('an undone result shows a conflict beforehand, and is discarded and restored', async ({
  editor,
  panel,
}) => {
  await button(panel, 'Undo Merge').click();
  await expect.poll(() => editor.repository.read('src/b.js')).toBe('const b = 1;\n');
  editor.repository.write({ 'src/b.js': 'const b = 99;\n' });
  await open(panel, 'Change src/b.js');
  await button(panel, 'Redo on Present Files').waitFor();
  await inspect(editor, 'conflict');
  await button(panel, 'Discard').click();
  await button(panel, 'Restore').click();
  await button(panel, 'Discard').click();
  await button(panel, 'Restore').waitFor();
  expect(editor.repository.read('src/b.js')).toBe('const b = 99;\n');
});

test("a child's text stays text, and streaming takes neither focus, selection nor scroll", async ({
  editor,
  panel,
}) => {
  const hostile =
    '<img src=x onerror="document.title=1"> ![pic](https://example.invalid/a.png) [run](command:workbench.action.quit) **bold**';
  let more = (_text: string) => {};
  editor.model.script = async function* (): AsyncIterable<Block> {
    yield say(`${hostile}\n\n${'A line.\n\n'.repeat(60)}`);
    for (;;) yield say(await new Promise((resolve) => (more = resolve)));
  };
  await delegate(editor, 'Explain [this](command:workbench.action.quit)');
  await open(panel, 'Explain [this]');
  await see(panel, '<img src=x');
  expect(await panel.locator('img, a[href^="command:"]').count()).toBe(0);
  expect(await panel.locator('meta[http-equiv=Content-Security-Policy]').getAttribute('content')).toMatch(
    /^default-src 'none'(?!.*unsafe)/,
  );

  await panel.locator('.scroller').hover();
  await editor.page.mouse.wheel(0, -10_000);
  await panel.getByText('bold', { exact: true }).dblclick();
  const held = () =>
    panel.evaluate(() => [
      document.querySelector('.scroller')!.scrollTop,
      String(getSelection()).trim(),
      document.activeElement!.className,
    ]);
  const before = await held();
  const arrival = await panel.evaluateHandle(() => ({
    drawn: new Promise((resolve) =>
      addEventListener(
        'message',
        ({ data }) =>
          JSON.stringify(data).includes('newest') && requestAnimationFrame(() => setTimeout(resolve)),
      ),
    ),
  }));
  more('The newest line.');
  await arrival.evaluate(({ drawn }) => drawn);
  expect([await held(), before[1]]).toEqual([before, 'bold']);
  await panel.evaluate(() => getSelection()!.removeAllRanges());
  await panel.getByText('The newest line.').waitFor();
  expect(await held()).toEqual([before[0], '', before[2]]);
  await inspect(editor, 'streaming');
  await button(panel, 'Stop').click();
  await see(panel, 'Stopped');
});

test('a review shows unsupported findings apart and the others as comments, and Fix delegates an edit', async ({
  editor,
  panel,
}) => {
  const finding = (quote: string) => ({
    path: 'src/a.js',
    line: 1,
    quote,
    message: quote.startsWith('const')
      ? `Look at ${quote} ![x](https://example.invalid/x.png) [go](command:workbench.action.quit)`
      : 'Made up.',
    severity: 'warning',
  });
  editor.model.script = ({ tools, round }) =>
    tools.includes('write_file')
      ? [write('src/a.js', 'const a = 3;\n'), report('Fixed.')][round]!
      : report('Two things.', { findings: [finding('const a = 2;'), finding('invented()')] });
  editor.repository.write({ 'src/a.js': 'const a = 2;\n' });
  await editor.command('Deputy: Review Changes');
  await editor.pick(/Uncommitted.*at most \d+ model requests/);
  await see(panel, '1 unsupported finding');
  await inspect(editor, 'review');
  await button(panel, 'src/a.js:1').click();
  const comment = editor.page.locator('.review-widget').filter({ hasText: 'Look at const a = 2;' });
  await comment.waitFor();
  expect(await comment.locator('.comment-body img, .comment-body a[data-href^="command:"]').count()).toBe(0);
  await editor.screenshot('finding-comment');
  await comment.getByRole('button', { name: 'Fix' }).click();
  await see(panel, 'Fixed.');
  await button(panel, 'Discard').click();
});

test('a plan is edited, approved, run as a graph and verified once', async ({ editor, panel }) => {
  const step = (id: string, more: object = {}) => ({
    id,
    description: `Add ${id}`,
    route: 'delegate',
    prompt: `Add docs/${id}.md.`,
    scope: [`docs/${id}.md`],
    ...more,
  });
  const plan = [
    { id: 'ask', description: 'Choose a tone', route: 'clarify', prompt: 'Formal or plain?' },
    step('one', { after: ['ask'] }),
    step('two', { after: ['ask'] }),
    step('index', { scope: ['docs'], after: ['one'] }),
    step('spare', { scope: [] }),
  ];
  editor.model.script = ({ tools, prompt, round }) => {
    if (tools.includes('submit_plan')) return call('submit_plan', { steps: plan });
    return [
      write(/Add (docs\/\w+\.md)/.exec(prompt.slice(prompt.lastIndexOf('# Task')))![1]!, 'Text.\n'),
      report('Added.'),
    ][round]!;
  };
  await editor.command('Deputy: Plan and Delegate');
  await editor.answer(/objective|Plan and Delegate/i, 'Find what is undocumented and write the docs');
  await see(panel, '[FIXED: was delegate]');
  await see(panel, /at most \d+ model requests/i);
  await inspect(editor, 'plan-draft');
  await button(panel, 'Remove step 5').click();
  await see(panel, '4 steps');
  await button(panel, 'Edit step 2').click();
  await field(panel, 'Title').fill('Add the first page');
  await inspect(editor, 'plan-step');
  await button(panel, 'Save Step').click();
  await button(panel, 'Approve and Run').click();
  await send(panel, 'Answer', 'Plain, please.');
  await see(panel, '3 changed files');
  await panel.locator('.ran').nth(2).waitFor();
  await inspect(editor, 'plan-done');
  expect(
    editor.model.turns.find(({ prompt }) => prompt.includes('# Task: Add the first page'))!.prompt,
  ).toContain('Plain, please.');
  await button(panel, 'Verify and Merge').click();
  await see(panel, 'Merged 3 files');
});

test('a spent budget pauses work, Stop All ends it, and a task goes on with another model', async ({
  editor,
  panel,
}) => {
  const setBudget = async (requests: number) => {
    await panel.getByTitle(/set a budget/).click();
    await editor.page
      .locator('.settings-editor')
      .getByRole('spinbutton', { name: 'deputy.requestBudget' })
      .fill(`${requests}`);
    await panel.getByText('(budget 1)').waitFor({ state: requests ? 'attached' : 'detached' });
    await editor.closeEditor();
  };
  editor.model.script = steps(call('list_files'), failures.quota());
  await setBudget(1);
  await compose(panel, 'Explain the budget');
  await see(panel, 'Work is paused');
  await inspect(editor, 'paused');
  await button(panel, 'Stop All').click();
  await setBudget(0);
  await open(panel, 'Explain the budget');
  await button(panel, 'Resume').click();
  await button(panel, 'Change Model').click();
  await editor.pick('scripted-other');
  await inspect(editor, 'quota');
  await button(panel, 'Resume').click();
  await see(panel, 'From scripted-other.');
});

test('a peer, the Agents view and the list work by keyboard and in high contrast', async ({
  editor,
  panel,
}) => {
  editor.model.script = () => report('Which file do you mean?', { reply: 'question' });
  await editor.command('Deputy: Message an Agent');
  await editor.pick('reviewer');
  await editor.answer(/To reviewer/, 'Is this sound?');
  await see(panel, 'Which file do you mean?');
  await inspect(editor, 'peer');
  await toList(panel);

  const focused = () => panel.evaluate(() => document.activeElement!.getAttribute('data-page'));
  await panel.locator('.section-header').first().focus();
  await editor.page.keyboard.press('ArrowDown');
  const first = await focused();
  await editor.page.keyboard.press('Enter');
  await button(panel, 'Back').waitFor();
  await editor.page.keyboard.press('Escape');
  await expect.poll(focused).toBe(first);
  expect(first).toBeTruthy();

  await editor.sideBar.getByRole('button', { name: 'Agents Section' }).click();
  await editor.sideBar.getByRole('treeitem', { name: /investigator/ }).click();
  await editor.sideBar
    .getByRole('treeitem', { name: /read, exec/ })
    .first()
    .waitFor();
  await editor.theme('high-contrast');
  await editor.screenshot('high-contrast');
  expect(await editor.accessibilityProblems()).toEqual([]);
  await editor.sideBar.getByRole('button', { name: 'Agents Section' }).click();
  await editor.theme('light');
});

test('@deputy delegates from chat, and shows no image or command link that a child wrote', async ({
  editor,
}) => {
  editor.model.script = () =>
    report('It is a constant. ![x](https://example.invalid/x.png) [go](command:workbench.action.quit)');
  await editor.command('Chat: Open Chat');
  await editor.page.locator('.interactive-input-part').getByText('Auto').click();
  await editor.page.locator('.context-view').getByText('Other Models').click({ force: true });
  await editor.page.locator('.context-view').getByText('scripted', { exact: true }).click({ force: true });
  await editor.page.locator('.interactive-input-part .monaco-editor').click();
  await editor.page.keyboard.insertText('@deputy /investigate What is a?');
  await editor.page.keyboard.press('Enter');
  const response = editor.page.locator('.interactive-response').last();
  await see(response, 'It is a constant.');
  await editor.screenshot('chat');
  expect(
    await response
      .locator('.rendered-markdown img, .rendered-markdown a[data-href^="command:workbench"]')
      .count(),
  ).toBe(0);
});

test('a hidden panel and a reload lose nothing: a running task is interrupted, and resumes', async ({
  editor,
  panel,
}) => {
  editor.model.script = steps(write('src/d.js', 'const d = 1;\n'), hang);
  const before = editor.model.turns.length;
  await compose(panel, 'Add src/d.js');
  await expect.poll(() => editor.model.turns.length).toBe(before + 2);
  await editor.command('View: Show Explorer');
  await editor.reload();
  panel = await editor.panel();
  await toList(panel);
  expect(await field(panel, 'Task').inputValue()).toBe('');
  await open(section(panel, 'Needs you'), /Add src\/d\.js.*Interrupted/);
  await inspect(editor, 'interrupted');
  editor.model.script = () => report('Finished.');
  await button(panel, 'Resume').click();
  await see(panel, 'Finished.');
  await see(section(panel, 'Changed files'), 'd.js');
});
