// The probes as plain passes, for a back end to draw on its own device.

import type { Api } from '../../core/types.ts';
import type { PlainPass, PlainTexture } from '../plain-pass.ts';
import { clipPositions, type Probe, type ProbeTexture, passLabel, randomTexture } from './probe.ts';
import { rasterProbes } from './raster-probes.ts';
import { fragmentGlslOf, VERTEX_GLSL, wgslOf } from './shaders.ts';
import { shadingProbes } from './shading-probes.ts';

function textureOf({
  format,
  width,
  height,
  cube = false,
  ...texture
}: ProbeTexture): PlainTexture {
  const levels = texture.levels.map(({ buffer }) => new Uint8Array(buffer));
  const { filter, anisotropy = 1 } = texture;
  return {
    image: { format, width, height, cube, levels },
    magFilter: filter,
    minFilter: filter,
    mipFilter: filter === 'linear' ? filter : 'none',
    wrapU: 'repeat',
    wrapV: 'repeat',
    anisotropy,
  };
}

function passOf(probe: Probe, api: Api): PlainPass {
  const webgpu = api === 'webgpu';
  return {
    label: passLabel(probe),
    width: probe.sidePx,
    height: probe.sidePx,
    format: probe.format,
    samples: probe.multisampled ? 4 : 1,
    clearDepth: probe.depthTested ? 0.5 : undefined,
    vertexShader: webgpu ? wgslOf(probe, [1, 3, 4]) : VERTEX_GLSL,
    fragmentShader: webgpu ? '' : fragmentGlslOf(probe),
    textureNames: ['randoms', 'probed'],
    attributeNames: ['position'],
    attributeSizes: [3],
    vertices: clipPositions(probe, webgpu ? 'webgpu' : 'webgl'),
    indices: Uint32Array.from(probe.corners.keys()),
    draws: [
      {
        topology: probe.lines ? 'line-list' : 'triangle-list',
        firstIndex: 0,
        indexCount: probe.corners.length,
        cull: 'none',
        blend: probe.blends ? 'alpha' : 'none',
        writesDepth: false,
        textures: [randomTexture(), ...(probe.texture ? [probe.texture] : [])].map(textureOf),
        uniforms: new Float32Array(),
      },
    ],
  };
}

export function probePasses(api: Api): PlainPass[] {
  return [...rasterProbes(), ...shadingProbes()]
    .filter(({ onlyWebGl }) => api === 'webgl2' || !onlyWebGl)
    .map((probe) => passOf(probe, api));
}
