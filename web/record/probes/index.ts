// Measures the device by drawing probes, on a context that is recorded like any other.

import { rasterProbes } from '../../gpu/probes/raster-probes.ts';
import { shadingProbes } from '../../gpu/probes/shading-probes.ts';
import type { CallLog } from '../context.ts';
import { drawWebGlProbes } from './webgl.ts';
import { drawWebGpuProbes } from './webgpu.ts';

/**
 * A WebGL 1 page is measured through WebGL 2, which runs on the same driver and has the float and
 * multisampled targets that the probes need. The canvas gets no context if the browser has none.
 */
export async function drawProbes(api: CallLog['api'], canvas: HTMLCanvasElement): Promise<void> {
  const probes = [...rasterProbes(), ...shadingProbes()];
  canvas.width = canvas.height = 1;
  if (api === 'webgpu') {
    const context = canvas.getContext('webgpu');
    if (context) await drawWebGpuProbes(context, probes);
  } else {
    const gl = canvas.getContext('webgl2', { antialias: false, depth: false });
    if (gl) drawWebGlProbes(gl, probes);
  }
}
