import { chmodSync } from 'node:fs';
import { delimiter } from 'node:path';
import { execa } from 'execa';
import type { BrowserContext } from 'playwright-core';
import { expect, inject, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../../scripts/editors/browser.mjs';
import { strictServer, withTrial } from '../conformance/servers/strict-server';
import { scratchFolder, UserRepository } from '../support/repository';
import { report } from '../support/scripted-model';
import { Workbench } from './harness-workbench';
import { delegate, row, see } from './panel';

/** Runs what `npm start` runs, and signs in at the address that it prints. */
async function start(browser: BrowserContext, ...args: string[]) {
  // These keep the developer's own browser shut.
  const openers = new UserRepository(scratchFolder()).write({ open: '#!/bin/sh', 'xdg-open': '#!/bin/sh' });
  for (const name of ['open', 'xdg-open']) chmodSync(openers.path(name), 0o755);
  const script = execa('node', ['scripts/start.mjs', ...args], {
    env: {
      DEPUTY_EDITOR: 'code-server',
      DEPUTY_CODE_SERVER: inject('codeServer'),
      PATH: openers.root + delimiter + process.env.PATH,
      PORT: undefined,
      TMPDIR: scratchFolder(),
    },
    all: true,
    reject: false,
  });
  onTestFinished(async () => void (script.kill(), await script));
  let printed = '';
  script.all.on('data', (bytes) => (printed += bytes));
  await expect.poll(() => printed, { timeout: 180_000 }).toContain('Ctrl+C');
  const [, address, password] = /(http:\S+)\s+The password is (\S+)\./.exec(printed)!;

  const page = await browser.newPage();
  await page.goto(address!);
  await page.getByPlaceholder('PASSWORD').fill(password!);
  await page.keyboard.press('Enter');
  const editor = new Workbench(page);
  await editor.ready();
  const stop = async () => {
    // Leaving the page lets the editor write what it keeps in the browser.
    await page.goto('about:blank');
    await page.close();
    script.kill('SIGINT');
    expect((await script).exitCode).toBe(0);
  };
  return Object.assign(editor, { stop });
}

test(
  'npm start keeps the demo to the sample, and a connected model with its key from one start to the next',
  { timeout: 600_000 },
  async () => {
    const script = withTrial(() => report('Hello from the server.'));
    const server = await strictServer('openai-compatible', script, { key: 'made-up-key' });
    onTestFinished(server.close);
    const program = await launchBrowser(inject('browser'));
    onTestFinished(() => program.close());
    const browser = await program.newContext({ viewport: { width: 1280, height: 800 } });
    browser.setDefaultTimeout(60_000);
    const own = UserRepository.create().root;

    let editor = await start(browser);
    await see(await editor.panel(), 'Your model is Demo (scripted)');
    await editor.stop();

    editor = await start(browser, own);
    await editor.confirm(/Yes, I trust/);
    await see(await editor.panel(), 'No language model is available');
    await editor.command('Deputy: Connect a Model');
    await editor.pick('An OpenAI-compatible server');
    await editor.answer(/The address of/, server.origin);
    await editor.answer(/The API key/, 'made-up-key');
    await editor.pick(server.entry.model);
    await editor.notification('is connected, and tasks will use it').waitFor();
    await editor.stop();

    editor = await start(browser, own);
    await see(await editor.panel(), `Your model is ${server.entry.model}`);
    await delegate(editor, 'What do you say?');
    await row(await editor.panel(), 'Hello from the server.').waitFor();
    await editor.stop();
  },
);
