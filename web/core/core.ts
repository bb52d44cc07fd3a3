// The one door to the C++ core.

import type { MainModule } from '../../build/wasm/rasterproof-core.js';
import { InputError } from './errors.ts';

export type * from '../../build/wasm/rasterproof-core.js';
export type Core = MainModule;

/** Something in WASM memory, which is not garbage collected. */
export interface Handle {
  delete(): void;
}

/** Has a handle deleted when the surrounding `withCore` ends. */
export type Own = <T extends Handle>(handle: T | null) => T;

export async function loadPlainCore(): Promise<Core> {
  return (await import('../../build/wasm/rasterproof-core.js')).default();
}

export interface ThreadedCoreFiles {
  /** What `import()` takes for the script. */
  moduleUrl: string;
  /** What a `Worker` takes for it: the same URL in a browser, and a path in Node. */
  workerScript: string;
  wasm: string;
}

export async function loadThreadedCore(
  { moduleUrl, workerScript, wasm }: ThreadedCoreFiles,
  threads: number,
): Promise<Core> {
  const { default: create } = await import(/* @vite-ignore */ moduleUrl);
  const core: Core = await create({
    helperThreads: threads - 1,
    mainScriptUrlOrBlob: workerScript,
    locateFile: () => wasm,
  });
  core.setThreadCount(threads);
  return core;
}

let load = loadPlainCore;
let loading: Promise<Core> | undefined;

/** For another build of the core than the plain one, which has no threads and runs anywhere. */
export function loadCoreWith(loader: () => Promise<Core>): void {
  if (loader !== load) loading = undefined;
  load = loader;
}

/**
 * Runs `work` with the core, and turns a C++ exception from it into an Error. Every call into the
 * core belongs inside one of these.
 */
export async function withCore<T>(work: (core: Core, own: Own) => T | Promise<T>): Promise<T> {
  loading ??= load();
  const core = await loading;
  const stack: number = core.stackSave();
  const owned: Handle[] = [];
  try {
    return await work(core, (handle) => {
      const value = present(handle);
      owned.push(value);
      return value;
    });
  } catch (error) {
    if (error instanceof Error) throw error;
    throw fromException(core, error);
  } finally {
    // An exception leaves WASM without unwinding its stack pointer.
    core.stackRestore(stack);
    for (const handle of owned.reverse()) handle.delete();
  }
}

/** Embind types every pointer as nullable, but the core returns no null. */
export function present<T>(handle: T | null): T {
  if (handle === null) throw new Error('the core returned no object');
  return handle;
}

function fromException(core: Core, exception: unknown): Error {
  const [type, message]: [string, string] = core.getExceptionMessage(exception);
  const address: number = core.getCppExceptionThrownObjectFromWebAssemblyException(exception);
  const place = type === 'rp::InputError' && core.placeOfInputError(address);
  core.decrementExceptionRefcount(exception);
  if (place) return new InputError(message, place);
  if (type === 'rp::NotModelled') return new Error(message);
  return new Error(
    type === 'std::bad_alloc'
      ? 'out of memory: try a smaller image, or fewer triangles'
      : `${type}: ${message}`,
  );
}
