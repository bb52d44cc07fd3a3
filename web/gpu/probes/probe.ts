// A calibration probe, in terms that both APIs can draw. cpp/recorded/device_fit.cpp finds each by
// its name and replays it, so nothing there depends on what a probe draws.

export type ProbeFormat = 'rgba8unorm' | 'rgba8unorm-srgb' | 'rgba16float' | 'rgba32float';

export interface ProbeTexture {
  format: ProbeFormat;
  width: number;
  height: number;
  /** The texels of each level. A cube's faces all get the same. */
  levels: (Uint8Array<ArrayBuffer> | Uint16Array<ArrayBuffer> | Float32Array<ArrayBuffer>)[];
  cube?: boolean;
  filter: 'nearest' | 'linear';
  anisotropy?: number;
}

/** In pixels from the target's first row and column. Depth runs from 0 at the near plane to 1. */
export type Corner = [x: number, y: number, depth?: number];

export interface Probe {
  name: string;
  sidePx: number;
  format: ProbeFormat;
  corners: Corner[];
  /**
   * The fragment's colour, as an expression that is both GLSL and WGSL. It has `r`, four random
   * numbers for its pixel, `q`, four for its quad, and `v`, its interpolated clip position. It may
   * call `ddx`, `ddy`, `lookup`, `lookupLevel`, `lookupBiased` and, in WebGL, `inMediump`.
   */
  color: string;
  texture?: ProbeTexture;
  lines?: boolean;
  multisampled?: boolean;
  /** Only what is nearer than 0.5 is drawn. */
  depthTested?: boolean;
  /** By the source's alpha. */
  blends?: boolean;
  onlyWebGl?: boolean;
}

export const passLabel = (probe: Probe): string => `probe ${probe.name}`;

/** Multiples of 2^-16 below 1, the same on every run. */
export function randomNumbers(count: number, seed: number): number[] {
  let state = seed;
  return Array.from({ length: count }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 16) / 65536;
  });
}

export const RANDOM_SIDE = 32;

/** Where `r` and `q` come from. */
export function randomTexture(): ProbeTexture {
  const levels = [Float32Array.from(randomNumbers(4 * RANDOM_SIDE ** 2, 1))];
  return {
    format: 'rgba32float',
    width: RANDOM_SIDE,
    height: RANDOM_SIDE,
    levels,
    filter: 'nearest',
  };
}

/** Three floats for each corner, in the API's own clip space. */
export function clipPositions(probe: Probe, api: 'webgl' | 'webgpu'): Float32Array<ArrayBuffer> {
  const scaled = (px: number): number => (2 * px) / probe.sidePx - 1;
  return Float32Array.from(
    probe.corners.flatMap(([x, y, depth = 0.5]) =>
      api === 'webgl' ? [scaled(x), scaled(y), 2 * depth - 1] : [scaled(x), -scaled(y), depth],
    ),
  );
}
