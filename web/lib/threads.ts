// The threaded build of the core, in Node. It is the page's own, so the package holds it once.

import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type Core, loadCoreWith, loadThreadedCore } from '../core/core.ts';
import { DrawStore, drawStoreFolder } from './draw-store.ts';

const MAX_THREADS = 16;
let store: DrawStore | undefined;

function assetWith(extension: string): string {
  // This code is bundled into dist/lib and dist/node.
  const folder = join(dirname(fileURLToPath(import.meta.url)), '../page/assets');
  const name = readdirSync(folder).find(
    (each) => each.startsWith('rasterproof-threads') && each.endsWith(extension),
  );
  if (!name) throw new Error(`${folder} lacks the threaded core: build rasterproof again`);
  return join(folder, name);
}

async function loadFromPageAssets(): Promise<Core> {
  const script = assetWith('.js');
  const wasm = assetWith('.wasm');
  const core = await loadThreadedCore(
    { moduleUrl: pathToFileURL(script).href, workerScript: script, wasm },
    Math.min(MAX_THREADS, availableParallelism()),
  );
  const folder = drawStoreFolder();
  store = folder ? new DrawStore(folder, readFileSync(wasm)) : undefined;
  if (store) core.setDrawStore(store);
  return core;
}

/** Later work runs on every core, and with the cache of draws. It gives the same results. */
export function useThreads(): void {
  loadCoreWith(loadFromPageAssets);
}

/** That of the threaded core, once it is loaded, unless the cache is switched off. */
export const drawStore = (): DrawStore | undefined => store;
