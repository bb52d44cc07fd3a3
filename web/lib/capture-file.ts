// A capture as one file: a zip archive of capture.json and the arrays that it names.

import { strToU8, unzipSync, zipSync } from 'fflate';
import { InputError, isInputError, messageOf } from '../core/errors.ts';
import type { Capture } from '../pipeline/capture.ts';
import { checkFileSize, textOf } from '../scene/files.ts';
import { readCapture, strangeProfileKeys } from './arguments.ts';
import { checkChecksums } from './zip-checksums.ts';

export const CAPTURE_FORMAT_VERSION = 1;
export const CAPTURE_EXTENSION = 'rpcap';

const MANIFEST = 'capture.json';
const ARRAY_TYPES = { Float32Array, Uint32Array, Uint16Array, Uint8Array, Uint8ClampedArray };

/** The bytes of a `.rpcap` file. An array that several draws share is stored once. */
export function encodeCapture(capture: Capture): Uint8Array<ArrayBuffer> {
  const files: Record<string, Uint8Array> = {};
  const names = new Map<ArrayBufferView, string>();
  // The holder has the value as it was before a Node buffer's toJSON.
  function replace(this: Record<string, unknown>, key: string, value: unknown): unknown {
    const array = this[key];
    if (!ArrayBuffer.isView(array)) return value;
    const file = names.get(array) ?? `${names.size}.bin`;
    names.set(array, file);
    files[file] = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    return { arrayType: (array as Uint8Array)[Symbol.toStringTag], file };
  }
  const manifest = JSON.stringify(
    { formatVersion: CAPTURE_FORMAT_VERSION, ...readCapture(capture) },
    replace,
  );
  return new Uint8Array(zipSync({ [MANIFEST]: strToU8(manifest), ...files }, { level: 1 }));
}

export function decodeCapture(bytes: Uint8Array): Capture {
  if (!ArrayBuffer.isView(bytes)) throw new InputError('bytes: must be a Uint8Array');
  if (bytes.length === 0) throw new InputError('the file is empty');
  try {
    let unpacked = 0;
    const names: string[] = [];
    const files = unzipSync(bytes, {
      filter({ name, originalSize }) {
        names.push(name);
        unpacked += originalSize;
        checkFileSize('the unpacked capture', unpacked);
        return true;
      },
    });
    checkChecksums(bytes, names, files);
    const fileOf = (name: string): Uint8Array => {
      const file = Object.hasOwn(files, name) && files[name];
      if (!file) throw new Error(`it holds no ${name}`);
      return file;
    };
    const text = textOf(fileOf(MANIFEST));
    const version: unknown = JSON.parse(text)?.formatVersion;
    if (version !== CAPTURE_FORMAT_VERSION) {
      throw new InputError(
        `formatVersion: this rasterproof reads captures of version ${CAPTURE_FORMAT_VERSION}, not ${JSON.stringify(version)}`,
      );
    }

    const buffers = new Map<string, ArrayBuffer>();
    const { formatVersion: _, ...capture } = JSON.parse(text, (_key, value) => {
      if (!Object.hasOwn(ARRAY_TYPES, value?.arrayType)) return value;
      const buffer = buffers.get(value.file) ?? new Uint8Array(fileOf(value.file)).buffer;
      buffers.set(value.file, buffer);
      return new ARRAY_TYPES[value.arrayType as keyof typeof ARRAY_TYPES](buffer);
    });
    // Another release may have saved them, so they are only noted, as any unknown key is.
    for (const key of strangeProfileKeys(capture.profile)) {
      capture[`profile.${key}`] = capture.profile[key];
      delete capture.profile[key];
    }
    return readCapture(capture);
  } catch (error) {
    throw isInputError(error)
      ? error
      : new InputError(`not a whole rasterproof capture: ${messageOf(error)}`);
  }
}
