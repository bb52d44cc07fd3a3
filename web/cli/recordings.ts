// Opens .rprec files, for `render`, `check` and `lint`.

import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { constants, gunzipSync } from 'node:zlib';
import { type RecordingFile, withCore } from '../core/core.ts';
import { InputError, inPlace, isInputError, messageOf } from '../core/errors.ts';
import type { Picture } from '../core/types.ts';
import { openRecording } from '../lib/recording-file.ts';
import { useThreads } from '../lib/threads.ts';
import { png, pngsOf } from '../report/files.ts';
import {
  type JudgedRecording,
  RECORDED_APIS,
  type RecordedDevice,
  type Run,
} from '../report/types.ts';
import type { RunPngs } from '../report/verify-html.ts';
import { extensionOf } from '../scene/files.ts';
import { isFile, readInput } from './input.ts';
import { OutFolder, print, progress } from './output.ts';

/** By its name, or else by what its first bytes unpack to. */
export function isRecording(file: string): boolean {
  if (extensionOf(file) === 'rprec') return true;
  if (!isFile(file)) return false;
  const head = new Uint8Array(4096);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    const packed = head.subarray(0, readSync(descriptor, head, 0, head.length, 0));
    const start = gunzipSync(packed, { finishFlush: constants.Z_SYNC_FLUSH });
    return start.toString('latin1').startsWith('RPREC');
  } catch {
    return false; // whoever opens it next says what is wrong
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function withRecording<T>(file: string, work: (recording: RecordingFile) => T): Promise<T> {
  useThreads();
  progress(`Replaying ${file}`);
  return inPlace(file, () =>
    withCore((core, own) => work(own(openRecording(core, readInput(file))))),
  );
}

/** The file may say anything, and a report must still have its documented shape. */
function deviceOf(recording: RecordingFile): RecordedDevice {
  const described: { api: string; adapter: unknown } = JSON.parse(recording.describe());
  const api = RECORDED_APIS.find((name) => name === described.api);
  if (!api) throw new InputError(`api: must be one of ${RECORDED_APIS.join(', ')}`);
  const fields = Object.entries(described.adapter instanceof Object ? described.adapter : {});
  const adapter: Partial<RecordedDevice['adapter']> = Object.fromEntries(
    fields.filter(([, value]) => !(value instanceof Object)),
  );
  return { api, adapter: { ...adapter, software: adapter.software === true } };
}

/** Only a bad file throws. One that cannot be replayed is a run with the verdict `error`. */
export async function checkRecording(
  file: string,
  withPngs: boolean,
): Promise<{ run: Run; pngs: RunPngs }> {
  let device: RecordedDevice | undefined;
  try {
    return await withRecording(file, (recording) => {
      device = deviceOf(recording);
      const { report, pictures }: { report: string; pictures: Record<string, Picture> } =
        recording.check();
      const judged: JudgedRecording = JSON.parse(report);
      return {
        run: { scene: file, tick: 0, ...judged, ...device },
        pngs: withPngs ? pngsOf(pictures) : {},
      };
    });
  } catch (error) {
    if (isInputError(error)) throw error;
    const reason = `${file}: ${messageOf(error)}`;
    return { run: { scene: file, tick: 0, ...device, verdict: 'error', reason }, pngs: {} };
  }
}

export async function renderRecording(file: string, out: string): Promise<void> {
  const folder = new OutFolder(out);
  if (existsSync(file)) folder.remove('image.png');
  const picture: Picture = await withRecording(file, (recording) => recording.render());
  folder.write('image.png', png(picture));
  print(`${file}: the canonical image, ${picture.width}x${picture.height}, written to ${out}`);
}
