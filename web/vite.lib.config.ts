import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

// All but the peers and what only Node runs is bundled, so that a browser can import the library as it is.
export default defineConfig({
  root: here('.'),
  logLevel: 'error',
  build: {
    outDir: here('../dist/lib'),
    emptyOutDir: true,
    target: 'es2023',
    minify: false,
    lib: {
      entry: {
        index: here('lib/index.ts'),
        playwright: here('lib/playwright.ts'),
        record: here('lib/record.ts'),
        three: here('lib/three/index.ts'),
      },
      formats: ['es'],
    },
    rolldownOptions: { external: [/^node:/, /^three($|\/)/, '@playwright/test', 'pngjs'] },
  },
});
