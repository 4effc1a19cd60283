import { basename, join } from 'node:path';
import axe from 'axe-core';
import type { Frame, Page } from 'playwright-core';
import { expect } from 'vitest';
import { projectRoot } from '../../esbuild.mjs';

/** The editor follows the system's look, which is much quicker to change than its setting. */
export const THEMES = {
  dark: { marker: 'vs-dark', system: { colorScheme: 'dark', forcedColors: 'none' } },
  light: { marker: 'vs', system: { colorScheme: 'light', forcedColors: 'none' } },
  'high-contrast': { marker: 'hc-black', system: { colorScheme: 'dark', forcedColors: 'active' } },
  'high-contrast-light': { marker: 'hc-light', system: { colorScheme: 'light', forcedColors: 'active' } },
} as const;

export type Theme = keyof typeof THEMES;

/** What a person can do and see in the editor's window. */
export class Workbench {
  constructor(readonly page: Page) {}

  get quickInput() {
    return this.page.locator('.quick-input-widget');
  }

  get sideBar() {
    return this.page.locator('.part.sidebar');
  }

  async ready() {
    await this.page.locator('.monaco-workbench .part.statusbar .statusbar-item').first().waitFor();
    await this.page.addStyleTag({ content: '.codicon, .progress-bit { animation: none !important }' });
  }

  /** Runs a command from the palette, by its whole title. */
  async command(title: string) {
    const row = this.quickInput
      .locator('.monaco-list-row .label-name')
      .getByText(title, { exact: true })
      .first();
    // The palette lists an extension's commands only if they were known when it opened.
    const offered = async () => {
      await this.page.locator('.part.statusbar').focus();
      await this.page.keyboard.press('F1');
      await this.quickInput.locator('.quick-input-box input').fill(`>${title}`, { timeout: 5_000 });
      await row.waitFor({ timeout: 5_000 });
      return true;
    };
    await expect.poll(offered, { message: `The palette offers "${title}"` }).toBe(true);
    await row.click();
  }

  /** Waits for the input box whose title, prompt or placeholder has `asking`, types and accepts. */
  async answer(asking: string | RegExp, text: string) {
    await this.quickInput
      .getByText(asking)
      .or(this.quickInput.getByPlaceholder(asking))
      .filter({ visible: true })
      .first()
      .waitFor();
    const input = this.quickInput.locator('.quick-input-box input');
    await input.fill(text);
    await input.press('Enter');
  }

  /** Clicks the first row of the open quick pick that has this text. */
  async pick(text: string | RegExp) {
    await this.quickInput
      .locator('.monaco-list-row')
      .filter({ hasText: text, visible: true })
      .first()
      .click();
  }

  /** Opens a file of the workspace, and puts the cursor in it. */
  async openFile(path: string) {
    await this.command('Go to File...');
    await this.quickInput.locator('.quick-input-box input').fill(path);
    await this.pick(new RegExp(`^${basename(path)}`));
    await this.page.locator(`.editor-instance [data-uri$="${path}"]`).click();
  }

  notification(text: string | RegExp) {
    return this.page.locator('.notification-list-item').filter({ hasText: text }).first();
  }

  /** Settings and Workspace Trust open over the whole window. */
  async closeEditor() {
    await this.page
      .locator('.monaco-modal-editor-block')
      .getByRole('button', { name: /^Close/ })
      .first()
      .click();
  }

  /** Presses a button of a modal dialog. */
  async confirm(button: string | RegExp) {
    await this.page.locator('.monaco-dialog-box').getByRole('button', { name: button }).click();
  }

  /** Shows Deputy's side panel and returns its page. Ask again after hiding it or reloading. */
  async panel(): Promise<Frame> {
    const tab = this.page.locator('.part.activitybar').getByRole('tab', { name: /^Deputy/ });
    if ((await tab.getAttribute('aria-expanded')) !== 'true') await tab.click();
    const outer = this.page.frameLocator('iframe.webview[src*="extensionId=deputy.deputy"]');
    await outer.frameLocator('#active-frame').locator('body *').filter({ visible: true }).first().waitFor();
    return (await (await outer.locator('#active-frame').elementHandle())!.contentFrame())!;
  }

  async resizeSideBar(width: number) {
    const box = (await this.sideBar.boundingBox())!;
    const y = box.y + box.height / 2;
    await this.page.mouse.move(box.x + box.width, y);
    await this.page.mouse.down();
    await this.page.mouse.move(box.x + width, y, { steps: 4 });
    await this.page.mouse.up();
    expect((await this.sideBar.boundingBox())!.width).toBe(width);
  }

  async theme(theme: Theme) {
    const { system, marker } = THEMES[theme];
    await this.page.emulateMedia(system);
    await this.page.locator(`.monaco-workbench.${marker}`).waitFor();
    for (const frame of this.page.frames().filter((each) => each.name().endsWith('-frame'))) {
      await frame.locator(`body[data-vscode-theme-kind="vscode-${theme}"]`).waitFor({ state: 'attached' });
    }
  }

  /** Writes test-results/NAME.png, and returns its path. */
  async screenshot(name: string, part: 'window' | 'side-bar' = 'window') {
    const path = join(projectRoot, 'test-results', `${name}.png`);
    await (part === 'window' ? this.page : this.sideBar).screenshot({ path });
    return path;
  }

  /** The panel's serious and critical axe-core findings, one line each. */
  async accessibilityProblems() {
    const panel = await this.panel();
    if (!(await panel.evaluate(() => 'axe' in window))) await panel.evaluate(axe.source);
    const { violations } = await panel.evaluate<axe.AxeResults>('axe.run(document.body)');
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
  }

  async reload() {
    const loaded = this.page.waitForEvent('load');
    await this.command('Developer: Reload Window');
    await loaded;
    await this.ready();
  }
}
