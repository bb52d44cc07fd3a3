// Turns what was dropped or picked into scenes to open.

import { extensionOf } from '../scene/files.ts';
import type { Source } from './engine/protocol.ts';

const ENTRY_EXTENSIONS = ['rpcap', 'json', 'txt', 'gltf', 'glb', 'obj'];
const MAX_FILES = 10_000;

export function pickedFiles(list: FileList): Map<string, Blob> {
  return new Map([...list].map((file) => [file.webkitRelativePath || file.name, file]));
}

export async function droppedFiles({ items, files }: DataTransfer): Promise<Map<string, Blob>> {
  // The items are gone once the event is over, so nothing is awaited before they are read.
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return pickedFiles(files);
  const found = new Map<string, Blob>();
  for (const entry of entries) {
    if (entries.length > MAX_FILES)
      throw new Error(`the folder holds more than ${MAX_FILES} files`);
    if (entry.isFile) {
      found.set(
        entry.fullPath.slice(1),
        await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends)),
      );
      continue;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const next = (): Promise<FileSystemEntry[]> =>
      new Promise((...ends) => reader.readEntries(...ends));
    for (let batch = await next(); batch.length > 0; batch = await next()) entries.push(...batch);
  }
  return found;
}

/** Beside other files, a text or JSON file counts only if it looks like a scene. */
async function isScene(path: string, blob: Blob): Promise<boolean> {
  const extension = extensionOf(path);
  if (extension !== 'json' && extension !== 'txt') return ENTRY_EXTENSIONS.includes(extension);
  return /CGPROJECT|"objects"/.test(await blob.slice(0, 65_536).text());
}

/** Scene files come before the models that they may use. */
export async function sourcesAmong(files: Map<string, Blob>): Promise<Source[]> {
  const entries: string[] = [];
  for (const [path, blob] of files) {
    if (files.size === 1 || (await isScene(path, blob))) entries.push(path);
  }
  if (entries.length === 0)
    throw new Error('none of these files is a scene, a capture or a .gltf, .glb or .obj model');
  const rank = (path: string): number => ENTRY_EXTENSIONS.indexOf(extensionOf(path));
  return entries
    .sort((a, b) => rank(a) - rank(b) || a.localeCompare(b))
    .map((entry) => ({ entry, files }));
}
