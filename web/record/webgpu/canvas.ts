// Follows each canvas from frame to frame, and keeps what its last frame showed.

import { withAnimation, withoutAnimation } from '../animation.ts';
import type { Problem } from '../api.ts';
import type { AnyCanvas, CallLog, RecordedContext, RecorderOptions } from '../context.ts';
import { waitForFrames } from '../next-frame.ts';
import { afterDelay, beforePaint } from '../timers.ts';
import { devices, problemsOf, problemsOfDevices } from './devices.ts';
import { logFrame } from './frame-log.ts';
import { TooMuchWork } from './gather.ts';
import type { Write } from './history.ts';
import { beneath, errorOf, watch, wrap, wrapGetter } from './hooks.ts';
import { notModelled, tracked } from './made.ts';
import { NOT_MODELLED } from './passes.ts';
import { readLayer, submitCommands } from './readback.ts';
import { TrackedTexture } from './resources.ts';
import { restarting } from './restart.ts';
import { canvasShape, parameters, type Shape, type Triple } from './shapes.ts';

/** A hidden page has no animation frames, so its frames are taken to end after this long. */
const HIDDEN_FRAME_MS = 1000;

type Configuration = Shape<typeof canvasShape> & { device: GPUDevice; usage: number };

interface Frame {
  configuration: Configuration;
  real: GPUTexture;
  texture: TrackedTexture;
  writes: Write[];
  /** The canvas's own texture cannot be read once the frame has ended. */
  shown?: GPUTexture;
  hasEnded?: boolean;
}

/** The usage that the page asked for, of each canvas texture. */
const askedUsage = new WeakMap<GPUTexture, number>();

class CanvasRecorder implements RecordedContext {
  readonly api = 'webgpu';
  configuration?: Configuration;
  private current?: Frame;
  private last?: Frame;
  /** The frame before the last, whose copy of the canvas can be used again. */
  private spare?: Pick<Frame, 'shown' | 'configuration'>;
  private frameCount = 0;
  private isWaiting = false;
  /** What replaced the drawing buffer since the page last took its texture. */
  private replacedBy?: string;
  private readonly resizes = new MutationObserver(() => this.replaceBuffer('resized'));

  constructor(readonly canvas: AnyCanvas) {
    if ('isConnected' in canvas)
      this.resizes.observe(canvas, { attributeFilter: ['width', 'height'] });
  }

  replaceBuffer(how: 'resized' | 'configured' | 'unconfigured'): void {
    this.replacedBy = how;
  }

  cleared(): string | undefined {
    if (this.resizes.takeRecords().length > 0) this.replaceBuffer('resized');
    if (this.replacedBy)
      return `the canvas was ${this.replacedBy} after its last frame, and is blank`;
    if (this.current?.shown) return undefined;
    return 'the page took a new texture from the canvas and drew nothing to it, so it is blank';
  }

  problems(): Promise<Problem[]> {
    const device = this.configuration?.device;
    return device ? problemsOf(device) : problemsOfDevices();
  }

  private get deviceState() {
    const device = (this.configuration ?? this.last?.configuration)?.device;
    return device && devices.get(device);
  }

  lost(): string | undefined {
    return this.deviceState?.lost;
  }

  frames(): number {
    return this.frameCount;
  }

  async adapter() {
    return this.deviceState?.adapter ?? { software: false };
  }

  async lastFrame(): Promise<CallLog> {
    try {
      return await this.logLast();
    } catch (error) {
      if (!(error instanceof TooMuchWork)) throw error;
      const before = this.frameCount;
      await restarting(() => this.awaitWholeFrame());
      if (this.frameCount === before) throw error;
      // Chains are cut only before the frame that is recorded, so all of its passes are judged.
      await this.awaitWholeFrame();
      return this.logLast();
    }
  }

  /** The first frame to end may have begun already. */
  private async awaitWholeFrame(): Promise<void> {
    for (let i = 0; i < 2; i++) await withAnimation(() => waitForFrames(this, this.frameCount));
  }

  private async logLast(): Promise<CallLog> {
    if (!this.last?.shown) throw new Error('the page has not drawn to its WebGPU canvas');
    const { configuration, texture, writes, shown } = this.last;
    const { device, alphaMode, colorSpace, toneMapping } = configuration;
    const header = { alphaMode, colorSpace, toneMapping: toneMapping?.mode };
    const log = await withoutAnimation(() =>
      logFrame(device, texture.made, writes, readLayer(device, shown)),
    );
    for (const [name, value] of Object.entries(header)) if (value) log.header[name] = value;
    for (const [name, message] of log.calls) {
      const isLeftOut = name === 'rejected' || name === 'brokenRule';
      if (isLeftOut) devices.get(device)?.errors.leftOut(String(message));
    }
    for (const name of notModelled) log.calls.unshift([NOT_MODELLED, name]);
    return log;
  }

  onTexture(real: GPUTexture): void {
    const { configuration } = this;
    if (!configuration) return;
    this.resizes.takeRecords();
    this.replacedBy = undefined;
    if (this.current?.real !== real) {
      this.endFrame();
      const { format, viewFormats } = configuration;
      const size: Triple = [this.canvas.width, this.canvas.height, 1];
      const usage = configuration.usage | GPUTextureUsage.COPY_SRC;
      const texture = new TrackedTexture({ label: 'canvas', size, format, viewFormats, usage });
      const frame: Frame = { configuration, real, texture, writes: [] };
      texture.onWritten = () => this.copyAside(frame);
      tracked.set(real, texture);
      askedUsage.set(real, configuration.usage);
      this.current?.texture.destroy();
      this.current = frame;
    }
    // A canvas that is not on the screen may keep its texture past a paint.
    this.current.texture.usable = true;
    this.awaitExpiry();
  }

  private copyAside(frame: Frame): void {
    const { real, configuration } = frame;
    const { width, height, format } = real;
    frame.hasEnded = false;
    frame.writes = frame.texture.viewed().read();
    void errorOf(configuration.device, () => {
      if (!frame.shown) {
        const { shown, configuration: old } = this.spare ?? {};
        const fits = shown?.width === width && shown.height === height && old === configuration;
        if (shown && !fits) beneath(shown).destroy();
        const usage = GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST;
        const descriptor = { size: [width, height], format, usage };
        frame.shown = fits ? shown : beneath(configuration.device).createTexture(descriptor);
        this.spare = undefined;
      }
      const to = { texture: frame.shown };
      submitCommands(configuration.device, (encoder) => {
        encoder.copyTextureToTexture({ texture: real }, to, [width, height]);
      });
    });
    this.awaitExpiry();
  }

  private endFrame(): void {
    const frame = this.current;
    if (!frame?.shown || frame.hasEnded) return;
    frame.hasEnded = true;
    if (frame !== this.last) {
      this.spare = this.last && { shown: this.last.shown, configuration: this.last.configuration };
      this.last = frame;
    }
    this.frameCount++;
  }

  /** Nothing tells of a texture's expiry, but it has happened once the browser has painted. */
  private awaitExpiry(): void {
    const frame = this.current;
    if (this.isWaiting || !frame) return;
    this.isWaiting = true;
    let isOver = false;
    const finish = (hasPainted: boolean) => {
      if (isOver) return;
      isOver = true;
      this.isWaiting = false;
      if (this.current !== frame) return this.awaitExpiry();
      this.endFrame();
      const isShown = 'isConnected' in this.canvas && this.canvas.isConnected;
      if (hasPainted && isShown) frame.texture.usable = false;
    };
    beforePaint?.(() => afterDelay(() => finish(true)));
    afterDelay(() => finish(false), HIDDEN_FRAME_MS);
  }
}

/** An offscreen canvas has no attributes to observe. */
function watchOffscreenSizes(onSet: (canvas: OffscreenCanvas) => void): void {
  const { prototype } = OffscreenCanvas;
  for (const name of ['width', 'height']) {
    const real = Object.getOwnPropertyDescriptor(prototype, name)?.set;
    Object.defineProperty(prototype, name, {
      set(this: OffscreenCanvas, value: number) {
        real?.call(this, value);
        onSet(this);
      },
    });
  }
}

export function watchCanvases(options: RecorderOptions): void {
  const recorders = new WeakMap<object, CanvasRecorder>();
  for (const kind of [globalThis.HTMLCanvasElement, globalThis.OffscreenCanvas]) {
    if (!kind) continue;
    watch(kind.prototype, 'getContext', parameters(), (canvas, _, context) => {
      if (!(context instanceof GPUCanvasContext) || recorders.has(context)) return;
      const recorder = new CanvasRecorder(canvas);
      recorders.set(context, recorder).set(canvas, recorder);
      options.onContext(recorder);
    });
  }

  const { prototype } = GPUCanvasContext;
  wrap(prototype, 'configure', (context, [given], proceed) => {
    const recorder = recorders.get(context);
    if (!recorder || typeof given !== 'object' || !given) return proceed();
    const { usage = GPUTextureUsage.RENDER_ATTACHMENT, ...shape } = canvasShape(given);
    const { device } = given as GPUCanvasConfiguration;
    proceed([{ ...given, ...shape, device, usage: usage | GPUTextureUsage.COPY_SRC }]);
    recorder.configuration = { ...shape, device, usage };
    recorder.replaceBuffer('configured');
    return undefined;
  });
  watch(prototype, 'unconfigure', parameters(), (context) => {
    recorders.get(context)?.replaceBuffer('unconfigured');
  });
  watchOffscreenSizes((canvas) => recorders.get(canvas)?.replaceBuffer('resized'));
  watch(prototype, 'getCurrentTexture', parameters(), (context, _, texture) => {
    recorders.get(context)?.onTexture(texture as GPUTexture);
  });
  watch(prototype, 'getConfiguration', parameters(), (context, _, configuration) => {
    const usage = recorders.get(context)?.configuration?.usage;
    if (configuration && usage !== undefined) Object.assign(configuration, { usage });
  });
  wrapGetter(GPUTexture.prototype, 'usage', (real: number, self) => askedUsage.get(self) ?? real);
}
