// The state of one of the page's contexts.

import type { Call } from '../context.ts';
import { CanvasTracker } from './canvas.ts';
import { Errors } from './errors.ts';
import { callBeneath, type Device, GL, type Method } from './gl.ts';
import type { PixelStore } from './log.ts';
import {
  BufferState,
  FeedbackState,
  FramebufferState,
  type IndexedBinding,
  type LinkedState,
  ProgramState,
  Registry,
  SamplerState,
  type ShaderState,
  TextureState,
  VertexArrayState,
} from './objects.ts';
import { makeStep, Settings, type Step } from './work.ts';

const MAX_SIGNATURES = 4096;

export class Tracker {
  readonly canvas: CanvasTracker;
  readonly settings = new Settings();
  /** Those that are enabled, and their calls that are not modelled. Every frame needs them all. */
  readonly extensions = new Settings();
  store: PixelStore = {};

  private readonly imageIds = { last: 0 };
  readonly buffers = new Registry((id) => new BufferState(id));
  readonly textures = new Registry((id) => new TextureState(id), this.imageIds);
  readonly samplers = new Registry((id) => new SamplerState(id));
  readonly framebuffers = new Registry((id) => new FramebufferState(id));
  readonly vertexArrays = new Registry(() => new VertexArrayState());
  readonly feedbacks = new Registry(() => new FeedbackState());
  readonly programs = new Registry(() => new ProgramState());
  readonly shaders = new WeakMap<object, ShaderState>();
  readonly locations = new WeakMap<object, { linked: LinkedState; name: string }>();
  linkCount = 0;

  readonly boundBuffers = new Map<number, BufferState | undefined>();
  readonly uniformBuffers: (IndexedBinding | undefined)[] = [];
  readonly boundTextures: Map<number, TextureState | undefined>[] = [];
  readonly boundSamplers: (SamplerState | undefined)[] = [];
  activeUnit = 0;
  renderbuffer?: TextureState;
  drawFramebuffer: FramebufferState;
  readFramebuffer: FramebufferState;
  readonly defaultVertexArray = new VertexArrayState();
  vertexArray = this.defaultVertexArray;
  readonly defaultFeedback = new FeedbackState();
  feedback = this.defaultFeedback;
  program?: ProgramState;
  /** Of the program that the page last asked to use. The one before it stays in use. */
  failedLink?: Step;

  readonly errors: Errors;
  /** Why nothing more can be recorded. */
  failure?: string;
  passLabel?: string;
  readonly labelled: Step[] = [];
  private readonly knownGood = new Set<string>();

  constructor(
    readonly device: Device,
    readonly native: boolean,
    asked: WebGLContextAttributes,
  ) {
    this.errors = new Errors(device);
    this.canvas = new CanvasTracker(device, asked, (work) => this.unnoticed(work));
    this.drawFramebuffer = this.readFramebuffer = this.canvas.framebuffer;
  }

  /** A step that writes a buffer or an image. */
  operation(call: Call, needs: (Step | undefined)[]): Step {
    const step = makeStep(call, needs, this.canvas.task());
    if (this.passLabel !== undefined) {
      step.passLabel = this.passLabel;
      this.labelled.push(step);
    }
    return step;
  }

  /**
   * Runs the call and says whether the browser accepted it. Asking stalls the context, so it is
   * asked only once for each `signature`, which must hold all that the answer depends on.
   */
  accepts(call: PageCall, signature: string | undefined): boolean {
    if (signature !== undefined && this.knownGood.has(signature)) {
      call.run();
      return true;
    }
    this.errors.keep();
    call.run();
    if (this.errors.keep(call.name, call.carriesData)) return false;
    if (this.knownGood.size >= MAX_SIGNATURES) this.knownGood.clear();
    if (signature !== undefined) this.knownGood.add(signature);
    return true;
  }

  /** Runs the recorder's own calls on the page's context, and hides any error that they raise. */
  unnoticed<Result>(work: () => Result): Result {
    this.errors.keep();
    try {
      return work();
    } finally {
      this.device.takeErrors();
    }
  }

  buffer(target: number): BufferState | undefined {
    if (target === GL.ELEMENT_ARRAY_BUFFER) return this.vertexArray.elements;
    return this.boundBuffers.get(target);
  }

  /** `target` may be a cube's face. */
  texture(target: number): TextureState | undefined {
    const isFace =
      target >= GL.TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL.TEXTURE_CUBE_MAP_NEGATIVE_Z;
    return this.boundTextures[this.activeUnit]?.get(isFace ? GL.TEXTURE_CUBE_MAP : target);
  }

  isEnabled(capability: number): boolean {
    return this.settings.get(capability)?.[0] === 'enable';
  }
}

/** One call of the page's. It is passed on once: by its handler, or else after it. */
export class PageCall {
  result: unknown;
  ran = false;
  refused = false;
  /** While this is set, an exception is the browser's answer to the page. */
  running = false;

  constructor(
    private readonly tracker: Tracker,
    /** Without an extension's suffix. */
    readonly name: string,
    readonly args: unknown[],
    private readonly method: Method,
    private readonly self: unknown,
  ) {}

  get carriesData(): boolean {
    const isUpload = /^(tex(Sub)?Image|buffer(Sub)?Data)/.test(this.name);
    return isUpload ? this.args.some((arg) => arg instanceof Object) : /^uniform/.test(this.name);
  }

  run(): unknown {
    this.ran = this.running = true;
    this.result = callBeneath(this.method, this.self, this.args);
    this.running = false;
    return this.result;
  }

  /** Runs it. Whether the browser accepts it must follow from its name and the `facts`. */
  accepted(...facts: unknown[]): boolean {
    this.refused = !this.tracker.accepts(this, `${this.name} ${facts.join(' ')}`);
    return !this.refused;
  }

  /** Runs it, and asks the browser whatever it has said of other calls. */
  acceptedThisTime(): boolean {
    this.refused = !this.tracker.accepts(this, undefined);
    return !this.refused;
  }
}

export type Handler = (tracker: Tracker, call: PageCall) => void;
export type Handlers = Record<string, Handler>;

/** One handler under several names, which are separated by spaces. */
export function each(names: string, handler: Handler): Handlers {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, handler]));
}
