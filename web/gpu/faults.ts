// Plants each fault at its source: in the uploaded data, the shader, the pipeline's state or the
// readback. The core simulates the same faults by other means, and the two meet only in the judge.

import {
  type Api,
  type Draw,
  type Fault,
  FLOATS_PER_LIGHT,
  FLOATS_PER_VERTEX,
  type Frame,
} from '../core/types.ts';
import type { DrawPlan } from './backend.ts';

interface Planting {
  frame: Frame;
  amount: number;
  api: Api;
  /** The same scene, that many ticks later. */
  frameAfter(ticks: number): Frame;
}

const PLANTERS: Record<string, (planting: Planting) => DrawPlan> = {
  'scaled-color': ({ frame, amount }) => {
    const scale = ({ albedo: [r, g, b], ...draw }: Draw): Draw => ({
      ...draw,
      albedo: [r * amount, g * amount, b * amount],
    });
    return { frame: { ...frame, draws: frame.draws.map(scale) } };
  },
  'scaled-light': ({ frame, amount }) => {
    const lights = frame.lights.map((value, i) =>
      i % FLOATS_PER_LIGHT === 3 ? value * amount : value,
    );
    return { frame: { ...frame, lights } };
  },
  'wrong-tick': ({ frameAfter, amount }) => ({ frame: frameAfter(amount) }),
  'flipped-y': ({ frame }) => ({ frame, readback: { flipRows: true } }),
  'pixel-offset': ({ frame, amount }) => ({
    frame,
    shader: { offsetNdc: [(2 * amount) / frame.width, (-2 * amount) / frame.height] },
  }),
  'transposed-matrix': ({ frame }) => {
    const viewProjection = frame.viewProjection.map((_, i, m) => m[(i % 4) * 4 + (i >> 2)] ?? 0);
    return { frame: { ...frame, viewProjection } };
  },
  'depth-range': ({ frame }) => ({ frame, shader: { otherDepthRange: true } }),
  'srgb-encoded': ({ frame }) => ({ frame, shader: { encodeSrgb: true } }),
  'swapped-channels': ({ frame }) => ({ frame, readback: { swapRedAndBlue: true } }),
  'row-padding': ({ frame }) => ({ frame, readback: { ignorePadding: true } }),
  'reversed-culling': ({ frame }) => ({ frame, clockwiseFront: true }),
  'no-depth-test': ({ frame }) => ({ frame, noDepthTest: true }),
  'affine-interpolation': ({ frame }) => ({ frame, shader: { varyings: 'affine' } }),
  'provoking-vertex': ({ frame, api }) => {
    // Each triangle is turned so that the other API's vertex stands where this one looks.
    const turn = api === 'webgpu' ? 2 : 1;
    const indices = frame.indices.map((_, i, all) => all[i - (i % 3) + ((i + turn) % 3)] ?? 0);
    return { frame: { ...frame, indices } };
  },
  'missing-geometry': ({ frame, amount }) => {
    const end = frame.indices.length / 3 - amount;
    const shorten = (draw: Draw): Draw => ({
      ...draw,
      triangleCount: Math.max(0, Math.min(draw.triangleCount, end - draw.firstTriangle)),
    });
    return { frame: { ...frame, draws: frame.draws.map(shorten) } };
  },
  'far-from-origin': ({ frame, amount }) => {
    const distance = Math.fround(amount);
    const vertices = frame.vertices.map((value, i) =>
      i % FLOATS_PER_VERTEX < 3 ? Math.fround(value + distance) - distance : value,
    );
    return { frame: { ...frame, vertices } };
  },
  'non-finite': ({ frame }) => ({ frame, readback: { plantNan: true } }),
};

export function planWithFault(
  { name, amount }: Fault,
  planting: Omit<Planting, 'amount'>,
): DrawPlan {
  const plant = PLANTERS[name];
  if (!plant) throw new Error(`the fault ${name} cannot be planted`);
  return plant({ ...planting, amount });
}
