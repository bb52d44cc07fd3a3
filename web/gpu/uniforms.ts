// The uniform blocks of shaders/scene.*. WGSL and std140 lay them out alike.

import { type Draw, FLOATS_PER_LIGHT, type Frame } from '../core/types.ts';

export const MATERIAL_BYTES = 32;

/** An array cannot be empty, so a frame without lights has one that is dark. */
export function lightSlots(frame: Frame): number {
  return Math.max(1, frame.lights.length / FLOATS_PER_LIGHT);
}

/** viewProjection (16 floats), ambient (1, and 3 of padding), lights (4 each). */
export function packView(frame: Frame): Float32Array<ArrayBuffer> {
  const view = new Float32Array(20 + lightSlots(frame) * FLOATS_PER_LIGHT);
  view.set([...frame.viewProjection, frame.ambient]);
  view.set(frame.lights, 20);
  return view;
}

/** For each draw, `strideBytes` apart: albedo (3 floats), id, lit, flatColor. */
export function packMaterials(draws: Draw[], strideBytes: number): Float32Array<ArrayBuffer> {
  const stride = strideBytes / Float32Array.BYTES_PER_ELEMENT;
  const materials = new Float32Array(draws.length * stride);
  draws.forEach(({ albedo, id, lit, flatColor }, index) => {
    materials.set([...albedo, id, Number(lit), Number(flatColor)], index * stride);
  });
  return materials;
}
