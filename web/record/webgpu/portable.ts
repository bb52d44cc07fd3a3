// An image's texels as every browser decodes them, for the canonical device.
//
// Browsers agree on an image's bytes, and WebGL hands them over untouched. Their WebGPU copies do
// not agree: one rounds to half floats and another truncates, and one multiplies by alpha and
// divides again in 8 bits.

import { decode, halfBits, sizeOfSource } from '../webgl/decoded.ts';
import { GL } from '../webgl/gl.ts';
import type { Triple } from './shapes.ts';

/** One step of a half float below 1, in 8-bit codes. An image of more than 8 bits is further off. */
const OPAQUE_CODES = 255 / 2048;
/** Multiplying by alpha and dividing again each lose up to a code, of the multiplied colour. */
const TRANSLUCENT_CODES = 2;

/** How a format stores an 8-bit code, and what a stored value comes to in such codes. */
interface Encoding {
  Values: Uint8ArrayConstructor | Uint16ArrayConstructor | Float32ArrayConstructor;
  store(code: number): number;
  load(value: number): number;
}

const BYTES: Encoding = { Values: Uint8Array, store: (code) => code, load: (value) => value };
const ENCODINGS: Record<string, Encoding> = {
  rgba8unorm: BYTES,
  'rgba8unorm-srgb': BYTES,
  bgra8unorm: BYTES,
  'bgra8unorm-srgb': BYTES,
  rgba16float: {
    Values: Uint16Array,
    store: (code) => halfBits(code / 255),
    load: (bits) => bits && 255 * (1024 + (bits & 1023)) * 2 ** ((bits >> 10) - 25),
  },
  rgba32float: { Values: Float32Array, store: (code) => code / 255, load: (value) => value * 255 },
};

/** Nothing tells whether a bitmap was premultiplied when it was made, so each is tried. */
const ALPHA_RULES: ((code: number, alpha: number) => number)[] = [
  (code) => code,
  (code, alpha) => Math.round((code * alpha) / 255),
  (code, alpha) => alpha && Math.min(255, Math.round((code * 255) / alpha)),
];

function bytesOf(source: GPUCopyExternalImageSource, size: Triple): Uint8Array | undefined {
  const [width, height] = sizeOfSource(source);
  if (size[0] > width || size[1] > height) return undefined;
  const how = { format: GL.RGBA, type: GL.UNSIGNED_BYTE, store: {}, colorSpace: 'srgb' } as const;
  try {
    return decode({ call: 'texImage2D', source, size, ...how }).pixels;
  } catch {
    // A browser may have WebGPU and no WebGL 2. The device's own copy then stands.
    return undefined;
  }
}

/**
 * Reads the image's corner now. The function that it gives takes the device's copy of that corner,
 * and returns the same texels without the device's rounding, unless they differ by more than that.
 */
export function portableCopier(
  source: GPUCopyExternalImageSource,
  size: Triple,
  to: { format: string; premultipliedAlpha?: boolean },
): (copied: Uint8Array) => Uint8Array | undefined {
  const encoding = ENCODINGS[to.format];
  const isStill = source instanceof ImageBitmap || 'naturalWidth' in source;
  const rgba = encoding && isStill ? bytesOf(source, size) : undefined;
  if (!encoding || !rgba) return () => undefined;
  const isBgra = to.format.startsWith('bgra');

  const copyBy = (rule: (typeof ALPHA_RULES)[number], onDevice: ArrayLike<number>) => {
    const values = new encoding.Values(rgba.length);
    for (let at = 0; at < rgba.length; at++) {
      const alpha = rgba[at | 3] as number;
      const isAlpha = at % 4 === 3;
      const code = isAlpha
        ? alpha
        : rule(rgba[isBgra && at % 2 === 0 ? at ^ 2 : at] as number, alpha);
      const weight = to.premultipliedAlpha || isAlpha ? 1 : alpha / 255;
      const limit = alpha === 255 || isAlpha ? OPAQUE_CODES : TRANSLUCENT_CODES;
      if (Math.abs(encoding.load(onDevice[at] as number) - code) * weight > limit) return undefined;
      values[at] = encoding.store(code);
    }
    return new Uint8Array(values.buffer);
  };
  return (copied) => {
    const onDevice = new encoding.Values(copied.buffer as ArrayBuffer);
    for (const rule of ALPHA_RULES) {
      const texels = copyBy(rule, onDevice);
      if (texels) return texels.some((byte, at) => byte !== copied[at]) ? texels : undefined;
    }
    return undefined;
  };
}
