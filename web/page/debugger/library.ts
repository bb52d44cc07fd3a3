// The open recordings. They are documents, not places: Back and links leave them as they are, and
// each stays in IndexedDB, with its edits, until it is closed. Tabs share them and their edits, and
// each has its own place in them.

import { Shelf } from '../kept.ts';
import { Store } from '../store.ts';
import { newlyOpened, type OpenRecording } from './choices.ts';

const keptChoices = new Shelf<OpenRecording>('recordings');
const keptRecordings = new Shelf<Blob>('recording-files');
/** Those of this visit, which stay usable even where the browser will not store them. */
const held = new Map<string, Blob>();

/** `unkept` is why the browser has refused to store something. */
export const library = new Store({
  open: [] as OpenRecording[],
  loaded: false,
  unkept: undefined as unknown,
});

function orWarn(storing: Promise<unknown>): Promise<unknown> {
  return storing.catch((unkept) => library.set({ unkept }));
}

let loading: Promise<unknown> | undefined;

export function loadLibrary(): Promise<unknown> {
  loading ??= orWarn(
    keptChoices.all().then((kept) => {
      library.set({ open: kept.map(([id, each]) => ({ ...newlyOpened(id, each.name), ...each })) });
    }),
  ).then(() => library.set({ loaded: true }));
  return loading;
}

/** Without a recording, it has been closed. */
interface TabNews {
  id: string;
  recording?: OpenRecording;
}

// A tab that did not hear of another's edits would store its older ones over them.
const otherTabs = new BroadcastChannel('rasterproof-recordings');
const tell = (news: TabNews): void => otherTabs.postMessage(news);

otherTabs.addEventListener('message', async ({ data }: MessageEvent<TabNews>) => {
  const { id, recording } = data;
  if (!loading) return;
  await loading;
  if (!recording) drop(id);
  else if (library.state.open.some((each) => each.id === id)) amend(id, { edits: recording.edits });
  else library.set({ open: [...library.state.open, { ...recording, shownAt: 0 }] });
});

function amend(id: string, patch: Partial<OpenRecording>): OpenRecording | undefined {
  const open = library.state.open.map((each) => (each.id === id ? { ...each, ...patch } : each));
  library.set({ open });
  return open.find((each) => each.id === id);
}

function drop(id: string): void {
  held.delete(id);
  library.set({ open: library.state.open.filter((each) => each.id !== id) });
}

export async function fileOf(id: string): Promise<Blob> {
  const file = held.get(id) ?? (await keptRecordings.get(id));
  if (!file) throw new Error('this browser no longer holds the file. Open it again.');
  return file;
}

/** So that it can be tried before it is added. */
export function hold(id: string, file: Blob): void {
  held.set(id, file);
}

export async function addHeld(recording: OpenRecording): Promise<void> {
  await orWarn(keptRecordings.put(recording.id, await fileOf(recording.id)));
  library.set({ open: [...library.state.open, recording] });
  await orWarn(keptChoices.put(recording.id, recording));
  if (library.state.unkept === undefined) tell({ id: recording.id, recording });
}

export function change(id: string, patch: Partial<OpenRecording>): void {
  const recording = amend(id, patch);
  if (!recording) return;
  void orWarn(keptChoices.put(id, recording));
  if (patch.edits) tell({ id, recording });
}

export function show(id: string): void {
  const latest = Math.max(Date.now(), ...library.state.open.map(({ shownAt }) => shownAt + 1));
  change(id, { shownAt: latest });
}

export async function close(id: string): Promise<void> {
  drop(id);
  tell({ id });
  await orWarn(Promise.all([keptChoices.delete(id), keptRecordings.delete(id)]));
}

export async function closeAll(): Promise<void> {
  await loadLibrary();
  await Promise.all(library.state.open.map(({ id }) => close(id)));
}
