// The one set of capabilities that a page sees, so that it asks for the same work everywhere.

import { type Device, GL, int } from './gl.ts';
import type { Handlers, Tracker } from './tracker.ts';

const COMMON_EXTENSIONS = [
  'EXT_color_buffer_half_float',
  'EXT_float_blend',
  'EXT_texture_filter_anisotropic',
  'OES_texture_float_linear',
  'WEBGL_debug_renderer_info',
  'WEBGL_lose_context',
];
const EXTENSIONS = {
  1: [
    ...COMMON_EXTENSIONS,
    'ANGLE_instanced_arrays',
    'EXT_blend_minmax',
    'EXT_frag_depth',
    'EXT_sRGB',
    'EXT_shader_texture_lod',
    'OES_element_index_uint',
    'OES_fbo_render_mipmap',
    'OES_standard_derivatives',
    'OES_texture_float',
    'OES_texture_half_float',
    'OES_texture_half_float_linear',
    'OES_vertex_array_object',
    'WEBGL_color_buffer_float',
    'WEBGL_depth_texture',
    'WEBGL_draw_buffers',
  ].sort(),
  2: [...COMMON_EXTENSIONS, 'EXT_color_buffer_float'].sort(),
};

const UNMASKED_VENDOR = 0x9245;
const UNMASKED_RENDERER = 0x9246;
const MAX_ANISOTROPY = 0x84ff;

/** A device that has less shows what it has. */
const LIMITS: Record<string, number> = {
  MAX_TEXTURE_SIZE: 8192,
  MAX_CUBE_MAP_TEXTURE_SIZE: 8192,
  MAX_RENDERBUFFER_SIZE: 8192,
  MAX_3D_TEXTURE_SIZE: 2048,
  MAX_ARRAY_TEXTURE_LAYERS: 2048,
  MAX_TEXTURE_LOD_BIAS: 2,
  MAX_TEXTURE_IMAGE_UNITS: 16,
  MAX_VERTEX_TEXTURE_IMAGE_UNITS: 16,
  MAX_COMBINED_TEXTURE_IMAGE_UNITS: 32,
  MAX_VERTEX_ATTRIBS: 16,
  MAX_VERTEX_UNIFORM_VECTORS: 1024,
  MAX_FRAGMENT_UNIFORM_VECTORS: 1024,
  MAX_VERTEX_UNIFORM_COMPONENTS: 4096,
  MAX_FRAGMENT_UNIFORM_COMPONENTS: 4096,
  MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS: 53_248,
  MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS: 53_248,
  MAX_VARYING_VECTORS: 30,
  MAX_VARYING_COMPONENTS: 120,
  MAX_VERTEX_OUTPUT_COMPONENTS: 120,
  MAX_FRAGMENT_INPUT_COMPONENTS: 120,
  MAX_VERTEX_UNIFORM_BLOCKS: 12,
  MAX_FRAGMENT_UNIFORM_BLOCKS: 12,
  MAX_COMBINED_UNIFORM_BLOCKS: 24,
  MAX_UNIFORM_BUFFER_BINDINGS: 24,
  MAX_UNIFORM_BLOCK_SIZE: 16_384,
  MAX_DRAW_BUFFERS: 4,
  MAX_COLOR_ATTACHMENTS: 4,
  MAX_SAMPLES: 4,
  MAX_PROGRAM_TEXEL_OFFSET: 7,
  MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS: 64,
  MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS: 4,
  MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS: 4,
  MAX_ELEMENT_INDEX: 2 ** 24 - 1,
  MAX_ELEMENTS_INDICES: 1024,
  MAX_ELEMENTS_VERTICES: 1024,
  MAX_SERVER_WAIT_TIMEOUT: 0,
  MAX_CLIENT_WAIT_TIMEOUT_WEBGL: 0,
  SUBPIXEL_BITS: 4,
};
const LIMITS_BY_ENUM = new Map(
  Object.entries(LIMITS).map(([name, limit]) => [GL?.[name as 'MAX_SAMPLES'] as number, limit]),
).set(MAX_ANISOTROPY, 16);

export function shownParameter({ device, native }: Tracker, name: number, real: unknown): unknown {
  if (native || real === null) return real;
  const limit = LIMITS_BY_ENUM.get(name);
  if (limit !== undefined) return Math.min(limit, Number(real));
  switch (name) {
    case GL.VENDOR:
    case GL.RENDERER:
    case UNMASKED_VENDOR:
    case UNMASKED_RENDERER:
      return 'rasterproof';
    case GL.VERSION:
      return `WebGL ${device.version}.0`;
    case GL.SHADING_LANGUAGE_VERSION:
      return device.version === 2 ? 'WebGL GLSL ES 3.00' : 'WebGL GLSL ES 1.0';
    case GL.MAX_VIEWPORT_DIMS:
      return Int32Array.from(real as Int32Array, (side) => Math.min(side, 8192));
    case GL.ALIASED_LINE_WIDTH_RANGE:
      return Float32Array.of(1, 1);
    case GL.ALIASED_POINT_SIZE_RANGE:
      return Float32Array.of(1, Math.min(255, (real as Float32Array)[1] ?? 1));
    case GL.UNIFORM_BUFFER_OFFSET_ALIGNMENT:
      return Math.max(256, Number(real));
    case GL.MIN_PROGRAM_TEXEL_OFFSET:
      return -8;
    default:
      return real;
  }
}

/** What shaders read as gl_MaxVertexAttribs and the like, which the recorder cannot change. */
export function shaderConstantsOf({ gl, version }: Device): Record<string, number> {
  const constants = {
    gl_MaxVertexAttribs: gl.getParameter(GL.MAX_VERTEX_ATTRIBS),
    gl_MaxVertexUniformVectors: gl.getParameter(GL.MAX_VERTEX_UNIFORM_VECTORS),
    gl_MaxFragmentUniformVectors: gl.getParameter(GL.MAX_FRAGMENT_UNIFORM_VECTORS),
    gl_MaxVaryingVectors: gl.getParameter(GL.MAX_VARYING_VECTORS),
    gl_MaxVertexTextureImageUnits: gl.getParameter(GL.MAX_VERTEX_TEXTURE_IMAGE_UNITS),
    gl_MaxCombinedTextureImageUnits: gl.getParameter(GL.MAX_COMBINED_TEXTURE_IMAGE_UNITS),
    gl_MaxTextureImageUnits: gl.getParameter(GL.MAX_TEXTURE_IMAGE_UNITS),
  };
  if (version === 1) return constants;
  return {
    ...constants,
    gl_MaxVertexOutputVectors: gl.getParameter(GL.MAX_VERTEX_OUTPUT_COMPONENTS) >> 2,
    gl_MaxFragmentInputVectors: gl.getParameter(GL.MAX_FRAGMENT_INPUT_COMPONENTS) >> 2,
    gl_MinProgramTexelOffset: gl.getParameter(GL.MIN_PROGRAM_TEXEL_OFFSET),
    gl_MaxProgramTexelOffset: gl.getParameter(GL.MAX_PROGRAM_TEXEL_OFFSET),
  };
}

/** The name as the browser spells it, if the page may have that extension. */
export function offeredExtension({ device, native }: Tracker, asked: string): string | undefined {
  const names = native ? (device.gl.getSupportedExtensions() ?? []) : EXTENSIONS[device.version];
  return names.find((name) => name.toLowerCase() === asked.toLowerCase());
}

/** The least that GLSL ES 3.00 allows: the ranges and the bits of low, medium and high. */
const PRECISIONS = [
  [14, 14, 10],
  [14, 14, 10],
  [127, 127, 23],
  [15, 14, 0],
  [15, 14, 0],
  [31, 30, 0],
];

export const CAPABILITY_HANDLERS: Handlers = {
  getParameter(tracker, call) {
    call.result = shownParameter(tracker, int(call.args[0]), call.run());
  },

  getSupportedExtensions({ device, native }, call) {
    const real = call.run() as string[] | null;
    if (real && !native)
      call.result = EXTENSIONS[device.version].filter((name) => real.includes(name));
  },

  getShaderPrecisionFormat({ native }, call) {
    const real = call.run();
    if (!real || native) return;
    const [rangeMin, rangeMax, precision] = PRECISIONS[int(call.args[1]) - GL.LOW_FLOAT] ?? [];
    for (const [name, value] of Object.entries({ rangeMin, rangeMax, precision })) {
      Object.defineProperty(real, name, { value, enumerable: true, configurable: true });
    }
  },

  getInternalformatParameter({ native }, call) {
    const counts = call.run();
    if (!native && counts instanceof Int32Array)
      call.result = counts.filter((count) => count === 4);
  },

  getContextAttributes({ canvas }, call) {
    const attributes = call.run() as WebGLContextAttributes | null;
    if (attributes) attributes.preserveDrawingBuffer = canvas.preserves;
  },

  getError({ errors, canvas }, call) {
    call.ran = true;
    call.result = errors.take(canvas.frames === 0 && !canvas.hasDraw);
  },
};
