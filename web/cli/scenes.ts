// Turns a SCENE argument into a scene.

import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type Scene, withCore } from '../core/core.ts';
import { InputError, inPlace } from '../core/errors.ts';
import type { SceneSummary, Size } from '../core/types.ts';
import { BUILT_IN_SCENES } from '../scene/built-in.ts';
import { extensionOf, type ReadFile, type SceneFiles } from '../scene/files.ts';
import { loadScene, MODEL_EXTENSIONS, summaryOf } from '../scene/open.ts';
import { isFile, isFolder, readFromDisk } from './input.ts';

export interface NamedScene {
  name: string;
  scene: Scene;
  summary: SceneSummary;
  /** Every file that loading it read. */
  source: SceneFiles;
}

/** Links are followed, but never into a folder that was `seen` before. */
function modelsUnder(folder: string, seen = new Set<string>()): string[] {
  const real = realpathSync(folder);
  if (seen.has(real)) return [];
  seen.add(real);
  const names = readdirSync(folder).sort();
  return names.flatMap((name) => {
    if (name.startsWith('.') || name === 'node_modules') return [];
    const path = join(folder, name);
    if (isFolder(path)) return modelsUnder(path, seen);
    return MODEL_EXTENSIONS.includes(extensionOf(name)) ? path : [];
  });
}

/** A folder stands for the models in it and below it, in the same order on every machine. */
export function scenesNamedBy(name: string): string[] {
  if (BUILT_IN_SCENES.has(name) || !isFolder(name)) return [name];
  const models = modelsUnder(name).sort();
  if (models.length === 0)
    throw new InputError(`${name}: the folder holds no .gltf, .glb or .obj file`);
  return models;
}

/** A model that was made on Windows may name its files in another letter case than they have. */
function inAnyCase(path: string): string {
  const folder = dirname(path);
  if (existsSync(path) || folder === path) return path;
  const home = inAnyCase(folder);
  const names = isFolder(home) ? readdirSync(home) : [];
  const [only, another] = names.filter(
    (name) => name.toLowerCase() === basename(path).toLowerCase(),
  );
  return only && !another ? join(home, only) : path;
}

function locate(name: string, otherNames: string[]): { source: SceneFiles; read: ReadFile } {
  const builtIn = BUILT_IN_SCENES.get(name);
  if (builtIn) return { source: builtIn, read: (path) => builtIn.files.get(path) };
  if (!isFile(name)) {
    throw new InputError(
      `not a file, nor one of the built-in scenes: ${[...otherNames, ...BUILT_IN_SCENES.keys()].join(', ')}`,
    );
  }
  const source: SceneFiles = { entry: basename(name), files: new Map() };
  const read: ReadFile = (path) => {
    const bytes = source.files.get(path) ?? readFromDisk(inAnyCase(resolve(dirname(name), path)));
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
