// Joins the recorders of both APIs into the one that a page or a driver talks to.

import { messageOf } from '../core/errors.ts';
import { watchAnimation, withoutAnimation } from './animation.ts';
import type { FrameOptions, HeldRecording, Recorder, Showing } from './api.ts';
import { Canvases, obstacleOf } from './canvases.ts';
import type { CallLog, RecordedContext } from './context.ts';
import { encodeRecording, type Recording } from './file.ts';
import { heldFrame, lastFrame, nextFrame, nextPaint, waitForFrames } from './next-frame.ts';
import { drawProbes } from './probes/index.ts';
import { Problems } from './problems.ts';
import { recordWebGl, watchCanvasReaders } from './webgl/index.ts';
import { problemsOfDevices } from './webgpu/devices.ts';
import { recordWebGpu } from './webgpu/index.ts';

const DOWNLOAD_LIFETIME_MS = 60_000;

function watchPlaceholders(canvases: Canvases): void {
  const { prototype } = HTMLCanvasElement;
  const transfer = prototype.transferControlToOffscreen;
  if (!transfer) return;
  prototype.transferControlToOffscreen = function (this: HTMLCanvasElement) {
    const offscreen = transfer.call(this);
    canvases.addPlaceholder(this, offscreen);
    return offscreen;
  };
}

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const url = String(reader.result);
      resolve(url.slice(url.indexOf(',') + 1));
    };
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

function download(bytes: Uint8Array<ArrayBuffer>, name: string): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_LIFETIME_MS);
}

class Session {
  readonly canvases = new Canvases();
  // Browsers allow a page few contexts, so each API's probes are drawn once.
  private readonly calibrations = new Map<CallLog['api'], Promise<CallLog>>();

  async record(options: FrameOptions): Promise<Recording> {
    const context = this.canvases.find(options);
    if ('kind' in context) throw new Error(context.message);
    return this.complete(context, await nextFrame(context));
  }

  async complete(context: RecordedContext, frame: CallLog): Promise<Recording> {
    return {
      adapter: await context.adapter(),
      frame,
      calibration: await withoutAnimation(() => this.calibration(context)),
    };
  }

  private calibration({ api }: RecordedContext): Promise<CallLog> {
    const log = this.calibrations.get(api) ?? this.calibrate(api);
    this.calibrations.set(api, log);
    log.catch(() => this.calibrations.delete(api));
    return log;
  }

  private async calibrate(api: CallLog['api']): Promise<CallLog> {
    const canvas = this.canvases.create();
    await drawProbes(api, canvas);
    const context = this.canvases.contextOf(canvas);
    if (!context) throw new Error(`the browser gave no ${api} context for the calibration probes`);
    await waitForFrames(context, 0);
    return lastFrame(context);
  }
}

const absenceIn = (context: RecordedContext): string | undefined =>
  obstacleOf(context)?.message ?? context.cleared();

function driverOf(session: Session): Recorder['driver'] {
  const held = new Map<number, Blob>();
  let lastId = 0;
  const hold = async (recording: Recording): Promise<HeldRecording> => {
    const file = new Blob([await encodeRecording(recording)]);
    held.set(++lastId, file);
    const { adapter, frame } = recording;
    return { id: lastId, byteLength: file.size, api: frame.api, adapter };
  };
  const holdShown = async (context: RecordedContext): Promise<Showing> => {
    // A frame that the page has begun ends with this paint.
    await nextPaint();
    const [frames, absence] = [context.frames(), absenceIn(context)];
    if (absence !== undefined) return { frames, absence };
    try {
      const recording = await session.complete(context, await heldFrame(context));
      return { frames, recording: await hold(recording) };
    } catch (error) {
      return { frames, failure: messageOf(error) };
    }
  };
  return {
    obstacle(options) {
      const found = session.canvases.find(options);
      return 'kind' in found ? found : obstacleOf(found);
    },
    hold: async (options) => hold(await session.record(options)),
    survey: (within) => session.canvases.survey(within),
    async holdShown(number) {
      const context = session.canvases.withNumber(number);
      await nextPaint();
      await nextPaint();
      return withoutAnimation(() => holdShown(context));
    },
    async changes(number, frames) {
      const context = session.canvases.withNumber(number);
      await waitForFrames(context, frames);
      return context.frames() !== frames || absenceIn(context) !== undefined;
    },
    async problems(number) {
      if (number === undefined) return problemsOfDevices();
      const all = new Problems();
      for (const context of [session.canvases.withNumber(number), ...session.canvases.helpers()])
        for (const { name, message } of await context.problems()) all.add(name, message);
      return all.list();
    },
    async read(id, from, to) {
      const file = held.get(id);
      if (!file) throw new Error('the page was left before its recording had been read');
      return base64Of(file.slice(from, to));
    },
    release: (id) => void held.delete(id),
  };
}

/** Contexts that the page made before this call are not recorded. */
export function startRecorder(native: boolean): Recorder {
  const session = new Session();
  const options = {
    native,
    onContext: (context: RecordedContext) => session.canvases.add(context),
  };
  watchAnimation();
  watchPlaceholders(session.canvases);
  recordWebGl(options);
  recordWebGpu(options);
  watchCanvasReaders((element, image) => session.canvases.addCopy(element, image));

  const frame: Recorder['frame'] = async (wanted = {}) =>
    encodeRecording(await session.record(wanted));
  return {
    frame,
    save: async ({ name = 'frame.rprec', ...wanted } = {}) => download(await frame(wanted), name),
    driver: driverOf(session),
  };
}
