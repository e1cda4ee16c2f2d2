import { tilework } from 'tilework/plugin';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  plugins: [tilework.vite()],
  test: {
    include: ['test/**/*.test.ts'],
    // Node loads the built package itself, as it does for users and workers, so there is one copy of each module.
    server: { deps: { external: [/\/dist\//] } },
    setupFiles: ['test/support/swiftshader.ts'],
    testTimeout: 120_000,
  },
});
