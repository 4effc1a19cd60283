import { expect, onTestFinished, test } from 'vitest';
import { strictServer, withTrial } from '../conformance/servers/strict-server';
import { scratchFolder, UserRepository } from '../support/repository';
import { call, report, steps } from '../support/scripted-model';
import { openEditor } from './harness';
import { button, inspect, see } from './panel';

test('the panel leads from an untrusted folder with no repository and no model to a merge', async () => {
  const writing = steps(call('write_file', { path: 'notes.md', content: 'Waves.\n' }), report('Rewritten.'));
  const server = await strictServer('ollama', withTrial(writing));
  onTestFinished(server.close);
  const folder = new UserRepository(scratchFolder()).write({ 'notes.md': 'Tides.\n' });
  const editor = await openEditor({ open: folder.root, models: [], untrusted: true, theme: 'light' });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await editor.screenshot('failed-first-run');
    await editor.close();
  });

  let panel = await editor.panel();
  await see(panel, 'This workspace is not trusted');
  await inspect(editor, 'untrusted');
  await button(panel, 'Manage Workspace Trust').click();
  await editor.page
    .locator('.workspace-trust-editor')
    .getByRole('button', { name: /^Trust/ })
    .first()
    .click();
  await editor.page.locator('.workspace-trust-trusted').waitFor();
  await editor.closeEditor();
  panel = await editor.panel();
  await see(panel, 'This folder is not in a git repository');
  await inspect(editor, 'no-repository');
  await button(panel, 'Initialize Repository').click();
  await see(panel, 'No language model is available');
  await inspect(editor, 'no-model');

  // Only a wide walkthrough shows its pictures, which are webviews that can take the keyboard.
  await editor.page.setViewportSize({ width: 1600, height: 800 });
  await editor.command('Deputy: Get Started');
  const walkthrough = editor.page.locator('.gettingStartedContainer');
  const ticked = () =>
    walkthrough
      .locator('.getting-started-step:has(.complete)')
      .evaluateAll((all) => all.map((step) => step.getAttribute('data-step-id')!.split('#').at(-1)));
  const follow = async (step: string, action: string) => {
    await walkthrough.locator('.step-title').getByText(step).click();
    await walkthrough.getByRole('button', { name: action, exact: true }).click();
  };
  const { keyboard } = editor.page;

  const picture = walkthrough.frameLocator('iframe.webview').frameLocator('#active-frame');
  await see(picture.locator('body'), 'Agents need a model that can call tools');
  await follow('Give Deputy a model', 'Connect a Model');
  await see(editor.quickInput, 'Ollama');
  await keyboard.press('Escape');
  await editor.command('Deputy: Check Setup');
  await see(editor.quickInput, 'No checks are set');
  await editor.screenshot('check-setup');
  expect(await ticked()).toEqual([]);
  await editor.pick('No language model is available');
  await editor.pick('Ollama');
  await editor.answer(/The address of/, server.origin);
  await editor.pick(server.entry.model);
  await editor.notification('is connected').waitFor();
  await expect.poll(ticked).toEqual(['model']);

  await follow('Set your checks', 'Set Checks');
  await editor.answer(/Type a command/, 'grep -q Waves notes.md');
  await expect.poll(ticked).toEqual(['model', 'checks']);

  // From here the keyboard alone answers, wherever its focus is.
  await follow('Delegate a task', 'Delegate Task');
  await see(editor.quickInput, /What should the agent do/);
  await keyboard.type('Make it better\n');
  await see(editor.quickInput, /what may it change/);
  await see(editor.quickInput.locator('.monaco-list-row.focused'), 'Let the agent propose');
  await keyboard.type(',,,\n', { delay: 100 });
  await see(editor.quickInput, 'The scope names no file');
  await editor.screenshot('scope-refused');
  await keyboard.press('ControlOrMeta+A');
  await keyboard.type('notes.md\n');
  await see(editor.quickInput, 'Suggested');
  await keyboard.press('Enter');
  await see(editor.page.locator('.part.statusbar'), '1 ready to merge');
  expect(await ticked()).toEqual(['model', 'checks', 'delegate']);
  await editor.screenshot('walkthrough');

  await editor.command('Deputy: Verify and Merge');
  await editor.pick('Make it better');
  await expect.poll(ticked).toEqual(['model', 'checks', 'delegate', 'merge']);
  expect(folder.read('notes.md')).toBe('Waves.\n');
  expect(server.violations).toEqual([]);
});
