// Turns what was dropped or picked into scenes to open.

import { messageOf } from '../core/errors.ts';
import { extensionOf, MAX_FILE_BYTES } from '../scene/files.ts';
import type { Files } from './engine/protocol.ts';
import { copyOf } from './kept.ts';
import { isSideFile } from './side-files.ts';

const ENTRY_EXTENSIONS = ['rpcap', 'json', 'txt', 'gltf', 'glb', 'obj'];
const MAX_FILES = 10_000;
const MAX_COPIED_BYTES = 3 * MAX_FILE_BYTES;

export function pickedFiles(list: FileList): Map<string, Blob> {
  return new Map([...list].map((file) => [file.webkitRelativePath || file.name, file]));
}

async function droppedFiles({ items, files }: DataTransfer): Promise<Map<string, Blob>> {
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

/** The scenes among some files. Scene files come before the models that they may use. */
export async function entriesAmong(files: Files): Promise<string[]> {
  const entries: string[] = [];
  for (const [path, blob] of files) {
    if (files.size === 1 ? !isSideFile(path) : await isScene(path, blob)) entries.push(path);
  }
  const rank = (path: string): number => ENTRY_EXTENSIONS.indexOf(extensionOf(path));
  return entries.sort((a, b) => rank(a) - rank(b) || a.localeCompare(b));
}

/** The files as they are now, whatever happens to them on disk. Those that scenes are made of come first. */
export async function copiesOf(files: Files): Promise<Files> {
  const foreign = (path: string): number =>
    Number(!isSideFile(path) && !ENTRY_EXTENSIONS.includes(extensionOf(path)));
  const copies = new Map(files);
  let room = MAX_COPIED_BYTES;
  for (const [path, blob] of [...files].sort(([a], [b]) => foreign(a) - foreign(b))) {
    // What is too large is left on the disk, and is refused or read there if it is ever needed.
    if (blob.size > Math.min(room, MAX_FILE_BYTES)) continue;
    room -= blob.size;
    const copy = await copyOf(blob).catch((error: unknown) => {
      throw new Error(`${path} could not be read: ${messageOf(error)}`);
    });
    copies.set(path, copy);
  }
  return copies;
}

export function listenForDrops(take: (files: Promise<Files>) => void): void {
  const carriesFiles = (event: DragEvent): boolean =>
    event.dataTransfer?.types.includes('Files') ?? false;
  window.addEventListener('dragover', (event) => carriesFiles(event) && event.preventDefault());
  window.addEventListener(
    'drop',
    (event) => {
      if (!event.dataTransfer || !carriesFiles(event)) return;
      event.preventDefault();
      event.stopPropagation(); // the editor would paste the file's text
      take(droppedFiles(event.dataTransfer));
    },
    { capture: true },
  );
}
