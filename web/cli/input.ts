import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError, messageOf } from '../core/errors.ts';
import { checkFileSize } from '../scene/files.ts';

/** Nothing if there is no such file. */
export function readFromDisk(file: string): Uint8Array<ArrayBuffer> | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    checkFileSize(basename(file), stats.size);
    return new Uint8Array(readFileSync(file));
  } catch (error) {
    throw new InputError(messageOf(error));
  }
}

export function readInput(file: string): Uint8Array<ArrayBuffer> {
  const bytes = readFromDisk(file);
  if (!bytes) throw new InputError('no such file');
  return bytes;
}
