import { fileURLToPath } from 'node:url';
import { tilework } from 'tilework/plugin';
import { defineConfig } from 'vite';

const pages = ['index', 'melt', 'particle-life', 'hopper', 'drum', 'galaxies', 'own-scene'];
// With these headers `wasm` has threads. The built site needs none, and then runs on one worker.
const headers = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

export default defineConfig({
  plugins: [tilework.vite()],
  // Relative URLs, so that the site works from any folder of any host.
  base: './',
  server: { headers },
  build: {
    chunkSizeWarningLimit: 1000,
    rolldownOptions: { input: pages.map((page) => fileURLToPath(new URL(`${page}.html`, import.meta.url))) },
  },
});
