// Runs in a page: the threaded WASM build that the page ships.

import createCore from '/build/wasm/rasterproof-threads.js';

export const THREADS = Math.min(8, navigator.hardwareConcurrency);
export const core = await createCore({ helperThreads: THREADS - 1 });
