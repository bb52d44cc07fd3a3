// Turns a SCENE argument into a scene.

import { statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { type Scene, withCore } from '../core/core.ts';
import { InputError, inPlace } from '../core/errors.ts';
import type { SceneSummary, Size } from '../core/types.ts';
import { BUILT_IN_SCENES } from '../scene/built-in.ts';
import type { ReadFile, SceneFiles } from '../scene/files.ts';
import { loadScene, summaryOf } from '../scene/open.ts';
import { readFromDisk } from './input.ts';

export interface NamedScene {
  name: string;
  scene: Scene;
  summary: SceneSummary;
  /** Every file that loading it read. */
  source: SceneFiles;
}

function locate(name: string, otherNames: string[]): { source: SceneFiles; read: ReadFile } {
  const builtIn = BUILT_IN_SCENES.get(name);
  if (builtIn) return { source: builtIn, read: (path) => builtIn.files.get(path) };
  if (!statSync(name, { throwIfNoEntry: false })?.isFile()) {
    throw new InputError(
      `not a file, nor one of the built-in scenes: ${[...otherNames, ...BUILT_IN_SCENES.keys()].join(', ')}`,
    );
  }
  const source: SceneFiles = { entry: basename(name), files: new Map() };
  const read: ReadFile = (path) => {
    const bytes = source.files.get(path) ?? readFromDisk(resolve(dirname(name), path));
    if (bytes) source.files.set(path, bytes);
    return bytes;
  };
  return { source, read };
}

/** The scene lasts until `work` is done. */
export function withScene<T>(
  name: string,
  size: Size | undefined,
  work: (loaded: NamedScene) => T | Promise<T>,
  otherNames: string[] = [],
): Promise<T> {
  return withCore(async (_, own) => {
    const loaded = await inPlace(name, async () => {
      const { source, read } = locate(name, otherNames);
      const scene = own(await loadScene(source.entry, read, size));
      return { name, scene, summary: summaryOf(scene), source };
    });
    return work(loaded);
  });
}
