// What differs between three.js's two renderers.

import {
  FloatType,
  type Material,
  NoBlending,
  REVISION,
  type RenderTarget,
  ShaderMaterial,
  type WebGLRenderer,
  WebGLRenderTarget,
} from 'three';
import type { WebGPURenderer } from 'three/webgpu';
import type { Api, Size } from '../../core/types.ts';
import { paddedRowPixels, upright } from '../../gpu/readback.ts';
import { nodeIdMaterial } from './node-material.ts';

const FIRST_WEBGPU_RELEASE = 167;

export type AnyRenderer = WebGLRenderer | WebGPURenderer;

/** Draws each pixel's id in red and its window depth in green. */
export interface IdPass {
  api: Api;
  reversedDepth: boolean;
  target: RenderTarget;
  material(firstId: number): Material;
  read(): Promise<Float32Array>;
}

const VERTEX_SHADER = `
  uniform float firstId;
  flat out float id;
  void main() {
    id = firstId + float(gl_InstanceID);
    #include <begin_vertex>
    #include <project_vertex>
  }`;
const FRAGMENT_SHADER = `
  flat in float id;
  void main() {
    gl_FragColor = vec4(id, gl_FragCoord.z, 0.0, 1.0);
  }`;

function classicPass(renderer: WebGLRenderer, { width, height }: Size): IdPass {
  if (!renderer.extensions.has('EXT_color_buffer_float'))
    throw new Error('WebGL2 lacks EXT_color_buffer_float');
  const target = new WebGLRenderTarget(width, height, { type: FloatType });
  return {
    api: 'webgl2',
    reversedDepth:
      renderer.state.buffers.depth.getReversed?.() ??
      Boolean(Reflect.get(renderer.capabilities, 'reverseDepthBuffer')),
    target,
    material: (firstId) =>
      new ShaderMaterial({
        uniforms: { firstId: { value: firstId } },
        vertexShader: VERTEX_SHADER,
        fragmentShader: FRAGMENT_SHADER,
        precision: 'highp',
        blending: NoBlending,
      }),
    async read() {
      const texels = new Float32Array(4 * width * height);
      renderer.readRenderTargetPixels(target, 0, 0, width, height, texels);
      if (renderer.getContext().isContextLost()) throw new Error('the WebGL2 context was lost');
      return texels;
    },
  };
}

/** Some releases leave the rows padded to 256 bytes, as WebGPU copies them. */
function packed(texels: Float32Array, size: Size): Float32Array {
  const isPadded = texels.length > 4 * size.width * size.height;
  return isPadded ? upright(texels, size, paddedRowPixels(size.width), false) : texels;
}

async function nodePass(renderer: WebGPURenderer, size: Size): Promise<IdPass> {
  const { width, height } = size;
  if (Number.parseInt(REVISION, 10) < FIRST_WEBGPU_RELEASE)
    throw new Error(
      `a WebGPURenderer can be checked from three.js r${FIRST_WEBGPU_RELEASE} on, and this is r${REVISION}`,
    );
  // In older releases a second call throws.
  if (!Reflect.get(renderer, '_initialized')) await renderer.init();
  if (renderer.logarithmicDepthBuffer)
    throw new Error('a WebGPURenderer with a logarithmic depth buffer cannot be checked');
  const target = new WebGLRenderTarget(width, height, { type: FloatType });
  return {
    api: 'isWebGPUBackend' in renderer.backend ? 'webgpu' : 'webgl2',
    reversedDepth: Boolean(renderer.reversedDepthBuffer),
    target,
    material: nodeIdMaterial,
    read: async () =>
      packed(
        (await renderer.readRenderTargetPixelsAsync(target, 0, 0, width, height)) as Float32Array,
        size,
      ),
  };
}

export function idPassFor(renderer: AnyRenderer, size: Size): IdPass | Promise<IdPass> {
  return 'isWebGPURenderer' in renderer ? nodePass(renderer, size) : classicPass(renderer, size);
}
