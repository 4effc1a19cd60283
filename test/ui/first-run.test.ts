import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder, UserRepository } from '../support/repository';
import { callDeltas, scriptedEndpoint, streams } from '../support/scripted-endpoint';
import { openEditor } from './harness';
import { button, delegate, inspect, row, see } from './panel';

test('the panel leads from an untrusted folder with no repository and no model to a finished task', async () => {
  const endpoint = await scriptedEndpoint(
    [
      streams(callDeltas(0, 't1', 'read_note', { title: 'colour' }), 'tool_calls'),
      streams([{ content: 'green' }]),
      streams(
        [{ content: 'Reading.' }, ...callDeltas(0, 'c1', 'read_file', { path: 'notes.md' })],
        'tool_calls',
      ),
      streams([{ content: 'It is about ' }, { content: 'tides.' }]),
    ],
    { key: 'made-up-key' },
  );
  onTestFinished(endpoint.close);
  const folder = new UserRepository(scratchFolder()).write({ 'notes.md': 'Tides.\n' });
  const editor = await openEditor({ open: folder.root, models: [], untrusted: true });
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

  await editor.command('Deputy: Check Setup');
  await see(editor.quickInput, 'No checks are set');
  await editor.screenshot('check-setup');
  await editor.pick('No language model is available');
  await editor.pick('An OpenAI-compatible server');
  await editor.answer(/The address of/, endpoint.origin);
  await editor.answer(/The API key/, 'made-up-key');
  await editor.pick('scripted-local');
  await editor.answer(/The context size/, '32k');
  await editor.notification('is connected').waitFor();
  expect(readFileSync(editor.settingsFile, 'utf8')).toMatch(/^(?!.*made-up-key).*scripted-local/s);

  await delegate(editor, 'What are the notes about?');
  await row(panel, 'It is about tides.').waitFor();
  expect(endpoint.requests[3]!.body.messages.at(-1)).toMatchObject({
    role: 'tool',
    tool_call_id: 'c1',
    content: '1\tTides.',
  });

  await editor.command('Deputy: Get Started');
  await see(editor.page.locator('.gettingStartedContainer'), 'Set your checks');
  await editor.screenshot('walkthrough');
});
