import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/providers/*.test.ts'],
    globalSetup: ['test/providers/install.mjs'],
    setupFiles: ['test/support/isolate.ts'],
    testTimeout: 300_000,
  },
});
