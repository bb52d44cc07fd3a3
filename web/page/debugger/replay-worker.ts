// The worker in which a recording is replayed.

import { expose } from 'comlink';
import {
  type Core,
  type FrameInspector,
  type Own,
  type RecordingFile,
  withCore,
} from '../../core/core.ts';
import { InputError } from '../../core/errors.ts';
import { preferThreads } from '../../core/threads.ts';
import type { Picture } from '../../core/types.ts';
import { count } from '../../report/words.ts';
import type {
  CanvasPictures,
  Checked,
  Compared,
  Details,
  Hazards,
  ImageQuestion,
  Outline,
  PixelEvent,
  PixelFragment,
  Place,
  ShaderValues,
  ShownImage,
  Texel,
  UniformEdit,
  ValuesQuestion,
} from './protocol.ts';

const PROGRESS_EVERY_MS = 100;

async function unpack(file: Blob, maxBytes: number): Promise<Uint8Array> {
  const head = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  if (head.length === 0) throw new InputError('the file is empty');
  if (head[0] !== 0x1f || head[1] !== 0x8b) throw new InputError('not a rasterproof recording');
  let bytes = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw new RangeError();
      stream.enqueue(chunk);
    },
  });
  const unpacked = file.stream().pipeThrough(new DecompressionStream('gzip')).pipeThrough(limit);
  try {
    return new Uint8Array(await new Response(unpacked).arrayBuffer());
  } catch {
    throw new InputError(
      bytes > maxBytes
        ? `the recording unpacks to more than ${count(maxBytes)} bytes`
        : 'the recording is truncated or corrupt',
    );
  }
}

async function withRecordings<T>(
  files: Blob[],
  work: (core: Core, own: Own, ...recordings: RecordingFile[]) => T,
): Promise<T> {
  const maxBytes = await withCore((core) => core.maxRecordingBytes());
  const unpacked = await Promise.all(files.map((file) => unpack(file, maxBytes)));
  return withCore((core, own) =>
    work(core, own, ...unpacked.map((bytes) => own(new core.RecordingFile(bytes)))),
  );
}

let reportedAt = 0;

/** The core holds this thread while it replays, but a message still leaves at once. */
function reportProgress(done: number, needed: number): void {
  if (performance.now() - reportedAt < PROGRESS_EVERY_MS) return;
  reportedAt = performance.now();
  postMessage({ replayed: done / needed });
}

export class ReplayWorker {
  private opened: { frame: FrameInspector; api: string } | undefined;

  /** If it cannot be opened, the last one stays. */
  open(file: Blob): Promise<void> {
    return withRecordings([file], (core, _, recording) => {
      const frame = new core.FrameInspector(recording, reportProgress);
      this.opened?.frame.delete();
      this.opened = { frame, api: JSON.parse(recording.describe()).api };
    });
  }

  outline(): Promise<Outline> {
    return this.ask((frame) => ({ ...JSON.parse(frame.outline()), api: this.opened?.api }));
  }

  setEdits(edits: UniformEdit[]): Promise<void> {
    return this.ask((frame) => frame.setEdits(JSON.stringify(edits)));
  }

  details(step: number): Promise<Details> {
    return this.ask((frame) => JSON.parse(frame.details(step)));
  }

  thumbnail(step: number): Promise<Picture> {
    return this.ask((frame) => frame.thumbnail(step));
  }

  image(question: ImageQuestion): Promise<ShownImage> {
    return this.ask((frame) => frame.image(JSON.stringify(question)));
  }

  canvas(): Promise<CanvasPictures> {
    return this.ask((frame) => frame.canvas());
  }

  /** Each of its samples. */
  texel(question: Place & { step: number | null }): Promise<Texel[]> {
    return this.ask((frame) => JSON.parse(frame.texel(JSON.stringify(question))));
  }

  history(place: Place): Promise<PixelEvent[]> {
    return this.ask((frame) => JSON.parse(frame.history(JSON.stringify(place))));
  }

  fragments(question: Place & { step: number }): Promise<PixelFragment[]> {
    return this.ask((frame) => JSON.parse(frame.fragments(JSON.stringify(question))));
  }

  shaderValues(question: ValuesQuestion): Promise<ShaderValues | null> {
    return this.ask((frame) => JSON.parse(frame.shaderValues(JSON.stringify(question))));
  }

  check(file: Blob): Promise<Checked> {
    return withRecordings([file], (core, _, recording) => {
      const { report, pictures } = recording.check();
      const legend = JSON.parse(core.glossary()).causes;
      return { report: JSON.parse(report), causes: pictures.causes, legend };
    });
  }

  hazards(file: Blob): Promise<Hazards> {
    return withRecordings([file], (core, own, recording) => {
      const { report, map, maps } = own(new core.FrameInspector(recording, () => {})).hazards();
      return { ...JSON.parse(report), map, maps };
    });
  }

  compare(olderFile: Blob, newerFile: Blob): Promise<Compared> {
    return withRecordings([olderFile, newerFile], (core, own, first, second) => {
      const [older, newer] = [own(new core.Snapshot(first)), own(new core.Snapshot(second))];
      const { report, difference } = newer.compareWith(older);
      return { report: JSON.parse(report), difference, older: older.image(), newer: newer.image() };
    });
  }

  private ask<T>(question: (frame: FrameInspector) => T): Promise<T> {
    return withCore(() => {
      if (!this.opened) throw new Error('no recording is open');
      return question(this.opened.frame);
    });
  }
}

preferThreads();
expose(new ReplayWorker());
