import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError, messageOf } from '../core/errors.ts';
import { checkFileSize, textOf } from '../scene/files.ts';

const inputs = new Set<string>();

/** The same under every name and link that leads to a file. */
function identityOf(file: string): string | undefined {
  try {
    const { dev, ino } = statSync(file, { bigint: true });
    return `${dev} ${ino}`;
  } catch {
    return undefined;
  }
}

/** Says that the command reads this file, which it then never replaces or removes. */
export function markAsInput(file: string): void {
  const identity = identityOf(file);
  if (identity) inputs.add(identity);
}

export function isInput(file: string): boolean {
  return inputs.has(identityOf(file) ?? '');
}

/** Nothing if there is no such file. */
export function readFromDisk(file: string): Uint8Array<ArrayBuffer> | undefined {
  try {
    const stats = existsSync(file) ? statSync(file) : undefined;
    if (!stats?.isFile()) return undefined;
    markAsInput(file);
    checkFileSize(basename(file), stats.size);
    return new Uint8Array(readFileSync(file));
  } catch (error) {
    throw new InputError(messageOf(error));
  }
}

export function readInput(file: string): Uint8Array<ArrayBuffer> {
  const bytes = readFromDisk(file);
  if (bytes) return bytes;
  if (!existsSync(file)) throw new InputError('no such file');
  throw new InputError(`is ${isFolder(file) ? 'a folder' : 'a pipe or a device'}; name a file`);
}

/** Not a pipe or a device, which may keep whoever opens it waiting. */
export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** A report is given by its own path or by its folder's. */
export function reportFileOf(path: string): string {
  return isFolder(path) ? join(path, 'report.json') : path;
}

export function readReport(path: string): string {
  return textOf(readInput(reportFileOf(path)));
}
