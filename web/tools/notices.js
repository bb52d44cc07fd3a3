// Gathers the licences of the npm packages that the page and the library bundle.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './shell.js';

/** What they depend on is taken along. */
const BUNDLED = [
  '@codemirror/lang-json',
  '@gltf-transform/core',
  '@gltf-transform/extensions',
  'codemirror',
  'comlink',
  'draco3dgltf',
  'fast-png',
  'fflate',
  'idb-keyval',
  'jpeg-js',
  'meshoptimizer',
  'preact',
];

export function writeNotices() {
  const names = new Set(BUNDLED);
  const parts = [readFileSync(join(root, 'NOTICE'), 'utf8')];
  for (const name of names) {
    const folder = join(root, 'node_modules', name);
    const {
      version,
      license,
      dependencies = {},
    } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    for (const dependency of Object.keys(dependencies)) names.add(dependency);
    const texts = readdirSync(folder)
      .filter((file) => /^(licen[sc]e|notice)/i.test(file))
      .map((file) => readFileSync(join(folder, file), 'utf8'));
    parts.push([`${name} ${version} (${license})`, ...texts].join('\n\n'));
  }
  // The page may be hosted without the rest of the package, so each part carries them.
  for (const part of ['page', 'lib']) {
    writeFileSync(join(root, 'dist', part, 'NOTICES.txt'), parts.join(`\n${'-'.repeat(72)}\n`));
  }
}
