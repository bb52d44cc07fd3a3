// What differs between three.js's two renderers.

import {
  FloatType,
  type Material,
  NoBlending,
  type RenderTarget,
  ShaderMaterial,
  type WebGLRenderer,
  WebGLRenderTarget,
} from 'three';
import type { WebGPURenderer } from 'three/webgpu';
import type { Api, Size } from '../../core/types.ts';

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
    reversedDepth: renderer.state.buffers.depth.getReversed(),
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

async function nodePass(renderer: WebGPURenderer, { width, height }: Size): Promise<IdPass> {
  const [{ NodeMaterial, RenderTarget, TSL }] = await Promise.all([
    import('three/webgpu'),
    renderer.init(),
  ]);
  if (renderer.logarithmicDepthBuffer)
    throw new Error('a WebGPURenderer with a logarithmic depth buffer cannot be checked');
  // TSL offers the fragment's x and y, and its own depth is computed again from the view position.
  const windowDepth = TSL.Fn((builder) => {
    const xy = (builder as unknown as { getFragCoord(): string }).getFragCoord();
    return TSL.expression(xy.replace(/xy$/, 'z'), 'float');
  }) as unknown as () => ReturnType<typeof TSL.float>;
  const target = new RenderTarget(width, height, { type: FloatType });
  return {
    api: 'isWebGPUBackend' in renderer.backend ? 'webgpu' : 'webgl2',
    reversedDepth: renderer.reversedDepthBuffer,
    target,
    material(firstId) {
      const id = TSL.uniform(firstId).add(TSL.float(TSL.instanceIndex));
      return Object.assign(new NodeMaterial(), {
        fragmentNode: TSL.vec4(id, windowDepth(), 0, 1),
        blending: NoBlending,
        fog: false,
      });
    },
    read: () =>
      renderer.readRenderTargetPixelsAsync(target, 0, 0, width, height) as Promise<Float32Array>,
  };
}

export function idPassFor(renderer: AnyRenderer, size: Size): IdPass | Promise<IdPass> {
  return 'isWebGPURenderer' in renderer ? nodePass(renderer, size) : classicPass(renderer, size);
}
