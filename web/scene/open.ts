import { type Model, type Models, present, type Scene, withCore } from '../core/core.ts';
import { InputError, isInputError } from '../core/errors.ts';
import type { Picture, SceneSummary, Size } from '../core/types.ts';
import {
  baseNameOf,
  extensionOf,
  mustHaveContents,
  type ReadFile,
  resolvePath,
  textOf,
} from './files.ts';
import { decodeImage, imageOrReason } from './images.ts';

export const MODEL_EXTENSIONS = ['gltf', 'glb', 'obj'];

/** An image is held as a model that has nothing else. */
function readImage(path: string, read: ReadFile): Promise<Model> {
  return withCore((core, own) => {
    const model = own(new core.Model());
    model.addImage(decodeImage(read(path)));
    return model.clone();
  });
}

async function readModel(path: string, read: ReadFile): Promise<Model> {
  const bytes = mustHaveContents(read(path));
  if (!MODEL_EXTENSIONS.includes(extensionOf(path))) {
    throw new InputError('a model must be a .gltf, .glb or .obj file');
  }
  if (extensionOf(path) !== 'obj') {
    const { readGltf } = await import('./gltf.ts');
    return readGltf(path, read);
  }
  // Exporters often write the folder that the material file had on their own machine.
  const beside: ReadFile = (name) =>
    read(resolvePath(path, name)) ?? read(resolvePath(path, baseNameOf(name)));
  const readTexture = (name: string): Picture | string => imageOrReason(() => beside(name));
  const readSibling = (name: string): string | undefined => {
    const sibling = beside(name);
    return sibling && textOf(sibling);
  };
  return withCore((core) => present(core.readObj(textOf(bytes), readSibling, readTexture)));
}

/** Any kind of scene file as a JSON scene. */
function readAsJson(entry: string, read: ReadFile): Promise<string> {
  return withCore((core) => {
    const bytes = mustHaveContents(read(entry));
    if (MODEL_EXTENSIONS.includes(extensionOf(entry))) {
      const objects = [{ shape: { type: 'model', file: baseNameOf(entry) } }];
      return JSON.stringify({ formatVersion: core.sceneFormatVersion, objects }, null, 2);
    }
    const text = textOf(bytes);
    if (extensionOf(entry) === 'json') return text;
    if (extensionOf(entry) === 'txt' || text.includes('CGPROJECT')) {
      return core.sceneJsonFromText(text);
    }
    throw new InputError(
      'a scene must be a .json, .gltf, .glb or .obj file, or a CGPROJECT33 text',
    );
  });
}

/** A scene's file, with the models that it has needed so far. It can be built again after an edit. */
export class SceneDocument {
  private readonly loaded = new Set<string>();

  private constructor(
    private readonly entry: string,
    private readonly read: ReadFile,
    private readonly models: Models,
    /** The file's contents in the JSON format. */
    readonly json: string,
  ) {}

  static async open(entry: string, read: ReadFile): Promise<SceneDocument> {
    const json = await readAsJson(entry, read);
    return withCore((core) => new SceneDocument(entry, read, new core.Models(), json));
  }

  /** The caller deletes the scene. */
  build(json: string = this.json, size?: Size): Promise<Scene> {
    return withCore(async (core, own) => {
      const models: string[] = core.modelFilesOf(json);
      const images: string[] = core.imageFilesOf(json);
      for (const file of [...models, ...images].filter((name) => !this.loaded.has(name))) {
        const readFile = models.includes(file) ? readModel : readImage;
        const path = resolvePath(this.entry, file);
        try {
          this.models.add(file, own(await readFile(path, this.read)));
        } catch (error) {
          if (!isInputError(error) || path === this.entry) throw error;
          throw new InputError(`${file}: ${error.message}`, core.placeOfModelFile(json, file));
        }
        this.loaded.add(file);
      }
      return present(core.readScene(json, this.models, size));
    });
  }

  delete(): void {
    this.models.delete();
  }
}

/** The caller deletes the scene. */
export function loadScene(entry: string, read: ReadFile, size?: Size): Promise<Scene> {
  return withCore(async (_, own) =>
    own(await SceneDocument.open(entry, read)).build(undefined, size),
  );
}

export function summaryOf(scene: Scene): SceneSummary {
  return JSON.parse(scene.summary());
}
