// A model and its side files may be opened together or apart, in any order. This puts them together.

import { baseNameOf, extensionOf } from '../scene/files.ts';
import type { Files, FilesAsked, Source } from './engine/protocol.ts';

const SIDE_EXTENSIONS = ['bin', 'mtl', 'png', 'jpg', 'jpeg', 'webp'];

export function isSideFile(path: string): boolean {
  return SIDE_EXTENSIONS.includes(extensionOf(path));
}

/** Most people's disks ignore case, and how an accent is composed. */
function folded(path: string): string {
  return path.normalize().toLowerCase();
}

export function sameName(a: string, b: string): boolean {
  return folded(baseNameOf(a)) === folded(baseNameOf(b));
}

/** Files that were picked one by one have lost their folders, so a name alone finds them too. */
export function pathAmong(files: Files, wanted: string): string | undefined {
  if (files.has(wanted)) return wanted;
  const paths = [...files.keys()];
  const among = (path: string): string | undefined =>
    paths.find((each) => folded(each) === folded(path));
  return among(wanted) ?? among(baseNameOf(wanted));
}

/** Those of `offered` that a scene missed, under the paths at which it looked for them. */
export function supplied(missing: string[], offered: Files): Map<string, Blob> {
  const found = new Map<string, Blob>();
  for (const wanted of missing) {
    const namesakes = [...offered].filter(([path]) => sameName(path, wanted));
    const [, blob] =
      (namesakes.length === 1 ? namesakes[0] : undefined) ??
      namesakes.find(([path]) => wanted.endsWith(path) || path.endsWith(`/${wanted}`)) ??
      [];
    if (blob) found.set(wanted, blob);
  }
  return found;
}

/**
 * A scene's files with the picked ones added, if those are files that it missed or newer copies of
 * its own. Nothing if they are not, or if `entries`, the scenes among them, hold another scene.
 */
export function completed(
  { source, used, missing }: FilesAsked & { source: Source },
  picked: Files,
  entries: string[],
): Files | undefined {
  const wanted = supplied(missing, picked);
  for (const path of used) {
    const blob = picked.get(pathAmong(picked, path) ?? '');
    if (blob) wanted.set(path, blob);
  }
  const taken = new Set(wanted.values());
  const others = [...picked].filter(([, blob]) => !taken.has(blob));
  if (taken.size === 0 || others.some(([path]) => entries.includes(path))) return undefined;
  return new Map([...(source.files ?? []), ...others, ...wanted]);
}
