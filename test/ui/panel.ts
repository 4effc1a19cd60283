import type { Frame, Locator } from 'playwright-core';
import { expect } from 'vitest';
import type { Editor } from './harness';

export const button = (within: Frame | Locator, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true }).first();

export const row = (within: Frame | Locator, text: string | RegExp) =>
  within.locator('.row').filter({ hasText: text }).first();

export const section = (panel: Frame, name: string) => panel.getByRole('region', { name, exact: true });

export const see = (within: Frame | Locator, text: string | RegExp) =>
  within.getByText(text).filter({ visible: true }).first().waitFor();

export const field = (within: Frame | Locator, name: string) =>
  within.getByRole('textbox', { name, exact: true });

/** Opens the page of a row. */
export const open = (within: Frame | Locator, text: string | RegExp) =>
  row(within, text).locator('.row-body').click();

/** Types in a box of the panel, and sends it. */
export async function send(panel: Frame, box: string, text: string) {
  await field(panel, box).fill(text);
  await field(panel, box).press('Control+Enter');
}

/** Delegates from the composer, with the scope that it proposes. `afterHolder` accepts Run After It. */
export async function compose(panel: Frame, prompt: string, { afterHolder = false } = {}) {
  await field(panel, 'Task').fill(prompt);
  await see(panel.locator('.scope-report'), afterHolder ? /Collides with/ : /\w/);
  await field(panel, 'Task').press('Control+Enter');
  if (afterHolder) await button(panel, 'Run After It').click();
  await expect.poll(() => field(panel, 'Task').inputValue()).toBe('');
}

export async function toList(panel: Frame) {
  const composer = panel.locator('.composer');
  const back = button(panel, /^Back/);
  for (await composer.or(back).waitFor(); !(await composer.isVisible()); await composer.or(back).waitFor()) {
    await back.click();
  }
}

/** "Delegate Task", from the palette. It takes the proposed scope and the suggested agent. */
export async function delegate(editor: Editor, prompt: string) {
  await editor.command('Deputy: Delegate Task');
  await editor.answer(/What should the agent do/, prompt);
  await see(editor.quickInput, /what may it change/);
  await editor.quickInput.locator('.quick-input-box input').press('Enter');
  await editor.pick('Suggested');
}

/** Keeps a screenshot of the panel, and requires that it is usable. `--mode=thorough` adds the opposite theme. */
export async function inspect(editor: Editor, name: string) {
  const isLight = await editor.page.locator('.monaco-workbench.vs').isVisible();
  const themes = isLight ? (['light', 'dark'] as const) : (['dark', 'light'] as const);
  for (const theme of themes.slice(0, import.meta.env.MODE === 'thorough' ? 2 : 1)) {
    await editor.theme(theme);
    await editor.screenshot(`${name}-${theme}`, 'side-bar');
    expect(await editor.accessibilityProblems(), `${name}, ${theme}`).toEqual([]);
  }
  await editor.theme(themes[0]);
  const panel = await editor.panel();
  const overflow = await panel.evaluate(() =>
    [document.body, ...document.querySelectorAll('.scroller')].map(
      (each) => each.scrollWidth - each.clientWidth,
    ),
  );
  expect(Math.max(...overflow), `${name} scrolls sideways`).toBe(0);
}
