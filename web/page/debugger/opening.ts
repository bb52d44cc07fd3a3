// Opens the recordings that were dropped or picked.

import { messageOf } from '../../core/errors.ts';
import { extensionOf } from '../../scene/files.ts';
import { newId } from '../kept.ts';
import type { PageStore } from '../state.ts';
import { newlyOpened, type OpenRecording } from './choices.ts';
import { addHeld, close, hold, library, loadLibrary, show } from './library.ts';
import { replayer } from './replayer.ts';

/** By their names, or a lone file by its first bytes: nothing else that the page opens is gzip. */
export async function recordingsAmong(files: ReadonlyMap<string, Blob>): Promise<[string, Blob][]> {
  const [only] = files.size === 1 ? files.values() : [];
  const head = new Uint8Array((await only?.slice(0, 2).arrayBuffer()) ?? new ArrayBuffer(0));
  const isGzip = head[0] === 0x1f && head[1] === 0x8b;
  return [...files].filter(([path]) => isGzip || extensionOf(path) === 'rprec');
}

function unusedName(name: string, taken: OpenRecording[]): string {
  const isFree = (each: string): boolean => taken.every((other) => other.name !== each);
  let number = 2;
  while (!isFree(`${name} (${number})`)) number++;
  return isFree(name) ? name : `${name} (${number})`;
}

/**
 * Those that can be replayed join the open ones, and the rest are named in a notice. Of several,
 * the last is shown with its changes since the one before it. The files must be copies.
 * Tells whether any was opened.
 */
export async function openRecordings(store: PageStore, files: [string, Blob][]): Promise<boolean> {
  const problems: string[] = [];
  let lastId: string | undefined;
  await loadLibrary();
  for (const [name, file] of files) {
    const id = newId();
    store.set({ opening: name });
    hold(id, file);
    try {
      await replayer.ask({ id }, (replay) => replay.outline());
    } catch (error) {
      problems.push(`${name}: ${messageOf(error)}`);
      await close(id);
      continue;
    }
    const opened = newlyOpened(id, unusedName(name, library.state.open));
    await addHeld(lastId ? { ...opened, view: 'changes', olderId: lastId } : opened);
    lastId = id;
  }
  store.set({ opening: undefined, notice: problems.join('; ') || undefined });
  if (lastId) show(lastId);
  return lastId !== undefined;
}
