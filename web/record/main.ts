// The recorder as one plain script, which must run before the page's own. It is dist/recorder.js.

import type { PageOptions } from './api.ts';
import { startRecorder } from './recorder.ts';
import { fixClock, seedRandom } from './repeatable.ts';

const page = globalThis as { rasterproofOptions?: PageOptions; rasterproof?: { driver?: unknown } };
const {
  native = document.currentScript?.hasAttribute('data-native'),
  seed,
  clock,
} = page.rasterproofOptions ?? {};
delete page.rasterproofOptions;

// A page may include the script and be opened by a driver too. A second recorder would record the
// first one's calls.
if (!page.rasterproof?.driver) {
  Object.defineProperty(globalThis, 'rasterproof', {
    value: startRecorder(native === true),
    configurable: true,
    writable: true,
  });
}
if (seed !== undefined) seedRandom(seed);
if (clock !== undefined) fixClock(clock);
