import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Generous on purpose: these end a hung test, and say nothing about speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 40_000, interval: 50 } },
    // Most tests spend their time waiting on real clocks.
    maxWorkers: 2,
    projects: [
      {
        extends: true,
        test: {
          name: 'main',
          include: ['test/{api,faults,parts,rules}/*.test.ts'],
          globalSetup: 'test/support/global.ts',
        },
      },
    ],
  },
});
