// Turns a glTF file into a document whose accessors are decoded.

import { type Document, type GLTF, Logger, PlatformIO, type Texture } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { MeshoptDecoder } from 'meshoptimizer/decoder';
import { InputError, isInputError, messageOf } from '../core/errors.ts';
import { extensionOf, type ReadFile, resolvePath, textOf } from './files.ts';
import { withPadding } from './glb.ts';
import { checkGltf } from './gltf-checks.ts';

const IMAGE_EXTENSIONS = ['png', 'jpg', 'jpeg', 'webp', 'avif', 'ktx2', 'dds', 'basis'];

const HAS_SCHEME = /^[a-z][a-z0-9+.-]+:/i;

function notBeside(uri: string): InputError {
  return new InputError(`"${uri}" is not a file beside the model, and nothing is downloaded`);
}

function declaredLength(glb: Uint8Array): number {
  return glb.length < 20 ? Number.NaN : new DataView(glb.buffer, glb.byteOffset).getUint32(8, true);
}

/** Reads through `read` alone, so a URI never causes a request. Images are left for later. */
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
    if (textOf(bytes.subarray(0, 4)) === 'glTF' && !(declaredLength(bytes) <= bytes.length))
      throw new InputError('the file is cut short');
    if (textOf(bytes.subarray(0, 4)) === 'glTF') return withPadding(bytes);
    return type === 'text' ? textOf(bytes) : bytes;
  }

  protected resolve(_folder: string, uri: string): string {
    if (HAS_SCHEME.test(uri) && !IMAGE_EXTENSIONS.includes(extensionOf(uri))) throw notBeside(uri);
    // A percent sign that starts no escape is meant as it stands.
    return resolvePath(this.entry, decodeURIComponent(uri.replace(/%(?![0-9a-f]{2})/gi, '%25')));
  }

  imageOf(texture: Texture): Uint8Array<ArrayBuffer> | undefined {
    const uri = texture.getURI();
    if (!uri) return texture.getImage() ?? undefined;
    if (HAS_SCHEME.test(uri)) throw notBeside(uri);
    return this.readFile(this.resolve('', uri));
  }

  protected dirname(): string {
    return '';
  }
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
  /** The file of a texture's image, which is read only when it is asked for. */
  bytesOf(texture: Texture): Uint8Array<ArrayBuffer> | undefined;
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
    checkGltf(file);

    await MeshoptDecoder.ready;
    io.registerDependencies({ 'meshopt.decoder': MeshoptDecoder });
    if (json.extensionsUsed?.includes('KHR_draco_mesh_compression')) {
      io.registerDependencies({ 'draco3d.decoder': await dracoDecoder() });
    }
    return { document: await io.readJSON(file), json, bytesOf: (texture) => io.imageOf(texture) };
  } catch (error) {
    throw isInputError(error) ? error : new InputError(`not valid glTF 2.0: ${messageOf(error)}`);
  }
}
