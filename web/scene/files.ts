import { InputError } from '../core/errors.ts';

/** The bytes of a file, by a path with forward slashes, or nothing if there is no such file. */
export type ReadFile = (path: string) => Uint8Array<ArrayBuffer> | undefined;

/** A scene's file with every file that it needs, in a form that can be sent to a worker. */
export interface SceneFiles {
  entry: string;
  files: Map<string, Uint8Array<ArrayBuffer>>;
}

export const MAX_FILE_BYTES = 500_000_000;

export function checkFileSize(name: string, bytes: number): void {
  if (bytes > MAX_FILE_BYTES) {
    throw new InputError(`${name} is larger than the limit of ${MAX_FILE_BYTES} bytes`);
  }
}

const LFS_POINTER = 'version https://git-lfs';

export function mustHaveContents(
  bytes: Uint8Array<ArrayBuffer> | undefined,
): Uint8Array<ArrayBuffer> {
  if (!bytes) throw new InputError('no such file');
  if (bytes.length === 0) throw new InputError('the file is empty');
  if (textOf(bytes.subarray(0, LFS_POINTER.length)) === LFS_POINTER)
    throw new InputError('this is a Git LFS pointer; `git lfs pull` fetches the file itself');
  return bytes;
}

export function textOf(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

export function extensionOf(path: string): string {
  return /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? '';
}

export function baseNameOf(path: string): string {
  return path.split(/[/\\]/).at(-1) ?? path;
}

/** The path of the file that `from` refers to as `reference`, which may use backslashes. */
export function resolvePath(from: string, reference: string): string {
  const parts = reference.startsWith('/') ? [''] : from.split('/').slice(0, -1);
  for (const part of reference.split(/[/\\]/)) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part !== '.' && part !== '') parts.push(part);
  }
  return parts.join('/');
}
