import { defineConfig } from 'vitest/config';

const project = (name, include, options) => ({ test: { name, include, ...options } });

export default defineConfig({
  test: {
    // The default leaves a core free, which on two cores is half of the machine.
    maxWorkers: '100%',
    projects: [
      // Needs only Node.
      project('unit', ['test/**/*.test.ts'], {
        exclude: ['test/data/**', 'test/peers/**'],
        testTimeout: 120_000,
        hookTimeout: 120_000,
      }),
      // Needs the outside data: AUTHGUARD_SHARED, or ../shared.
      project('data', ['test/data/**/*.test.ts'], { testTimeout: 300_000 }),
      // Needs the real peers that .ci/steps installs.
      project('peers', ['test/peers/**/*.test.ts'], { testTimeout: 300_000, hookTimeout: 300_000 }),
    ],
  },
});
