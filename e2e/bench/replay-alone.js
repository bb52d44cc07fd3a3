// node replay-alone.js FILE prints what one canonical image costs a process that does nothing else.

import { readFileSync } from 'node:fs';
import { useThreads, withCore } from '../../dist/node/internals.js';

useThreads();
const bytes = readFileSync(process.argv[2]);
const ms = await withCore((core, own) => {
  const start = performance.now();
  own(new core.RecordingFile(bytes)).render();
  return performance.now() - start;
});
console.log(JSON.stringify({ ms, peakMb: process.resourceUsage().maxRSS / 1e3 }));
