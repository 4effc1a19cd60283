import { pathToFileURL } from 'node:url';
import { runTests } from '@vscode/test-electron';
import { launchBrowser } from '../../scripts/editors/browser.mjs';
import { addressOf, startCodeServer } from '../../scripts/editors/code-server.mjs';
import { downloadDesktop } from '../../scripts/editors/desktop.mjs';
import {
  obtainCodeServer,
  requestedEditor,
  requireBrowser,
  requireCodeServer,
} from '../../scripts/editors/programs.mjs';

const FILE_TIMEOUT_MS = 600_000;

/** An editor that can run a bundle of tests in its extension host: code-server if at hand, else desktop. */
export async function chooseEditor() {
  const editor = requestedEditor() ?? ((await obtainCodeServer()) ? 'code-server' : 'desktop');
  if (editor === 'desktop') {
    const executable = await downloadDesktop();
    return { name: 'desktop VS Code', run: (job) => runOnDesktop(executable, job) };
  }
  const programs = { codeServer: await requireCodeServer(), browser: requireBrowser() };
  return { name: 'code-server', run: (job) => runInCodeServer(programs, job) };
}

async function runOnDesktop(vscodeExecutablePath, { deputy, bundle, workspace, profile, env }) {
  await runTests({
    vscodeExecutablePath,
    extensionDevelopmentPath: deputy,
    extensionTestsPath: bundle,
    extensionTestsEnv: env,
    launchArgs: [workspace, ...profile.flags, '--use-inmemory-secretstorage'],
  });
}

async function runInCodeServer(programs, { deputy, bundle, workspace, profile, env, log }) {
  // A newer editor ignores the payload below without this.
  const VSCODE_OPTIONS = 'enable-smoke-test-driver';
  const server = await startCodeServer(programs.codeServer, profile, {
    env: { ...process.env, ...env, VSCODE_OPTIONS },
  });
  let browser;
  try {
    browser = await launchBrowser(programs.browser);
    const page = await browser.newPage();
    const remote = (path) => `vscode-remote://${new URL(server.origin).host}${pathToFileURL(path).pathname}`;
    const payload = JSON.stringify([
      ['extensionDevelopmentPath', remote(deputy)],
      ['extensionTestsPath', remote(bundle)],
    ]);
    await page.exposeFunction('codeAutomationLog', (_level, parts) => log(parts.join(' ')));
    await page.addInitScript(
      'globalThis.codeAutomationExit = (code) => { globalThis.testsEnded = { code }; }',
    );
    await page.goto(addressOf(server.origin, workspace, { payload }), { timeout: FILE_TIMEOUT_MS });
    await page.waitForFunction(() => globalThis.testsEnded, null, { timeout: FILE_TIMEOUT_MS, polling: 200 });
  } finally {
    await browser?.close();
    await server.stop();
  }
}
