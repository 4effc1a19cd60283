import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/real-agents/*.test.ts'],
    globalSetup: ['test/real-agents/install.mjs'],
    setupFiles: ['test/support/isolate.ts'],
    testTimeout: 400_000,
    expect: { poll: { timeout: 120_000 } },
  },
});
