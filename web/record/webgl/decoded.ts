// The pixels that an upload takes from an image, a video or a canvas. The browser decodes and
// converts them, so the same upload is made on a context of the recorder's own, and read back.
// That is the device under test, so it is left as little to do as can be.

import { Device, GL, HALF_FLOAT_OES } from './gl.ts';
import type { PixelStore, Triple, Upload } from './log.ts';
import { channelsOf, readPixels, withinScratch } from './read-back.ts';
import { looksUnlike } from './second-look.ts';

let scratch: Device | undefined;

/** Its size as an upload sees it. */
export function sizeOfSource(source: unknown): [number, number] {
  const sizes = source as Record<string, number | undefined>;
  // A vector image is drawn at the element's size, and any other keeps its own.
  const isVector = /^data:image\/svg|\.svg([?#]|$)/.test(String(sizes.currentSrc));
  const side = (name: string): number =>
    (isVector ? undefined : sizes[`natural${name}`]) ??
    sizes[`video${name}`] ??
    sizes[`display${name}`] ??
    sizes[name.toLowerCase()] ??
    0;
  return [side('Width'), side('Height')];
}

/** A texture that keeps all that an upload of this type does, and the bits of its packed fields. */
function holderOf(type: number): {
  internal: number;
  format: number;
  type: number;
  bits?: number[];
} {
  const rgba = { format: GL.RGBA, type };
  switch (type) {
    case GL.UNSIGNED_BYTE:
      return { ...rgba, internal: GL.RGBA8 };
    case GL.UNSIGNED_SHORT_4_4_4_4:
      return { ...rgba, internal: GL.RGBA4, bits: [4, 4, 4, 4] };
    case GL.UNSIGNED_SHORT_5_5_5_1:
      return { ...rgba, internal: GL.RGB5_A1, bits: [5, 5, 5, 1] };
    case GL.UNSIGNED_SHORT_5_6_5:
      return { format: GL.RGB, type, internal: GL.RGB565, bits: [5, 6, 5] };
    case GL.UNSIGNED_INT_2_10_10_10_REV:
      return { ...rgba, internal: GL.RGB10_A2 };
    case GL.FLOAT:
      return { ...rgba, internal: GL.RGBA32F };
    default:
      return { ...rgba, internal: GL.RGBA16F, type: GL.HALF_FLOAT };
  }
}

/** Of the nearest half float. */
export function halfBits(value: number): number {
  const magnitude = Math.abs(value);
  const exponent = Math.max(-14, Math.floor(Math.log2(magnitude)));
  const bits = (exponent + 14) * 1024 + Math.round(magnitude * 2 ** (10 - exponent));
  return bits | (value < 0 ? 0x8000 : 0);
}

function repack(rgba: Uint8Array, format: number, type: number): ArrayBufferView {
  if (type === GL.UNSIGNED_INT_2_10_10_10_REV) return rgba;
  const { bits } = holderOf(type);
  if (bits) {
    return Uint16Array.from({ length: rgba.length / 4 }, (_, pixel) =>
      bits.reduce((packed, width, channel) => {
        const code = Math.round(((rgba[4 * pixel + channel] ?? 0) * (2 ** width - 1)) / 255);
        return (packed << width) | code;
      }, 0),
    );
  }
  const channels = channelsOf(format);
  const all = type === GL.UNSIGNED_BYTE ? rgba : new Float32Array(rgba.buffer);
  const kept = channels.length === 4 ? all : all.filter((_, i) => channels.includes(i % 4));
  return type === HALF_FLOAT_OES ? Uint16Array.from(kept, halfBits) : kept;
}

export interface DecodedUpload {
  call: string;
  source: unknown;
  size: Triple;
  format: number;
  type: number;
  store: PixelStore;
  colorSpace: PredefinedColorSpace | undefined;
}

/** Its bytes are those that the upload takes. How premultiplying rounds is up to the browser. */
function isExact({ source, type, store, colorSpace = 'srgb' }: DecodedUpload): boolean {
  return (
    source instanceof ImageData &&
    source.data instanceof Uint8ClampedArray &&
    (source.colorSpace ?? 'srgb') === colorSpace &&
    type === GL.UNSIGNED_BYTE &&
    !store[GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL]
  );
}

function joined(parts: ArrayLike<number>[]): Uint8Array {
  const bytes = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  for (const [i, part] of parts.entries()) bytes.set(part, i * part.length);
  return bytes;
}

function cutOut(image: ImageData, left: number, top: number, [width, height]: Triple): Uint8Array {
  return joined(
    Array.from({ length: height }, (_, row) => {
      const start = 4 * ((top + row) * image.width + left);
      return image.data.subarray(start, start + 4 * width);
    }),
  );
}

function upsideDown(pixels: Uint8Array, rows: number): Uint8Array {
  const rowBytes = pixels.length / rows;
  const rowAt = (row: number) => pixels.subarray(row * rowBytes, (row + 1) * rowBytes);
  return joined(Array.from({ length: rows }, (_, row) => rowAt(rows - 1 - row)));
}

/** As RGBA of `readType`, from the source's row `top` downwards. */
function readThroughDevice(upload: DecodedUpload, top: number, readType: number): Uint8Array {
  const { source, size, store } = upload;
  const [width, height] = size;
  if (!scratch || scratch.gl.isContextLost()) {
    scratch = Device.create('webgl2', { antialias: false, depth: false });
    scratch.enable('EXT_color_buffer_float');
  }
  const device = scratch;
  const { gl } = device;
  if (upload.colorSpace) device.context.unpackColorSpace = upload.colorSpace;
  for (const name of [GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL, GL.UNPACK_SKIP_PIXELS])
    gl.pixelStorei(name, store[name] ?? 0);
  const conversion = GL.UNPACK_COLORSPACE_CONVERSION_WEBGL;
  gl.pixelStorei(conversion, store[conversion] ?? GL.BROWSER_DEFAULT_WEBGL);
  gl.pixelStorei(GL.UNPACK_SKIP_ROWS, top);
  const { internal, format, type } = holderOf(upload.type);
  const define = (): void =>
    gl.texImage2D(
      GL.TEXTURE_2D,
      0,
      internal,
      width,
      height,
      0,
      format,
      type,
      source as TexImageSource,
    );
  const { pixels } = withinScratch(device, define, () => readPixels(device, size, readType));
  if (device.takeErrors().length && width * height) throw new Error('its pixels could not be read');
  return pixels;
}

/**
 * Tightly packed, in the upload's own format, and in its own type or else as floats. `store` has
 * what is still to be done to them.
 */
export function decode(
  upload: DecodedUpload,
): Pick<Upload, 'type' | 'pixels' | 'store' | 'disputed'> {
  const { source, size, format, store } = upload;
  const [, height, depth] = size;
  const holder = holderOf(upload.type);
  const isFloat = holder.type === GL.FLOAT || holder.type === GL.HALF_FLOAT;
  const type = isFloat && upload.type !== HALF_FLOAT_OES ? GL.FLOAT : upload.type;
  const readType = isFloat ? GL.FLOAT : holder.bits ? GL.UNSIGNED_BYTE : holder.type;
  // A bitmap was given its orientation when it was made.
  const flips = Boolean(store[GL.UNPACK_FLIP_Y_WEBGL]) && !(source instanceof ImageBitmap);
  // WebGL does not flip an array for a volume, and the log's calls are made again.
  const isVolume = upload.call.endsWith('3D');
  const exact = isExact(upload);
  const sourceSize = sizeOfSource(source);
  const left = store[GL.UNPACK_SKIP_PIXELS] ?? 0;
  let disputed = false;

  // The slices of a volume lie one after another in the source, from its bottom if it is flipped.
  const sliceRows = store[GL.UNPACK_IMAGE_HEIGHT] || height;
  const slices = Array.from({ length: depth }, (_, slice) => {
    const skipped = slice + (depth > 1 ? (store[GL.UNPACK_SKIP_IMAGES] ?? 0) : 0);
    const first = (store[GL.UNPACK_SKIP_ROWS] ?? 0) + skipped * sliceRows;
    const top = flips ? Math.max(0, sourceSize[1] - first - height) : first;
    const rgba = exact
      ? cutOut(source as ImageData, left, top, size)
      : readThroughDevice(upload, top, readType);
    if (!exact && readType !== GL.UNSIGNED_INT_2_10_10_10_REV) {
      const values = isFloat ? new Float32Array(rgba.buffer) : rgba;
      disputed ||= looksUnlike(upload, sourceSize, [left, top], values);
    }
    const packed = new Uint8Array(repack(rgba, format, type).buffer);
    return flips && isVolume ? upsideDown(packed, height) : packed;
  });
  const remaining: PixelStore = { [GL.UNPACK_ALIGNMENT]: 1 };
  if (flips && !isVolume) remaining[GL.UNPACK_FLIP_Y_WEBGL] = 1;
  const pixels = depth === 1 ? slices[0] : joined(slices);
  return { type, pixels, store: remaining, disputed };
}
