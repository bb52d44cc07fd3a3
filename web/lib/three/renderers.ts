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
import { paddedRowPixels } from '../../gpu/readback.ts';
import type { Habits } from './model.ts';
import { nodeIdMaterial } from './node-material.ts';

const RELEASE = Number.parseInt(REVISION, 10);
/** The first release in which a WebGPURenderer can be checked. On WebGL2, older ones read no floats. */
const FIRST_RELEASES: Record<Api, number> = { webgpu: 167, webgl2: 169 };

export type AnyRenderer = WebGLRenderer | WebGPURenderer;

/** Draws each pixel's id in red and its window depth in green. */
export interface IdPass extends Habits {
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
    obeysCount: false,
    turnsMirrored: true,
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

/**
 * WebGPU pads each row of a copy to 256 bytes. Some releases of three.js leave that padding in, and
 * older ones leave no room for it and return zeros. So only regions that need none are read.
 */
async function readUnpadded(renderer: WebGPURenderer, target: RenderTarget): Promise<Float32Array> {
  const { width, height } = target;
  const step = paddedRowPixels(1);
  const regions =
    width < step
      ? Array.from({ length: height }, (_, y) => ({ x: 0, y, columns: width, rows: 1 }))
      : [
          { x: 0, y: 0, columns: width - (width % step), rows: height },
          { x: width - step, y: 0, columns: step, rows: height },
        ];
  const texels = new Float32Array(4 * width * height);
  for (const { x, y, columns, rows } of regions) {
    const read = await renderer.readRenderTargetPixelsAsync(target, x, y, columns, rows);
    for (let row = 0; row < rows; row++) {
      const values = read.subarray(4 * columns * row, 4 * columns * (row + 1));
      texels.set(values, 4 * (width * (y + row) + x));
    }
  }
  return texels;
}

async function nodePass(renderer: WebGPURenderer, size: Size): Promise<IdPass> {
  const { width, height } = size;
  // In older releases a second call throws.
  if (!Reflect.get(renderer, '_initialized')) await renderer.init();
  const api = 'isWebGPUBackend' in renderer.backend ? 'webgpu' : 'webgl2';
  if (RELEASE < FIRST_RELEASES[api])
    throw new Error(
      `a WebGPURenderer on ${api} can be checked from three.js r${FIRST_RELEASES[api]} on, and this is r${REVISION}`,
    );
  if (renderer.logarithmicDepthBuffer)
    throw new Error('a WebGPURenderer with a logarithmic depth buffer cannot be checked');
  const target = new WebGLRenderTarget(width, height, { type: FloatType });
  return {
    api,
    obeysCount: true,
    turnsMirrored: api === 'webgl2' || RELEASE >= 180,
    reversedDepth: Boolean(renderer.reversedDepthBuffer),
    target,
    material: nodeIdMaterial,
    read: () => readUnpadded(renderer, target),
  };
}

export function idPassFor(renderer: AnyRenderer, size: Size): IdPass | Promise<IdPass> {
  return 'isWebGPURenderer' in renderer ? nodePass(renderer, size) : classicPass(renderer, size);
}
