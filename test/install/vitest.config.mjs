import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/install/*.test.ts'],
    globalSetup: ['test/install/install.mjs'],
    setupFiles: ['test/support/isolate.ts'],
    testTimeout: 900_000,
  },
});
