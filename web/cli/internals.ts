// For this project's own browser tests and benchmarks. It is not part of the package's interface.

export { withCore } from '../core/core.ts';
export { useThreads } from '../lib/threads.ts';
export { BUILT_IN_SCENES } from '../scene/built-in.ts';
export { SceneDocument } from '../scene/open.ts';
export { withDriver } from './driver.ts';
export { textTable } from './output.ts';
export { servePage } from './server.ts';
export { launchStack, STACKS } from './stacks.ts';
