import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/host/**', 'test/install/**', 'test/providers/**', 'test/real-agents/**', 'test/ui/**'],
    globalSetup: ['test/support/build-launcher.mjs'],
    setupFiles: ['test/support/isolate.ts', 'test/support/launcher.ts'],
    // The tests mostly wait for git, so more workers than cores still pay.
    maxWorkers: 3,
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 10 } },
  },
});
