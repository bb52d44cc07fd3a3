#!/usr/bin/env node
import { existsSync } from 'node:fs';

const built = new URL('../../dist/node/cli.js', import.meta.url);
if (existsSync(built)) {
  await import(built.href);
} else {
  console.error('rasterproof: this checkout is not built yet; run "npm run build"');
  process.exitCode = 3;
}
