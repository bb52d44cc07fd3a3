// Turns a glTF file into a document whose accessors are decoded.

import {
  Accessor,
  type Document,
  type GLTF,
  type JSONDocument,
  Logger,
  PlatformIO,
} from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { MeshoptDecoder } from 'meshoptimizer/decoder';
import { InputError, isInputError, messageOf } from '../core/errors.ts';
import { extensionOf, MAX_FILE_BYTES, type ReadFile, resolvePath, textOf } from './files.ts';

const IMAGE_EXTENSIONS = ['png', 'jpg', 'jpeg', 'webp', 'avif', 'ktx2', 'dds', 'basis'];

/** Reads through `read` alone, so a URI never causes a request. Images are not read at all. */
class FileIo extends PlatformIO {
  constructor(
    private readonly entry: string,
    private readonly readFile: ReadFile,
  ) {
    super();
  }

  protected readURI(uri: string, type: 'view'): Promise<Uint8Array<ArrayBuffer>>;
  protected readURI(uri: string, type: 'text'): Promise<string>;
  protected async readURI(uri: string, type: 'view' | 'text'): Promise<Uint8Array | string> {
    if (IMAGE_EXTENSIONS.includes(extensionOf(uri))) return new Uint8Array(1);
    const bytes = this.readFile(uri);
    if (!bytes) throw new InputError(`the buffer "${uri}" was not found`);
    return type === 'text' ? textOf(bytes) : bytes;
  }

  protected resolve(_folder: string, uri: string): string {
    if (/^[a-z][a-z0-9+.-]+:/i.test(uri) && !IMAGE_EXTENSIONS.includes(extensionOf(uri))) {
      throw new InputError(`"${uri}" is not a file beside the model, and nothing is downloaded`);
    }
    // A percent sign that starts no escape is meant as it stands.
    return resolvePath(this.entry, decodeURIComponent(uri.replace(/%(?![0-9a-f]{2})/gi, '%25')));
  }

  protected dirname(): string {
    return '';
  }
}

/** The library would re-parent a shared node, and loop for ever on a cycle. */
function checkHierarchy(nodes: GLTF.INode[]): void {
  const parents = new Map<number, number>();
  nodes.forEach((node, index) => {
    for (const child of node.children ?? []) {
      if (!nodes[child])
        throw new InputError(`nodes[${index}].children: there is no node ${child}`);
      if (parents.has(child)) throw new InputError(`nodes[${child}] has more than one parent`);
      parents.set(child, index);
    }
  });
  const reached = [...nodes.keys()].filter((index) => !parents.has(index));
  for (const index of reached) reached.push(...(nodes[index]?.children ?? []));
  if (reached.length < nodes.length) throw new InputError('nodes: the hierarchy has a cycle');
}

/** The library would read a short buffer's neighbours in memory, or zeros. */
function checkBuffers({ json, resources }: JSONDocument): void {
  json.buffers?.forEach((buffer, index) => {
    const bytes = resources[buffer.uri ?? (index === 0 ? '@glb.bin' : '')];
    if (bytes && bytes.length < buffer.byteLength) {
      throw new InputError(
        `buffers[${index}] is cut short: ${bytes.length} of ${buffer.byteLength} bytes`,
      );
    }
  });
}

/** The library would allocate whatever an accessor's count asks for. */
function checkAccessors({ accessors = [], bufferViews = [] }: GLTF.IGLTF): void {
  accessors.forEach(({ bufferView, byteOffset = 0, count, type, componentType }, index) => {
    const view = bufferView === undefined ? undefined : bufferViews[bufferView];
    const elementBytes = Accessor.getElementSize(type) * Accessor.getComponentSize(componentType);
    const end = byteOffset + (count - 1) * (view?.byteStride ?? elementBytes) + elementBytes;
    if (view && !(end <= view.byteLength))
      throw new InputError(`accessors[${index}] reaches past its buffer view`);
    if (end > MAX_FILE_BYTES)
      throw new InputError(
        `accessors[${index}] is larger than the limit of ${MAX_FILE_BYTES} bytes`,
      );
  });
}

async function dracoDecoder(): Promise<unknown> {
  const [{ default: create }, { default: wasmUrl }] = await Promise.all([
    import('draco3dgltf/draco_decoder_gltf_nodejs.js'),
    import('draco3dgltf/draco_decoder_gltf.wasm?url&inline'),
  ]);
  return create({ wasmBinary: await (await fetch(wasmUrl)).arrayBuffer() });
}

export interface GltfFile {
  document: Document;
  json: GLTF.IGLTF;
}

export async function openGltf(path: string, read: ReadFile): Promise<GltfFile> {
  const io = new FileIo(path, read)
    .setLogger(new Logger(Logger.Verbosity.SILENT))
    .setStrictResources(false)
    .registerExtensions(ALL_EXTENSIONS);
  try {
    const file = await io.readAsJSON(path);
    const { json } = file;
    const unknown = json.extensionsRequired?.find(
      (name) => !ALL_EXTENSIONS.some((extension) => extension.EXTENSION_NAME === name),
    );
    if (unknown) throw new InputError(`the required extension ${unknown} is not supported`);
    checkHierarchy(json.nodes ?? []);
    checkBuffers(file);
    checkAccessors(json);

    await MeshoptDecoder.ready;
    io.registerDependencies({ 'meshopt.decoder': MeshoptDecoder });
    if (json.extensionsUsed?.includes('KHR_draco_mesh_compression')) {
      io.registerDependencies({ 'draco3d.decoder': await dracoDecoder() });
    }
    return { document: await io.readJSON(file), json };
  } catch (error) {
    throw isInputError(error) ? error : new InputError(`not valid glTF 2.0: ${messageOf(error)}`);
  }
}
