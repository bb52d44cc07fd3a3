// Turns the steps behind a frame into a log: runs them again, divides them into passes, and adds
// what the device left after each pass.

import type { Call, CallLog } from '../context.ts';
import type { Shown } from './canvas.ts';
import { shaderConstantsOf } from './capabilities.ts';
import { Device, GL } from './gl.ts';
import type * as Log from './log.ts';
import { Observer } from './observe.ts';
import { Rerun } from './rerun.ts';
import type { Tracker } from './tracker.ts';
import { type Step, stepsBehind } from './work.ts';

interface Pass {
  /** The same for the operations that belong together. */
  key: string;
  label: string;
  colors: Log.Attachment[];
  depths: Log.Attachment[];
  buffers: Log.BufferRange[];
}

function keyOf({ framebuffer, colors, depth, stencil }: Log.Target): string {
  return JSON.stringify([!framebuffer, colors, depth, stencil]);
}

function passInto(target: Log.Target): Pass {
  const { framebuffer, colors, depth, stencil, drawBuffers } = target;
  const [width, height] = [...colors, depth, stencil].find((one) => one)?.size ?? [0, 0];
  return {
    key: keyOf(target),
    label: framebuffer ? `framebuffer ${framebuffer}, ${width}x${height}` : 'canvas',
    colors: drawBuffers.flatMap((buffer, index) => (buffer && colors[index]) || []),
    depths: depth ? [depth] : [],
    buffers: [],
  };
}

/** The pass that this call would be if it stood alone. State and uploads are none. */
function passOf([name, argument]: Call): Pass | undefined {
  const alone = { key: '', colors: [], depths: [], buffers: [] };
  switch (name) {
    case 'draw':
    case 'clear': {
      const { target, feedback = [] } = argument as Log.Draw;
      const pass = { ...passInto(target), buffers: feedback };
      return feedback.length ? { ...pass, label: `${pass.label}, with transform feedback` } : pass;
    }
    case 'blit': {
      const { from, target, args } = argument as Log.Blit;
      const { label, colors, depths } = passInto(target);
      const resolves = [...from.colors, from.depth].some((one) => one?.samples);
      return {
        ...alone,
        key: resolves ? keyOf(from) : '',
        label: `blit to ${label}`,
        colors: (args[8] ?? 0) & GL.COLOR_BUFFER_BIT ? colors : [],
        depths: (args[8] ?? 0) & GL.DEPTH_BUFFER_BIT ? depths : [],
      };
    }
    case 'refused':
      return { ...passInto((argument as Log.Draw).target), colors: [], depths: [] };
    case 'generateMipmap': {
      const { object, made } = argument as Log.Mipmaps;
      const colors = made.flatMap((level) =>
        Array.from({ length: level.size[2] }, (_, layer) => ({ ...level, layer })),
      );
      return { ...alone, label: `mipmaps of texture ${object}`, colors };
    }
    case 'copyTexImage':
      return { ...alone, label: `copy to texture ${(argument as Log.Copy).object}` };
    case 'readPixels':
      return { ...alone, label: `copy to buffer ${(argument as Log.ReadPixels).buffer}` };
    default:
      return undefined;
  }
}

/** The texture, renderbuffer or canvas to which this call may give new images. */
function objectReplacedBy([name, argument]: Call): number | undefined {
  if (name === 'canvas') return 0;
  const replaces = ['texImage', 'copyTexImage', 'storage', 'generateMipmap'].includes(name);
  return replaces ? (argument as Log.Storage).object : undefined;
}

class LogWriter {
  readonly calls: Call[] = [];
  private readonly rerun: Rerun;
  private readonly observer: Observer;
  private open?: Pass & { named?: string };
  /** The order of the last step that samples each texture. */
  private readonly lastSampled = new Map<number, number>();
  private order = 0;

  constructor(device: Device, steps: Step[], shown: Shown) {
    this.rerun = new Rerun(device);
    this.observer = new Observer(this.rerun);
    for (const { call, order } of steps) {
      if (call?.[0] !== 'draw') continue;
      for (const { texture } of (call[1] as Log.Draw).textures)
        this.lastSampled.set(texture, order);
    }
    for (const step of steps) this.add(step);
    // The page's own canvas stands in for the last one that was drawn here.
    if (this.open) this.open.colors = this.open.colors.filter(({ object }) => object);
    this.endPass();
    this.calls.push(['observe', this.observer.canvas(shown.size, shown.pixels)]);
  }

  private add({ call, order, passLabel }: Step): void {
    if (!call) return;
    this.order = order;
    const pass = passOf(call);
    if (pass) this.enter(pass, passLabel);
    const replaced = objectReplacedBy(call);
    if (replaced !== undefined) {
      const { colors = [], depths = [] } = (!pass && this.open) || {};
      if ([...colors, ...depths].some(({ object }) => object === replaced)) this.endPass();
      this.observer.forget(replaced);
    }
    const isAccepted = this.rerun.run(call);
    this.calls.push(isAccepted ? call : ['refused', call[1] as Log.Draw]);
    if (!isAccepted) return;
    for (const range of pass?.buffers ?? []) {
      this.calls.push(['observeBuffer', range.buffer, range.offset, this.observer.buffer(range)]);
    }
  }

  private enter(pass: Pass, named: string | undefined): void {
    const { open } = this;
    if (open?.key && open.key === pass.key && open.named === named) {
      open.colors = distinct([...open.colors, ...pass.colors]);
      open.depths = distinct([...open.depths, ...pass.depths]);
      return;
    }
    this.endPass();
    this.open = { ...pass, named };
    this.calls.push(['pass', named ?? pass.label]);
  }

  private endPass(): void {
    const { colors = [], depths = [] } = this.open ?? {};
    const isSampled = ({ object }: Log.Attachment): boolean =>
      object > 0 && (this.lastSampled.get(object) ?? -1) >= this.order;
    const observations = [
      ...colors.filter(({ samples }) => !samples).map((one) => this.observer.color(one)),
      ...depths.filter(isSampled).map((one) => this.observer.depth(one)),
    ];
    for (const observation of observations)
      if (observation) this.calls.push(['observe', observation]);
    this.open = undefined;
  }
}

function distinct(attachments: Log.Attachment[]): Log.Attachment[] {
  const byPlace = attachments.map(
    (one) => [[one.object, one.target, one.level, one.layer].join(), one] as const,
  );
  return [...new Map(byPlace).values()];
}

export function lastFrameOf(tracker: Tracker): CallLog {
  const { canvas, device: own } = tracker;
  const shown = canvas.shown();
  const steps = stepsBehind([tracker.extensions.all(), ...shown.steps, ...tracker.labelled]);
  const api = own.version === 2 ? 'webgl2' : 'webgl';
  const {
    alpha = true,
    depth = true,
    stencil = false,
    premultipliedAlpha = true,
  } = canvas.attributes;
  const header = {
    alpha,
    depth,
    stencil,
    premultipliedAlpha,
    asked: canvas.asked,
    samples: canvas.samples,
    shaderConstants: shaderConstantsOf(own),
    colorSpace: own.context.drawingBufferColorSpace ?? 'srgb',
    maxDrawBuffers: 'drawBuffers' in own.gl ? own.gl.getParameter(GL.MAX_DRAW_BUFFERS) : 1,
  };
  const device = Device.create(api, canvas.attributes, !('isConnected' in canvas.element));
  try {
    const { calls } = new LogWriter(device, steps, shown);
    if (device.gl.isContextLost()) throw new Error('the context was lost while its frame was read');
    return { api, header, calls };
  } finally {
    device.close();
  }
}
