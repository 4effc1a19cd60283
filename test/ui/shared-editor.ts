import type { Frame } from 'playwright-core';
import { afterAll, beforeAll, test } from 'vitest';
import { openEditor } from './harness';
import type { Editor, EditorOptions } from './harness';
import { toList } from './panel';

/** Checks start on a click, and no language server starts. */
export const BY_HAND = {
  'deputy.verify.automatic': false,
  'deputy.sandbox': 'off',
  'files.associations': { '*.js': 'plaintext', '*.md': 'plaintext' },
};

/** A `test` for a file whose tests share one editor. Each starts at the list, and a failure leaves a screenshot. */
export function withEditor(options: EditorOptions & { width?: number }) {
  let opened: Editor;
  beforeAll(async () => {
    opened = await openEditor(options);
    await opened.panel();
    await opened.resizeSideBar(options.width ?? 300);
  });
  afterAll(() => opened?.close());
  return test.extend<{ editor: Editor; panel: Frame }>({
    editor: async ({ task }, use) => {
      await use(opened);
      if (task.result?.state === 'fail')
        await opened.screenshot(`failed-${task.name.slice(0, 24).replace(/\W+/g, '-')}`);
    },
    panel: async ({ editor }, use) => {
      const panel = await editor.panel();
      await toList(panel);
      await use(panel);
    },
  });
}
