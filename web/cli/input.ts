import { readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError, messageOf } from '../core/errors.ts';
import { checkFileSize, textOf } from '../scene/files.ts';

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

/** The text of a report, by its own path or by its folder's. */
export function readReport(path: string): string {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  return textOf(readInput(isFolder ? join(path, 'report.json') : path));
}
