// The calls for shaders, programs and uniforms.

import { GL, type Gl, int } from './gl.ts';
import type { Linked } from './log.ts';
import type { LinkedState, ProgramState } from './objects.ts';
import { each, type Handler, type Handlers, type Tracker } from './tracker.ts';
import { makeStep, Settings } from './work.ts';

const TYPE_NAMES = new Map(
  Object.entries(GL ?? {})
    .filter(([name]) => /SAMPLER_(2D|3D|CUBE)|_VEC\d|_MAT\d/.test(name))
    .map(([name, value]) => [value as number, name]),
);

/** The columns and rows of a GLSL type. */
function shapeOf(type: number): [number, number] {
  const [, kind, first = 1, second = first] =
    /(VEC|MAT)(\d)x?(\d)?/.exec(TYPE_NAMES.get(type) ?? '') ?? [];
  return [kind === 'MAT' ? Number(first) : 1, Number(second)];
}

function textureTargetOf(type: number): number | undefined {
  const name = TYPE_NAMES.get(type) ?? '';
  if (!name.includes('SAMPLER')) return undefined;
  if (name.includes('ARRAY')) return GL.TEXTURE_2D_ARRAY;
  if (name.includes('CUBE')) return GL.TEXTURE_CUBE_MAP;
  return name.includes('3D') ? GL.TEXTURE_3D : GL.TEXTURE_2D;
}

function listed<Item>(
  gl: Gl,
  program: WebGLProgram,
  count: number,
  at: (i: number) => Item | null,
): Item[] {
  const length: number = gl.getProgramParameter(program, count) ?? 0;
  return Array.from({ length }, (_, i) => at(i)).filter((item) => item !== null);
}

/** `lights[2]` is element 2 of `lights`, and `color` is element 0 of `color`. */
function splitElement(name: string): [array: string, index: number] {
  const [, array = name, index = 0] = /^(.*)\[(\d+)\]$/.exec(name) ?? [];
  return [array, Number(index)];
}

function samplersOf(gl: Gl, program: WebGLProgram): LinkedState['samplers'] {
  const samplers: LinkedState['samplers'] = new Map();
  const uniforms = listed(gl, program, GL.ACTIVE_UNIFORMS, (i) => gl.getActiveUniform(program, i));
  for (const { name, type, size } of uniforms) {
    const target = textureTargetOf(type);
    for (let i = 0; target && i < size; i++) {
      samplers.set(`${splitElement(name)[0]}[${i}]`, { target, unit: 0 });
    }
  }
  return samplers;
}

function feedbackBytesOf(gl: Gl, program: WebGLProgram, separate: boolean): number[] {
  const bytes = listed(gl, program, GL.TRANSFORM_FEEDBACK_VARYINGS, (i) =>
    gl.getTransformFeedbackVarying(program, i),
  ).map(({ type, size }) => shapeOf(type).reduce((a, b) => a * b, 4 * size));
  return separate || !bytes.length ? bytes : [bytes.reduce((a, b) => a + b)];
}

function sourcesOf(tracker: Tracker, state: ProgramState): Linked {
  const sourceOf = (type: number): string =>
    [...state.shaders].find((shader) => shader.type === type)?.compiled ?? '';
  return {
    program: ++tracker.linkCount,
    vertex: sourceOf(GL.VERTEX_SHADER),
    fragment: sourceOf(GL.FRAGMENT_SHADER),
    attributes: {},
    feedbackVaryings: state.feedbackVaryings,
    separate: state.separate,
  };
}

function describeLink(tracker: Tracker, program: WebGLProgram, state: ProgramState): LinkedState {
  const { gl, version } = tracker.device;
  const linked = sourcesOf(tracker, state);
  const attributeLocations = new Set<number>();
  const attributes = listed(gl, program, GL.ACTIVE_ATTRIBUTES, (i) =>
    gl.getActiveAttrib(program, i),
  );
  for (const { name, type } of attributes) {
    if (name.startsWith('gl_')) continue;
    const location = gl.getAttribLocation(program, name);
    linked.attributes[name] = location;
    for (let column = 0; column < shapeOf(type)[0]; column++)
      attributeLocations.add(location + column);
  }
  const blockNames =
    version === 2
      ? listed(gl, program, GL.ACTIVE_UNIFORM_BLOCKS, (i) =>
          gl.getActiveUniformBlockName(program, i),
        )
      : [];
  return {
    id: linked.program,
    definition: makeStep(['linkProgram', linked]),
    vertex: linked.vertex,
    mayDiscard: /\bdiscard\b/.test(linked.fragment),
    attributeLocations,
    uniforms: new Settings(),
    samplers: samplersOf(gl, program),
    blocks: blockNames.map((name) => ({ name, binding: 0 })),
    feedbackBytes: version === 2 ? feedbackBytesOf(gl, program, state.separate) : [],
  };
}

const setUniform: Handler = (tracker, call) => {
  const location = tracker.locations.get(call.args[0] as object);
  if (!location || location.linked !== tracker.program?.linked) return;
  const { linked, name } = location;
  const isMatrix = call.name.includes('Matrix');
  const transpose = isMatrix && Boolean(call.args[1]);
  let values = call.args.slice(1);
  let given = 0;
  if (call.name.endsWith('v')) {
    const [list, first, length] = values.slice(isMatrix ? 1 : 0);
    const [start, count] = tracker.device.version === 2 ? [int(first), int(length)] : [0, 0];
    values = Array.from((list ?? []) as unknown[]);
    given = Math.min(0, start, values.length - start - count);
    if (start || count) values = values.slice(start, count ? start + count : undefined);
  } else {
    values.length = Number(/\d/.exec(call.name));
  }
  const numbers = Array.from(values, Number);
  const [array, index] = splitElement(name);
  const units = linked.samplers.has(`${array}[0]`) ? numbers : [];
  if (!call.accepted(linked.id, name, numbers.length, given, transpose, units)) return;
  linked.uniforms.set(
    `${name} ${numbers.length}`,
    ['uniform', call.name, linked.id, name, numbers, transpose],
    [linked.definition],
  );
  units.forEach((unit, i) => {
    const sampler = linked.samplers.get(`${array}[${index + i}]`);
    if (sampler) sampler.unit = int(unit);
  });
};

const SIZES = ['1', '2', '3', '4'];
const MATRICES = ['2', '3', '4', '2x3', '2x4', '3x2', '3x4', '4x2', '4x3'];
const UNIFORM_CALLS = [
  ...SIZES.flatMap((size) =>
    ['f', 'i', 'ui', 'fv', 'iv', 'uiv'].map((type) => `uniform${size}${type}`),
  ),
  ...MATRICES.map((shape) => `uniformMatrix${shape}fv`),
];

/** Whether the call would be refused for want of a program that did not compile or link. */
export function followsFailedShader(tracker: Tracker, name: string, [first]: unknown[]): boolean {
  if (!tracker.errors.hasFailedShader) return false;
  if (tracker.programs.get(first)?.failedLink) return true;
  // Such a program has no locations.
  if (/attrib/i.test(name)) return int(first) === -1;
  const needsProgram = /^(uniform|draw(Arrays|Elements|Range)|multiDraw)/.test(name);
  return needsProgram && (tracker.failedLink !== undefined || !tracker.program?.linked);
}

export const PROGRAM_HANDLERS: Handlers = {
  ...each(UNIFORM_CALLS.join(' '), setUniform),
  createProgram: (tracker, call) => tracker.programs.add(call.run()),

  createShader({ shaders }, call) {
    const shader = call.run();
    if (shader) shaders.set(shader, { type: int(call.args[0]), source: '', compiled: '' });
  },

  shaderSource({ shaders }, call) {
    const shader = shaders.get(call.args[0] as object);
    if (shader) shader.source = String(call.args[1]);
  },

  compileShader({ shaders, errors }, call) {
    const object = call.args[0] as WebGLShader;
    const shader = shaders.get(object);
    if (!shader || !call.acceptedThisTime()) return;
    shader.compiled = shader.source;
    errors.compiled(object, shader.type, shader.source);
  },

  ...each('attachShader detachShader', ({ programs, shaders }, call) => {
    const [program, shader] = [programs.get(call.args[0]), shaders.get(call.args[1] as object)];
    if (!program || !shader || !call.acceptedThisTime()) return;
    if (call.name === 'attachShader') program.shaders.add(shader);
    else program.shaders.delete(shader);
  }),

  transformFeedbackVaryings({ programs }, call) {
    const program = programs.get(call.args[0]);
    if (!program || !call.acceptedThisTime()) return;
    program.feedbackVaryings = Array.from(call.args[1] as unknown[], String);
    program.separate = int(call.args[2]) === GL.SEPARATE_ATTRIBS;
  },

  linkProgram(tracker, call) {
    const object = call.args[0] as WebGLProgram;
    const program = tracker.programs.get(object);
    if (!program || !call.acceptedThisTime()) return;
    const isLinked = tracker.device.gl.getProgramParameter(object, GL.LINK_STATUS);
    program.linked = isLinked ? describeLink(tracker, object, program) : undefined;
    if (!isLinked) tracker.errors.failedToLink(object);
    program.failedLink = isLinked
      ? undefined
      : makeStep(['failedLink', sourcesOf(tracker, program)]);
  },

  // One that is in use stays so until another takes its place.
  deleteProgram(tracker, call) {
    if (tracker.programs.get(call.args[0]) !== tracker.program)
      tracker.programs.remove(call.args[0]);
  },

  useProgram(tracker, call) {
    const program = tracker.programs.get(call.args[0]);
    tracker.failedLink = program?.failedLink;
    if (call.args[0] && !program?.linked) return;
    if (call.accepted(tracker.feedback.recording)) tracker.program = program;
  },

  getUniformLocation({ programs, locations }, call) {
    const [location, linked] = [call.run(), programs.get(call.args[0])?.linked];
    const name = String(call.args[1]);
    if (!linked) return;
    if (location) locations.set(location, { linked, name });
    else if (!linked.uniforms.get(name))
      linked.uniforms.set(name, ['noLocation', linked.id, name], [linked.definition]);
  },

  uniformBlockBinding({ programs }, call) {
    const block = programs.get(call.args[0])?.linked?.blocks[int(call.args[1])];
    const binding = int(call.args[2]);
    if (block && call.accepted(binding)) block.binding = binding;
  },
};
