// The canvas's own framebuffer: its frames, its size, and the clear that follows each showing.
// The real drawing buffer is always preserved, so that the last frame can be read at any time, and
// that clear is made only when the page next uses the canvas.

import type { AnyCanvas } from '../context.ts';
import { beforePaint } from '../timers.ts';
import { type Device, GL } from './gl.ts';
import type { Triple } from './log.ts';
import { FramebufferState, ImageState, imageOf, TextureState } from './objects.ts';
import { clearCanvas, readCanvas } from './read-back.ts';
import { makeStep, type Step } from './work.ts';

export interface Shown {
  steps: Step[];
  size: Triple;
  pixels: Uint8Array;
}

// A page may replace it.
const Channel = globalThis.MessageChannel;

/** The offscreen canvases that an element of the page shows. */
export const shownOffscreen = new WeakSet<object>();

/** A browser clears only a canvas that it has painted. */
function isShown(canvas: AnyCanvas): boolean {
  if (!('isConnected' in canvas)) return shownOffscreen.has(canvas);
  return canvas.checkVisibility?.({ visibilityProperty: true }) ?? canvas.isConnected;
}

export class CanvasTracker {
  readonly framebuffer = new FramebufferState(0);
  /** As the browser granted them. */
  readonly attributes: WebGLContextAttributes;
  readonly asked: Record<
    'alpha' | 'premultipliedAlpha' | 'antialias' | 'depth' | 'stencil',
    boolean
  >;
  readonly preserves: boolean;
  readonly samples: number;
  readonly element: AnyCanvas;
  /** Those that drew to the canvas, and have ended. */
  frames = 0;
  /** A draw call was aimed at the canvas, though its frame may not have ended. */
  hasDraw = false;

  private tasks = 1;
  private taskOpen = false;
  private drewInTask = false;
  private drewSinceReset = false;
  private rendering = false;
  private owesClear = false;
  /** The last frame, if the drawing buffer has lost it. */
  private saved?: Shown;
  private readonly channel = new Channel();
  private readonly resizes?: MutationObserver;
  private sizeWasSet = false;

  constructor(
    private readonly device: Device,
    given: WebGLContextAttributes,
    private readonly unnoticed: <Result>(work: () => Result) => Result,
  ) {
    this.element = device.context.canvas;
    this.attributes = device.gl.getContextAttributes() ?? {};
    const { alpha = true, premultipliedAlpha = true, antialias = true, depth = true } = given;
    this.asked = {
      alpha: Boolean(alpha),
      premultipliedAlpha: Boolean(premultipliedAlpha),
      antialias: Boolean(antialias),
      depth: Boolean(depth),
      stencil: Boolean(given.stencil),
    };
    this.preserves = Boolean(given.preserveDrawingBuffer);
    // A browser may withhold samples, depth and stencil, but may not add them.
    this.samples = antialias ? device.gl.getParameter(GL.SAMPLES) : 0;
    const attach = (point: number): void => {
      const texture = new TextureState(0);
      this.framebuffer.attached.set(point, { texture, target: 0, level: 0, layer: 0 });
    };
    attach(GL.COLOR_ATTACHMENT0);
    if (depth && this.attributes.depth) attach(GL.DEPTH_ATTACHMENT);
    if (given.stencil && this.attributes.stencil) attach(GL.STENCIL_ATTACHMENT);
    this.reset();

    const self = new WeakRef(this);
    CanvasTracker.follow(self, this.channel.port1);
    if ('isConnected' in this.element) {
      this.resizes = new MutationObserver(() => {
        this.sizeWasSet = true;
      });
      this.resizes.observe(this.element, { attributeFilter: ['width', 'height'] });
    }
  }

  /** Its callback is always asked for first, so it runs before the page's in each frame. */
  private static follow(self: WeakRef<CanvasTracker>, port: MessagePort): void {
    port.onmessage = () => self.deref()?.endTask();
    const onFrame = (): void => {
      const tracker = self.deref();
      if (!tracker) {
        port.close();
        return;
      }
      beforePaint(onFrame);
      tracker.endTask();
      tracker.rendering = true;
      tracker.channel.port2.postMessage(0);
    };
    beforePaint?.(onFrame);
  }

  /** The number of the present task, among those that did any work. */
  task(): number {
    if (!this.taskOpen) this.channel.port2.postMessage(0);
    this.taskOpen = true;
    return this.tasks;
  }

  /** Brings the drawing buffer to the state in which the page expects it. */
  beforeUse(writes: boolean): void {
    this.noticeResize();
    if (this.owesClear) {
      if (!writes) this.saved = this.current();
      this.unnoticed(() => clearCanvas(this.device));
      this.reset();
    }
  }

  drew(): void {
    this.task();
    this.drewInTask = this.drewSinceReset = true;
    this.saved = undefined;
  }

  /** `transfer` takes the drawing buffer away, and leaves a blank one. */
  handOver(transfer: () => unknown): unknown {
    this.beforeUse(false);
    if (this.drewSinceReset) this.saved = this.current();
    const result = transfer();
    this.unnoticed(() => clearCanvas(this.device));
    this.reset();
    return result;
  }

  shown(): Shown {
    const reason = this.cleared();
    if (reason) throw new Error(reason);
    return (!this.drewSinceReset && this.saved) || this.current();
  }

  /** Why the canvas shows no frame, if it shows none. */
  cleared(): string | undefined {
    this.noticeResize();
    if (this.drewSinceReset || this.saved) return undefined;
    return this.frames || this.drewInTask
      ? 'the canvas was resized after its last frame, and is blank'
      : 'the page has not drawn to the canvas';
  }

  private image(): ImageState {
    return imageOf(this.framebuffer.color(GL.BACK)) as ImageState;
  }

  private current(): Shown {
    const { definition, contents, size } = this.image();
    const pixels = this.unnoticed(() => readCanvas(this.device));
    return { steps: [definition, contents.read() ?? definition], size, pixels };
  }

  private endTask(): void {
    if (this.taskOpen) this.tasks++;
    if (this.drewInTask) this.frames++;
    const mayBeCleared = this.rendering && this.drewSinceReset && !this.preserves;
    if (mayBeCleared) this.owesClear ||= isShown(this.element);
    this.taskOpen = this.drewInTask = this.rendering = false;
  }

  private noticeResize(): void {
    const wasSet = this.resizes?.takeRecords().length || this.sizeWasSet;
    this.sizeWasSet = false;
    const { drawingBufferWidth, drawingBufferHeight } = this.device.context;
    const [width, height] = this.image().size;
    if (width !== drawingBufferWidth || height !== drawingBufferHeight) {
      this.saved = undefined;
      this.reset();
    } else if (wasSet && this.drewSinceReset && this.isBlank()) this.reset();
  }

  /** Browsers differ on whether setting the size that a canvas already has clears it. */
  private isBlank(): boolean {
    const blank = this.attributes.alpha ? 0 : 0xff000000;
    return new Uint32Array(this.current().pixels.buffer).every((pixel) => pixel === blank);
  }

  private reset(): void {
    const { drawingBufferWidth: width, drawingBufferHeight: height } = this.device.context;
    const definition = makeStep(['canvas', width, height]);
    for (const { texture } of this.framebuffer.attached.values()) {
      texture.define(0, 0, new ImageState(definition, 0, [width, height, 1], this.samples));
    }
    this.owesClear = this.drewSinceReset = false;
  }
}
