// One render pass as plain data, which both back ends draw. cpp/features/plain_pass.hpp has the
// same in the core, which makes it from a scene and lowers it for the reference.

import fragmentGlsl from '../../shaders/features.frag.glsl?raw';
import vertexGlsl from '../../shaders/features.vert.glsl?raw';
import featuresWgsl from '../../shaders/features.wgsl?raw';
import type { Api, Draw, Size } from '../core/types.ts';

export type PlainFormat = 'rgba8unorm' | 'rgba8unorm-srgb' | 'rgba16float' | 'rgba32float';

export const TEXEL_BYTES: Record<PlainFormat, number> = {
  rgba8unorm: 4,
  'rgba8unorm-srgb': 4,
  rgba16float: 8,
  rgba32float: 16,
};

export interface PlainImage extends Size {
  format: PlainFormat;
  /** A cube's faces all get the same texels. */
  cube: boolean;
  levels: Uint8Array<ArrayBuffer>[];
}

export interface PlainTexture {
  image: PlainImage;
  magFilter: GPUFilterMode;
  minFilter: GPUFilterMode;
  mipFilter: GPUMipmapFilterMode | 'none';
  wrapU: GPUAddressMode;
  wrapV: GPUAddressMode;
  anisotropy: number;
}

/** The same for colour and for alpha. */
export const BLEND_MODES = {
  alpha: { operation: 'add', srcFactor: 'src-alpha', dstFactor: 'one-minus-src-alpha' },
  additive: { operation: 'add', srcFactor: 'src-alpha', dstFactor: 'one' },
  subtract: { operation: 'reverse-subtract', srcFactor: 'src-alpha', dstFactor: 'one' },
  multiply: { operation: 'add', srcFactor: 'dst', dstFactor: 'zero' },
  screen: { operation: 'add', srcFactor: 'one', dstFactor: 'one-minus-src' },
  min: { operation: 'min', srcFactor: 'one', dstFactor: 'one' },
  max: { operation: 'max', srcFactor: 'one', dstFactor: 'one' },
} as const;

export interface PlainDraw {
  topology: Exclude<GPUPrimitiveTopology, 'triangle-strip'>;
  firstIndex: number;
  indexCount: number;
  cull: Draw['cull'];
  blend: keyof typeof BLEND_MODES | 'none';
  writesDepth: boolean;
  /** In WGSL, texture i has the binding 1 + 2i, and its sampler the next. */
  textures: PlainTexture[];
  /** The block `Uniforms`, which has the binding 0. It may be empty. */
  uniforms: Float32Array<ArrayBuffer>;
}

export interface PlainPass extends Size {
  label: string;
  /** The target is cleared to zeros. */
  format: PlainFormat;
  samples: number;
  /** With one, only what is nearer is drawn. */
  clearDepth?: number;
  /** In WGSL, the one module of both stages. */
  vertexShader: string;
  fragmentShader: string;
  textureNames: string[];
  attributeNames: string[];
  /** In floats, by location. */
  attributeSizes: number[];
  vertices: Float32Array<ArrayBuffer>;
  indices: Uint32Array<ArrayBuffer>;
  draws: PlainDraw[];
}

/** What draws a scene with its features. */
export const FEATURE_SHADERS: Record<Api, { vertex: string; fragment: string }> = {
  webgpu: { vertex: featuresWgsl, fragment: '' },
  webgl2: { vertex: vertexGlsl, fragment: fragmentGlsl },
};

export function sizeOfLevel({ width, height }: Size, level: number): [number, number] {
  return [Math.max(width >> level, 1), Math.max(height >> level, 1)];
}

/** In bytes. */
export function vertexLayoutOf({ attributeSizes }: PlainPass): {
  stride: number;
  attributes: { size: number; offset: number }[];
} {
  let stride = 0;
  const attributes = attributeSizes.map((size) => {
    stride += 4 * size;
    return { size, offset: stride - 4 * size };
  });
  return { stride, attributes };
}

/** Every draw's uniforms in one buffer, `stride` bytes apart. */
export function packUniforms(
  { draws }: PlainPass,
  alignment: number,
): { data: Float32Array<ArrayBuffer>; stride: number } {
  const longest = draws.reduce((most, { uniforms }) => Math.max(most, uniforms.byteLength), 16);
  const stride = Math.ceil(longest / alignment) * alignment;
  const data = new Float32Array((draws.length * stride) / 4);
  for (const [index, { uniforms }] of draws.entries()) data.set(uniforms, (index * stride) / 4);
  return { data, stride };
}

/** Makes the value of each key once. */
export function once<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>();
  return (key) => {
    const value = made.get(key) ?? make(key);
    made.set(key, value);
    return value;
  };
}
