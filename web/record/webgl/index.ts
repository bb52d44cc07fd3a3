// Records WebGL 1 and 2. docs/recording-webgl.md describes the log that it writes.

import { type AdapterReport, namesSoftware } from '../../gpu/backend.ts';
import type { AnyCanvas, RecordedContext, RecorderOptions } from '../context.ts';
import { BUFFER_HANDLERS } from './buffer-calls.ts';
import { shownOffscreen } from './canvas.ts';
import { CAPABILITY_HANDLERS, offeredExtension } from './capabilities.ts';
import { DRAW_HANDLERS } from './draw-calls.ts';
import { lastFrameOf } from './frame.ts';
import {
  coreName,
  Device,
  GL,
  type Gl,
  isBeneath,
  type Method,
  methodNames,
  wrapMethod,
} from './gl.ts';
import { followsFailedShader, PROGRAM_HANDLERS } from './program-calls.ts';
import { STATE_HANDLERS } from './state-calls.ts';
import { TEXTURE_HANDLERS } from './texture-calls.ts';
import { type Handler, type Handlers, PageCall, Tracker } from './tracker.ts';

/** By context, by canvas, and by extension object. */
const trackers = new WeakMap<object, Tracker>();

/**
 * These change no pixel, or none that a page may rely on. Attribute locations are asked for after
 * linking, and what is invalidated is taken to keep its contents.
 */
const HARMLESS =
  /^(get|is|check|validate|invalidate|flush|finish|bindAttribLocation|deleteShader|(lose|restore)Context|makeXRCompatible|queryCounter)|(Query|Sync)$/;

/** What such a call changes is not known, so every later frame is taken to depend on it. */
const notModelled: Handler = ({ extensions }, call) => {
  if (call.accepted(call.args.length)) extensions.set(call.name, ['notModelled', call.name]);
};

const HANDLERS: Handlers = {
  ...STATE_HANDLERS,
  ...BUFFER_HANDLERS,
  ...TEXTURE_HANDLERS,
  ...PROGRAM_HANDLERS,
  ...DRAW_HANDLERS,
  ...CAPABILITY_HANDLERS,

  getExtension(tracker, call) {
    const name = offeredExtension(tracker, String(call.args[0]));
    if (!name) {
      call.ran = true;
      call.result = null;
      return;
    }
    const extension = call.run();
    if (!extension || tracker.extensions.get(name)) return;
    tracker.device.enable(name);
    tracker.extensions.set(name, ['getExtension', name]);
    trackers.set(extension, tracker);
    wrapAll(extension);
  },
};

function handle(tracker: Tracker, handler: Handler, call: PageCall): unknown {
  try {
    handler(tracker, call);
  } catch (error) {
    if (call.running) throw error;
    // If the browser throws for these arguments too, the call did nothing.
    if (!call.ran) call.run();
    tracker.failure ??= `${call.name} could not be recorded: ${(error as Error).message}`;
  }
  return call.ran ? call.result : call.run();
}

/** A canvas that has been shown is blank for whoever reads it, unless it preserves its buffer. */
function beforeReading(source: unknown): void {
  trackers.get(source as object)?.canvas.beforeUse(false);
}

/**
 * It must run after both APIs' recorders have started. `onDrawn` learns of each image that is drawn
 * onto a canvas element.
 */
export function watchCanvasReaders(
  onDrawn: (element: HTMLCanvasElement, image: AnyCanvas) => void,
): void {
  const watch = (owner: object | undefined, name: string): void =>
    wrapMethod(owner ?? {}, name, (self, original, args) => {
      beforeReading(Object(args[0]).source ?? args[0]);
      const result = original.apply(self, args);
      if (name === 'drawImage' && owner === CanvasRenderingContext2D.prototype)
        onDrawn((self as CanvasRenderingContext2D).canvas, args[0] as AnyCanvas);
      return result;
    });
  watch(globalThis, 'createImageBitmap');
  watch(globalThis.GPUQueue?.prototype, 'copyExternalImageToTexture');
  for (const kind of [
    globalThis.CanvasRenderingContext2D,
    globalThis.OffscreenCanvasRenderingContext2D,
  ])
    for (const name of ['drawImage', 'createPattern']) watch(kind?.prototype, name);
}

function wrapAll(owner: object): void {
  for (const name of methodNames(owner)) {
    const core = coreName(name);
    const handler = HANDLERS[core] ?? (HARMLESS.test(core) ? undefined : notModelled);
    const takesSource = /^tex(Sub)?Image/.test(core);
    wrapMethod(owner, name, (self, original, args) => {
      const tracker = !isBeneath() && trackers.get(self as object);
      if (!tracker) return original.apply(self, args);
      if (takesSource) beforeReading(args.at(-1));
      const run = (): unknown =>
        handler
          ? handle(tracker, handler, new PageCall(tracker, core, args, original, self))
          : original.apply(self, args);
      return followsFailedShader(tracker, core, args) ? tracker.errors.excusing(run) : run();
    });
  }
}

function adapterOf({ gl }: Device): AdapterReport {
  const unmasked = gl.getExtension('WEBGL_debug_renderer_info');
  const text = (name: number | undefined): string => (name ? (gl.getParameter(name) ?? '') : '');
  const renderer = text(GL.RENDERER);
  const unmaskedRenderer = text(unmasked?.UNMASKED_RENDERER_WEBGL);
  return {
    software: namesSoftware(renderer, unmaskedRenderer),
    vendor: text(GL.VENDOR),
    renderer,
    unmaskedVendor: text(unmasked?.UNMASKED_VENDOR_WEBGL),
    unmaskedRenderer,
    version: text(GL.VERSION),
    shadingLanguageVersion: text(GL.SHADING_LANGUAGE_VERSION),
  };
}

function recorded(tracker: Tracker): RecordedContext {
  const { device, canvas } = tracker;
  let wasLost = false;
  canvas.element.addEventListener('webglcontextlost', () => {
    wasLost = true;
  });
  const lost = (): string | undefined => (wasLost || device.gl.isContextLost() ? '' : undefined);
  return {
    api: device.version === 2 ? 'webgl2' : 'webgl',
    canvas: canvas.element,
    lost,
    frames: () => canvas.frames,
    cleared: () => canvas.cleared(),
    problems: async () => tracker.errors.list(),
    adapter: async () => adapterOf(device),
    async lastFrame() {
      const problem = lost() === undefined ? tracker.failure : 'the WebGL context was lost';
      if (problem) throw new Error(problem);
      return lastFrameOf(tracker);
    },
  };
}

function getContext(
  options: RecorderOptions,
  canvas: object,
  original: Method,
  args: unknown[],
): unknown {
  const [kind, asked] = args;
  const isWebGl = /^(experimental-)?webgl2?$/.test(String(kind));
  if (!isWebGl || isBeneath() || trackers.has(canvas)) return original.apply(canvas, args);
  const given: WebGLContextAttributes = typeof asked === 'object' && asked ? asked : {};
  const attributes: Record<string, unknown> = {};
  for (const name in given) attributes[name] = given[name as 'alpha'];
  const context = original.call(canvas, kind, {
    ...attributes,
    preserveDrawingBuffer: true,
  }) as Gl | null;
  if (!context) return context;
  const tracker = new Tracker(new Device(context), options.native, attributes);
  // They start at the size that the canvas has now, which may not be the size of any frame.
  const { drawingBufferWidth: width, drawingBufferHeight: height } = context;
  for (const name of ['viewport', 'scissor'])
    tracker.settings.set(name, [name, 0, 0, width, height]);
  trackers.set(canvas, tracker).set(context, tracker);
  options.onContext(recorded(tracker));
  return context;
}

/** It must run before the page asks for a context. */
export function recordWebGl(options: RecorderOptions): void {
  if (!GL) return;
  wrapAll(WebGLRenderingContext.prototype);
  wrapAll(GL.prototype);
  const element = globalThis.HTMLCanvasElement?.prototype ?? {};
  const offscreen = globalThis.OffscreenCanvas?.prototype ?? {};
  for (const prototype of [element, offscreen]) {
    wrapMethod(prototype, 'getContext', (self, original, args) =>
      getContext(options, self as object, original, args),
    );
  }
  wrapMethod(element, 'transferControlToOffscreen', (self, original, args) => {
    const canvas = original.apply(self, args) as OffscreenCanvas;
    shownOffscreen.add(canvas);
    return canvas;
  });
  wrapMethod(offscreen, 'transferToImageBitmap', (self, original, args) => {
    const transfer = (): unknown => original.apply(self, args);
    const tracker = trackers.get(self as object);
    return tracker ? tracker.canvas.handOver(transfer) : transfer();
  });
}

/**
 * Gives the passes that follow this label, and keeps them in the log even if the canvas does not
 * depend on them.
 */
export function namePass(gl: WebGLRenderingContext | WebGL2RenderingContext, label: string): void {
  const tracker = trackers.get(gl);
  if (tracker) tracker.passLabel = label;
}
