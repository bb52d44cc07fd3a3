import type { Buffers, Size } from '../core/types.ts';
import type { DrawPlan } from './backend.ts';

export const BYTES_PER_PIXEL = 16;

/** WebGPU copies a texture into rows of a multiple of 256 bytes. */
export function paddedRowPixels(width: number, bytesPerPixel = BYTES_PER_PIXEL): number {
  const alignment = 256 / bytesPerPixel;
  return Math.ceil(width / alignment) * alignment;
}

/** Both attachments as an API hands them over. */
export interface RawRows {
  color: Float32Array;
  position: Float32Array;
  rowPixels: number;
  bottomFirst: boolean;
}

export function upright(
  rows: Float32Array,
  { width, height }: Size,
  rowPixels: number,
  bottomFirst: boolean,
): Float32Array<ArrayBuffer> {
  const packed = new Float32Array(width * height * 4);
  for (let row = 0; row < height; row++) {
    const start = row * rowPixels * 4;
    packed.set(
      rows.subarray(start, start + width * 4),
      (bottomFirst ? height - 1 - row : row) * width * 4,
    );
  }
  return packed;
}

/** Copies the rows out, packed and top first, making the plan's mistakes on the way. */
export function unpackRows(raw: RawRows, { frame, readback = {} }: DrawPlan): Buffers {
  const { width, height } = frame;
  const rowPixels = readback.ignorePadding ? width : raw.rowPixels;
  const bottomFirst = raw.bottomFirst !== Boolean(readback.flipRows);
  const color = upright(raw.color, frame, rowPixels, bottomFirst);
  const position = upright(raw.position, frame, rowPixels, bottomFirst);

  if (readback.swapRedAndBlue) {
    for (let at = 0; at < color.length; at += 4) color.subarray(at, at + 3).reverse();
  }
  if (readback.plantNan) color[((height >> 1) * width + (width >> 1)) * 4] = Number.NaN;
  return { width, height, color, position };
}
