import { defineConfig } from 'vitest/config';

/** `--mode=main`, which `npm test` uses, leaves these out. */
const LONG_TAIL = [
  'agents',
  'connect',
  'daily-use',
  'dead-ends',
  'demo',
  'first-run',
  'history',
  'panel-flows',
  'plans-and-reviews',
  'rivals',
  'start',
  'watching',
];

export default defineConfig(({ mode }) => ({
  test: {
    include: ['test/ui/**/*.test.ts'],
    exclude: mode === 'main' ? LONG_TAIL.map((name) => `test/ui/${name}.test.ts`) : [],
    globalSetup: ['test/ui/harness-setup.mjs'],
    setupFiles: ['test/support/isolate.ts'],
    // An editor and its browser fill two cores.
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
  },
}));
