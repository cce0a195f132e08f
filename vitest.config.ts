import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    alias: { '#oracle': `${import.meta.dirname}/tools/oracle/index.ts` },
    env: { IBKIT_CACHE: `${import.meta.dirname}/node_modules/.cache/ibkit` },
    include: ['{packages,tools}/*/test/**/*.test.ts'],
    setupFiles: ['tools/oracle/seed-properties.ts'],
    testTimeout: 120_000,
    // Much of a test's time is spent waiting for a program.
    maxWorkers: '100%',
    // Built packages load as users load them, without a transform in between.
    server: { deps: { external: [/\/dist\//] } },
    typecheck: {
      enabled: true,
      include: ['packages/*/test/**/*.test-d.ts'],
      tsconfig: 'tsconfig.type-tests.json',
    },
  },
});
