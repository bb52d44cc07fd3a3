// npm run soak -- [PART...]

import { join } from 'node:path';
import { announce, root, run, runPackage } from '../../web/tools/shell.js';
import { cameras } from './cameras.js';
import { fuzz } from './fuzz.js';
import { hardware } from './hardware.js';
import { limits } from './limits.js';
import { suites, verifies } from './repeat.js';

const PARTS = {
  verifies: () => verifies(500),
  suites: () => suites(20),
  cameras: () => cameras(50),
  hardware,
  limits,
  properties: () =>
    run(process.execPath, [join(root, 'web/tools/tasks.js'), 'test:native'], {
      ...process.env,
      RASTERPROOF_SOAK: '10',
    }),
  browsers: () =>
    runPackage('playwright', ['test', '--config', 'e2e'], {
      ...process.env,
      RASTERPROOF_SOAK: '1',
    }),
  fuzz: () => fuzz(Number(process.env.RASTERPROOF_FUZZ_SECONDS ?? 300)),
};

const asked = process.argv.slice(2);
if (!asked.every((name) => Object.hasOwn(PARTS, name))) {
  console.error(`the parts are: ${Object.keys(PARTS).join(', ')}`);
  process.exit(2);
}
for (const name of asked.length > 0 ? asked : Object.keys(PARTS)) {
  announce(name);
  await PARTS[name]();
}
