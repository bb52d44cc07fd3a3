// Decodes a texture's image. Libraries do it, so that Node and every browser get the same texels.

import {
  convertIndexedToRgb,
  type DecodedPng,
  decode as decodePng,
  hasPngSignature,
} from 'fast-png';
import jpeg from 'jpeg-js';
import { InputError, isInputError, messageOf } from '../core/errors.ts';
import type { Picture } from '../core/types.ts';
import { mustHaveContents } from './files.ts';

const MAX_IMAGE_SIDE = 8192;

/** Grey of under 8 bits is packed as a palette's indices are. */
function paletteOf({ palette, depth, transparency }: DecodedPng): number[][] | undefined {
  if (depth >= 8 || palette) return palette;
  return Array.from({ length: 2 ** depth }, (_, code) => {
    const grey = (255 * code) / (2 ** depth - 1);
    return [grey, grey, grey, code === transparency?.[0] ? 0 : 255];
  });
}

function rgbaOf(png: DecodedPng): Uint8Array<ArrayBuffer> {
  const pixels = png.width * png.height;
  // A PNG in full colour may suggest a palette too.
  const palette = png.channels === 1 ? paletteOf(png) : undefined;
  const data = palette ? convertIndexedToRgb({ ...png, palette }) : png.data;
  const channels = data.length / pixels;
  const shift = png.depth === 16 ? 8 : 0;
  const step = channels < 3 ? 0 : 1;
  const clear = palette ? undefined : png.transparency;
  const rgba = new Uint8Array(4 * pixels);
  for (let pixel = 0; pixel < pixels; pixel++) {
    const at = pixel * channels;
    for (let c = 0; c < 3; c++) rgba[4 * pixel + c] = (data[at + c * step] ?? 0) >> shift;
    const opaque = clear?.every((value, c) => value === data[at + c]) ? 0 : 255;
    rgba[4 * pixel + 3] = channels % 2 === 0 ? (data[at + channels - 1] ?? 0) >> shift : opaque;
  }
  return rgba;
}

function decode(bytes: Uint8Array): Picture {
  if (hasPngSignature(bytes)) {
    const header = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const [width, height] = [header.getUint32(16), header.getUint32(20)];
    if (Math.max(width, height) > MAX_IMAGE_SIDE)
      throw new InputError(`it is larger than the limit of ${MAX_IMAGE_SIDE} texels a side`);
    if (header.getUint8(24) < 8 && header.getUint8(28) !== 0)
      throw new InputError('an interlaced PNG of under 8 bits is not read');
    return { width, height, rgba: rgbaOf(decodePng(bytes, { checkCrc: true })) };
  }
  if (bytes[0] !== 0xff || bytes[1] !== 0xd8) throw new InputError('it is neither PNG nor JPEG');
  const limits = { maxResolutionInMP: MAX_IMAGE_SIDE ** 2 / 1e6, maxMemoryUsageInMB: 1024 };
  const { width, height, data } = jpeg.decode(bytes, { useTArray: true, ...limits });
  return { width, height, rgba: data as Uint8Array<ArrayBuffer> };
}

/** An `InputError` says why it cannot be. */
export function decodeImage(file: Uint8Array<ArrayBuffer> | undefined): Picture {
  const bytes = mustHaveContents(file);
  try {
    const picture = decode(bytes);
    if (picture.rgba.length === 0) throw new InputError('it has no texels');
    return picture;
  } catch (error) {
    throw isInputError(error)
      ? error
      : new InputError(`it cannot be decoded (${messageOf(error)})`);
  }
}

/** For a model, which is drawn without a texture that cannot be had. */
export function imageOrReason(read: () => Uint8Array<ArrayBuffer> | undefined): Picture | string {
  try {
    return decodeImage(read());
  } catch (error) {
    if (isInputError(error)) return error.message;
    throw error;
  }
}
