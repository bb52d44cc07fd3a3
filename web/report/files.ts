// Small file formats.

import { encode } from 'fast-png';
import { strFromU8 } from 'fflate';
import type { Picture, Size } from '../core/types.ts';

export function png({ width, height, rgba }: Picture): Uint8Array<ArrayBuffer> {
  return new Uint8Array(encode({ width, height, data: rgba }));
}

export function pngsOf(pictures: Record<string, Picture>): Record<string, Uint8Array<ArrayBuffer>> {
  return Object.fromEntries(
    Object.entries(pictures).map(([name, picture]) => [name, png(picture)]),
  );
}

/** NumPy's format, version 1.0, for an attachment: float32 of shape (height, width, 4). */
export function npy({ width, height }: Size, values: Float32Array): Uint8Array<ArrayBuffer> {
  const headerBytes = 128;
  const magic = [0x93, ...new TextEncoder().encode('NUMPY'), 1, 0, headerBytes - 10, 0];
  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (${height}, ${width}, 4), }`;
  const file = new Uint8Array(headerBytes + values.byteLength);
  file.set([
    ...magic,
    ...new TextEncoder().encode(`${header.padEnd(headerBytes - magic.length - 1)}\n`),
  ]);
  new Float32Array(file.buffer, headerBytes).set(values);
  return file;
}

/** Text that a spreadsheet would run as a formula gets an apostrophe in front. */
export function csv(rows: (string | number | boolean)[][]): string {
  const cell = (value: string | number | boolean): string => {
    if (typeof value !== 'string') return String(value);
    const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
    return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return rows.map((row) => `${row.map(cell).join(',')}\r\n`).join('');
}

export function base64(bytes: Uint8Array): string {
  return btoa(strFromU8(bytes, true));
}

export function json(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** A name that is safe in any file system. */
export function slug(name: string): string {
  return (
    name
      .replace(/[^\p{L}\p{N}]+/gu, '-')
      .replace(/^-|-$/g, '')
      .slice(-60) || 'scene'
  );
}
