// Draws, clears, blits and reads: what each one needs, and what it leaves written.

import type { Call } from '../context.ts';
import { coversTarget } from './cover.ts';
import { GL, int, ints } from './gl.ts';
import type { Attribute, Draw, TextureUnit } from './log.ts';
import { type Attached, type IndexedBinding, imageOf, type LinkedState } from './objects.ts';
import { pixelBytes } from './read-back.ts';
import { storeOf } from './texture-calls.ts';
import { each, type Handler, type Handlers, type PageCall, type Tracker } from './tracker.ts';
import { type Box, boxAt, byteBox, type Contents, contains, intersect, type Step } from './work.ts';

type Needs = (Step | undefined)[];

/** An operation's use of part of an attachment. */
interface Access {
  contents: Contents;
  box: Box;
  reads: boolean;
  writes: boolean;
}

const EVERYWHERE = boxAt([0, 0, 0], [Infinity, Infinity, 1]);

function access(
  attached: Attached | undefined,
  aspect: 'contents' | 'stencil',
  { low, high }: Box,
  use: { reads: boolean; writes: boolean },
): Access[] {
  const contents = imageOf(attached)?.[aspect];
  if (!attached || !contents) return [];
  const { layer } = attached;
  return [
    {
      contents,
      box: { low: [low[0], low[1], layer], high: [high[0], high[1], layer + 1] },
      ...use,
    },
  ];
}

function commit(tracker: Tracker, call: Call, needs: Needs, accesses: Access[]): Step {
  const { drawFramebuffer, settings, canvas } = tracker;
  const step = tracker.operation(call, [
    settings.all(),
    ...drawFramebuffer.definitions(),
    ...needs,
    ...accesses.map(({ contents, box, reads }) => (reads ? contents.read(box) : undefined)),
  ]);
  for (const { contents, box, writes } of accesses) if (writes) contents.write(box, step);
  if (!drawFramebuffer.id) canvas.drew();
  return step;
}

function rectangleOf(call: Call | undefined): Box | undefined {
  const [, x = 0, y = 0, width = 0, height = 0] = (call ?? []) as number[];
  return call && boxAt([x, y, 0], [width, height, 1]);
}

function scissorOf(tracker: Tracker): Box {
  const isOn = tracker.isEnabled(GL.SCISSOR_TEST);
  return (isOn && rectangleOf(tracker.settings.get('scissor'))) || EVERYWHERE;
}

function stencilSetting({ settings }: Tracker, name: string, face: number): Call | undefined {
  return settings.get(name + face) ?? settings.get(name + GL.FRONT_AND_BACK);
}

function colorMaskOf({ settings }: Tracker): { all: boolean; any: boolean } {
  const mask = settings.get('colorMask')?.slice(1) ?? [1];
  return { all: mask.every(Boolean), any: mask.some(Boolean) };
}

function writesDepth({ settings }: Tracker): boolean {
  return settings.get('depthMask')?.[1] !== 0;
}

function drawAccesses(tracker: Tracker, mode: number): { colors: Access[]; tests: Access[] } {
  if (tracker.isEnabled(GL.RASTERIZER_DISCARD)) return { colors: [], tests: [] };
  const { drawFramebuffer: framebuffer, settings } = tracker;
  // Points and lines may reach outside the viewport.
  const viewport = mode >= GL.TRIANGLES && rectangleOf(settings.get('viewport'));
  const box = intersect(scissorOf(tracker), viewport || EVERYWHERE);
  const writesStencil = [GL.FRONT, GL.BACK].some((face) =>
    stencilSetting(tracker, 'stencilOp', face)
      ?.slice(-3)
      .some((op) => op !== GL.KEEP),
  );
  const depth = tracker.isEnabled(GL.DEPTH_TEST) ? framebuffer.depth() : undefined;
  const stencil = tracker.isEnabled(GL.STENCIL_TEST) ? framebuffer.stencil() : undefined;
  const colors = colorMaskOf(tracker).any ? framebuffer.drawnColors() : [];
  return {
    colors: colors.flatMap((color) =>
      access(color, 'contents', box, { reads: true, writes: true }),
    ),
    tests: [
      ...access(depth, 'contents', box, { reads: true, writes: writesDepth(tracker) }),
      ...access(stencil, 'stencil', box, { reads: true, writes: writesStencil }),
    ],
  };
}

/** Undefined if an array is enabled and has no buffer, for which the browser refuses the draw. */
function attributesOf(
  tracker: Tracker,
  linked: LinkedState,
  needs: Needs,
): Attribute[] | undefined {
  const attributes: Attribute[] = [];
  for (const [location, { enabled, divisor, buffer, pointer }] of tracker.vertexArray.attributes) {
    if (!enabled) continue;
    if (!buffer || !pointer) return undefined;
    if (!linked.attributeLocations.has(location)) continue;
    attributes.push({ ...pointer, location, divisor });
    needs.push(...buffer.read());
  }
  return attributes;
}

function texturesOf(tracker: Tracker, linked: LinkedState, needs: Needs): TextureUnit[] {
  const drawnInto = [...tracker.drawFramebuffer.attached.values()].map(imageOf);
  return [...linked.samplers.values()].map(({ target, unit }) => {
    const texture = tracker.boundTextures[unit]?.get(target);
    const sampler = tracker.boundSamplers[unit];
    needs.push(texture?.parameters.all(), sampler?.parameters.all());
    const [base, last] = texture?.levelRange() ?? [0, 0];
    for (const image of texture?.images(base, Math.max(base, last)) ?? []) {
      needs.push(image.definition, drawnInto.includes(image) ? undefined : image.contents.read());
    }
    return { unit, target, texture: texture?.id ?? 0, sampler: sampler?.id ?? 0 };
  });
}

function sizeOf({ buffer, offset, size = Infinity }: IndexedBinding): number {
  return Math.min(size, buffer.size - offset);
}

function blocksOf(tracker: Tracker, linked: LinkedState, needs: Needs): Draw['blocks'] {
  return linked.blocks.flatMap(({ name, binding }) => {
    const bound = tracker.uniformBuffers[binding];
    if (!bound) return [];
    const range = { buffer: bound.buffer.id, offset: bound.offset, size: sizeOf(bound) };
    needs.push(...bound.buffer.read(byteBox(range.offset, range.size)));
    return { name, ...range };
  });
}

/** The lists of a multi-draw are cut to the part that it uses. */
function argumentsOf({ name, args }: PageCall): Draw['args'] {
  if (!name.startsWith('multi')) return ints(args);
  const count = int(args.at(-1));
  const isList = (i: number): boolean => typeof args[i] === 'object';
  return args.map((arg, i) => {
    if (!isList(i)) return isList(i - 1) ? 0 : int(arg);
    return ints(arg).slice(int(args[i + 1]), int(args[i + 1]) + count);
  });
}

/** Transform feedback takes only whole points, lines and triangles, from drawArrays. */
function verticesFedBack([mode, , count, instances = 1]: Draw['args']): number {
  const corners = mode === GL.POINTS ? 1 : mode === GL.LINES ? 2 : 3;
  return (
    [count].flat().reduce<number>((sum, one = 0) => sum + one - (one % corners), 0) *
    Number(instances)
  );
}

function brokenFeedbackRule(tracker: Tracker, { call, args }: Draw): Draw['broke'] {
  const { feedback, boundBuffers, uniformBuffers, vertexArray } = tracker;
  if (feedback.recording && (args[0] !== feedback.mode || call.includes('Elements')))
    return 'feedbackMode';
  const elsewhere = [
    ...[...boundBuffers].map(
      ([target, buffer]) => target !== GL.TRANSFORM_FEEDBACK_BUFFER && buffer,
    ),
    ...[...uniformBuffers, ...vertexArray.attributes.values()].map((bound) => bound?.buffer),
  ];
  const isBoundTwice = feedback.bindings.some((bound) => bound && elsewhere.includes(bound.buffer));
  return isBoundTwice ? 'feedbackBinding' : undefined;
}

/** A refused call stays in the log for as long as what it would have written does. */
function commitRefused(tracker: Tracker, call: Call, needs: Needs, accesses: Access[]): void {
  const aimedAt = accesses.filter(({ writes }) => writes).map((one) => ({ ...one, reads: true }));
  if (aimedAt.length) commit(tracker, call, needs, aimedAt);
}

const draw: Handler = (tracker, call) => {
  const { drawFramebuffer: framebuffer, vertexArray, feedback, canvas } = tracker;
  if (!framebuffer.id) canvas.beforeUse(true);
  canvas.hasDraw ||= !framebuffer.id;
  const linked = tracker.program?.linked;
  const geometry: Needs = [];
  const attributes = linked && attributesOf(tracker, linked, geometry);
  const elements = call.name.includes('Elements') ? vertexArray.elements : undefined;
  geometry.push(...(elements?.read() ?? []));
  const needs: Needs = [tracker.failedLink, tracker.program?.failedLink];
  const description: Draw = {
    call: call.name,
    args: argumentsOf(call),
    target: framebuffer.describe(),
    program: linked?.id ?? 0,
    attributes: attributes ?? [],
    elements: elements?.id ?? 0,
    textures: linked ? texturesOf(tracker, linked, needs) : [],
    blocks: linked ? blocksOf(tracker, linked, geometry) : [],
    feedback: [],
  };
  const { colors, tests } = drawAccesses(tracker, Number(description.args[0]));
  if (!linked || !attributes) {
    call.run();
    description.broke = linked ? 'array' : 'program';
    commitRefused(tracker, ['refused', description], needs, [...colors, ...tests]);
    return;
  }
  needs.push(linked.definition, linked.uniforms.all(), ...geometry);

  const fedBack = feedback.recording ? verticesFedBack(description.args) : 0;
  const written = (fedBack ? linked.feedbackBytes : []).flatMap((bytes, index) => {
    const { buffer, offset: start = 0 } = feedback.bindings[index] ?? {};
    if (!buffer) return [];
    const [offset, size] = [start + feedback.verticesWritten * bytes, fedBack * bytes];
    description.feedback.push({ buffer: buffer.id, offset, size });
    needs.push(buffer.definition);
    return { contents: buffer.contents, box: byteBox(offset, size), reads: false, writes: true };
  });
  const accesses = [...colors, ...tests, ...written];

  const isOld = ({ contents, box }: Access): boolean =>
    (contents.read(box)?.frame ?? Infinity) < canvas.task();
  const mayCover = !fedBack && colors.some(isOld);
  // Making the draw again finds most refusals, but not those that come of what is missing here.
  const { program, target, blocks } = description;
  const isAccepted = fedBack
    ? call.acceptedThisTime()
    : call.accepted(JSON.stringify(mayCover ? description : [program, target, blocks.length]));
  if (!isAccepted) {
    const broke = brokenFeedbackRule(tracker, description);
    commitRefused(
      tracker,
      ['refused', { ...description, ...(broke && { broke }) }],
      needs,
      accesses,
    );
    return;
  }
  feedback.verticesWritten += fedBack;
  if (mayCover && coversTarget(tracker, call, linked, description, geometry)) {
    description.covers = true;
    for (const color of colors) color.reads = false;
  }
  commit(tracker, ['draw', description], needs, accesses);
};

/** Which attachments a clear names, and its arguments with only the values that it uses. */
function clearedBy({ drawFramebuffer }: Tracker, { name, args }: PageCall) {
  const [what = 0, index = 0] = ints(args.slice(0, 2));
  if (name === 'clear') {
    return {
      args: [what],
      colors: what & GL.COLOR_BUFFER_BIT ? drawFramebuffer.drawnColors() : [],
      depth: Boolean(what & GL.DEPTH_BUFFER_BIT),
      stencil: Boolean(what & GL.STENCIL_BUFFER_BIT),
    };
  }
  const first = int(args[3]);
  const values =
    name === 'clearBufferfi'
      ? [Number(args[2]), int(args[3])]
      : [Array.from((args[2] ?? []) as unknown[], Number).slice(first, first + 4)];
  return {
    args: [what, index, ...values],
    colors:
      what === GL.COLOR ? [drawFramebuffer.color(drawFramebuffer.drawBuffers[index] ?? 0)] : [],
    depth: what === GL.DEPTH || what === GL.DEPTH_STENCIL,
    stencil: what === GL.STENCIL || what === GL.DEPTH_STENCIL,
  };
}

const clear: Handler = (tracker, call) => {
  const framebuffer = tracker.drawFramebuffer;
  if (!framebuffer.id) tracker.canvas.beforeUse(true);
  const { args, colors, depth, stencil } = clearedBy(tracker, call);
  const target = framebuffer.describe();
  const facts = [args.slice(0, 2), [args[2]].flat().length, JSON.stringify(target)];
  const isAccepted = call.accepted(...facts);
  if (tracker.isEnabled(GL.RASTERIZER_DISCARD)) return;
  const box = scissorOf(tracker);
  const colorMask = colorMaskOf(tracker);
  const stencilMask =
    Number(stencilSetting(tracker, 'stencilMask', GL.FRONT)?.at(-1) ?? 0xff) & 0xff;
  const accesses = [
    ...colors.flatMap((color) =>
      access(color, 'contents', box, { reads: !colorMask.all, writes: colorMask.any }),
    ),
    ...access(framebuffer.depth(), 'contents', box, {
      reads: false,
      writes: depth && writesDepth(tracker),
    }),
    ...access(framebuffer.stencil(), 'stencil', box, {
      reads: stencil && stencilMask !== 0xff,
      writes: stencil,
    }),
  ];
  if (isAccepted) commit(tracker, ['clear', { call: call.name, args, target }], [], accesses);
  else commitRefused(tracker, ['leftOut', call.name], [], accesses);
};

function boxBetween([x0 = 0, y0 = 0, x1 = 0, y1 = 0]: number[]): Box {
  return {
    low: [Math.min(x0, x1), Math.min(y0, y1), 0],
    high: [Math.max(x0, x1), Math.max(y0, y1), 1],
  };
}

const blitFramebuffer: Handler = (tracker, call) => {
  const { readFramebuffer: from, drawFramebuffer: to } = tracker;
  if (!from.id || !to.id) tracker.canvas.beforeUse(!to.id);
  const args = ints(call.args);
  const blit = { args, from: from.describe(), target: to.describe() };
  const isAccepted = call.accepted(JSON.stringify(blit));
  const box = intersect(boxBetween(args.slice(4)), scissorOf(tracker));
  const copy = (
    bit: number,
    source: Attached | undefined,
    targets: (Attached | undefined)[],
  ): Access[] => {
    const size = imageOf(source)?.size;
    if (!size || !((args[8] ?? 0) & bit)) return [];
    const aspect = bit === GL.STENCIL_BUFFER_BIT ? 'stencil' : 'contents';
    // Pixels whose source lies outside the framebuffer keep their values.
    const reads = !contains(boxAt([0, 0, 0], size), boxBetween(args));
    return [
      ...access(source, aspect, EVERYWHERE, { reads: true, writes: false }),
      ...targets.flatMap((target) => access(target, aspect, box, { reads, writes: true })),
    ];
  };
  const accesses = [
    ...copy(GL.COLOR_BUFFER_BIT, from.color(from.readBuffer), to.drawnColors()),
    ...copy(GL.DEPTH_BUFFER_BIT, from.depth(), [to.depth()]),
    ...copy(GL.STENCIL_BUFFER_BIT, from.stencil(), [to.stencil()]),
  ];
  if (isAccepted) commit(tracker, ['blit', blit], from.definitions(), accesses);
  else commitRefused(tracker, ['leftOut', call.name], [], accesses);
};

/** Only a read into a buffer is work for the GPU. What the page reads itself is the page's data. */
const readPixels: Handler = (tracker, call) => {
  const framebuffer = tracker.readFramebuffer;
  if (!framebuffer.id) tracker.canvas.beforeUse(false);
  const buffer = tracker.buffer(GL.PIXEL_PACK_BUFFER);
  if (!buffer || !call.acceptedThisTime()) return;
  const args = ints(call.args);
  const [x = 0, y = 0, width = 0, height = 0, format = 0, type = 0, offset = 0] = args;
  const store = storeOf(tracker, true);
  const source = imageOf(framebuffer.color(framebuffer.readBuffer));
  const rowBytes = width * pixelBytes(format, type);
  const isTight =
    rowBytes % (store[GL.PACK_ALIGNMENT] ?? 4) === 0 &&
    !(store[GL.PACK_ROW_LENGTH] || store[GL.PACK_SKIP_PIXELS] || store[GL.PACK_SKIP_ROWS]) &&
    contains(boxAt([0, 0, 0], source?.size ?? [0, 0, 0]), boxAt([x, y, 0], [width, height, 1]));
  const box = byteBox(offset, isTight ? rowBytes * height : buffer.size);
  const step = tracker.operation(
    ['readPixels', { args, from: framebuffer.describe(), store, buffer: buffer.id }],
    [
      ...framebuffer.definitions(),
      source?.contents.read(),
      ...(isTight ? [buffer.definition] : buffer.read(box)),
    ],
  );
  buffer.contents.write(box, step);
};

export const DRAW_HANDLERS: Handlers = {
  ...each(
    `drawArrays drawElements drawArraysInstanced drawElementsInstanced drawRangeElements
     multiDrawArrays multiDrawElements multiDrawArraysInstanced multiDrawElementsInstanced`,
    draw,
  ),
  ...each('clear clearBufferfv clearBufferiv clearBufferuiv clearBufferfi', clear),
  blitFramebuffer,
  readPixels,
};
