import { withCore } from '../core/core.ts';
import { BUILT_IN_SCENES } from '../scene/built-in.ts';
import { loadScene, summaryOf } from '../scene/open.ts';

/** Loads the first of `files`, each given as text or bytes, and hands the scene to `work`. */
export function withFiles(files, work, size = undefined) {
  const read = (path) =>
    typeof files[path] === 'string' ? new TextEncoder().encode(files[path]) : files[path];
  return withCore(async (core, own) =>
    work(own(await loadScene(Object.keys(files)[0], read, size)), core, own),
  );
}

export function withBuiltIn(name, work, size = undefined) {
  return withFiles(Object.fromEntries(BUILT_IN_SCENES.get(name).files), work, size);
}

export function frozen(files) {
  return withFiles(files, (scene) => ({ ...scene.freeze(0), notes: summaryOf(scene).notes }));
}
