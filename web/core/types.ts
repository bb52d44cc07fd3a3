// The shapes of the plain values that cross from the core. cpp/wasm/convert.hpp makes them.

import type { ProfileFields } from '../../build/wasm/profile-fields.ts';

export { PROFILE_LABELS } from '../../build/wasm/profile-fields.ts';

export const APIS = ['webgpu', 'webgl2'] as const;
export type Api = (typeof APIS)[number];

export type Vec3 = [number, number, number];

export interface Size {
  width: number;
  height: number;
}

export interface Draw {
  firstTriangle: number;
  triangleCount: number;
  id: number;
  albedo: Vec3;
  cull: 'none' | 'back' | 'front';
  lit: boolean;
  flatColor: boolean;
}

/** A scene frozen at one tick. */
export interface Frame extends Size {
  /** Column-major, to a clip space with depth 0..1. */
  viewProjection: Float32Array<ArrayBuffer>;
  ambient: number;
  /** For each light: position, intensity. */
  lights: Float32Array<ArrayBuffer>;
  /** For each vertex: position, normal, colour. */
  vertices: Float32Array<ArrayBuffer>;
  indices: Uint32Array<ArrayBuffer>;
  draws: Draw[];
}

export const FLOATS_PER_LIGHT = 4;
export const FLOATS_PER_VERTEX = 9;

/** The two rgba32float attachments, top row first. */
export interface Buffers extends Size {
  /** Linear RGB, object id. */
  color: Float32Array<ArrayBuffer>;
  /** World XYZ, NDC depth. */
  position: Float32Array<ArrayBuffer>;
}

/** 8-bit sRGB, top row first. */
export interface Picture extends Size {
  rgba: Uint8Array<ArrayBuffer>;
}

export interface Fault {
  name: string;
  amount: number;
}

/** Every saved profile has these. The other fields are absent from one that is older than they. */
type FirstFields =
  'subpixelBits' | 'snapRounding' | 'fillRule' | 'planes' | 'clipping' | 'vertexTransform';

export interface Profile
  extends Pick<ProfileFields, FirstFields>,
    Partial<Omit<ProfileFields, FirstFields>> {
  formatVersion: number;
  api: Api;
  /** False for a device that no profile describes. */
  fits: boolean;
  provokingVertex: string | null;
  /** The width and height of the viewport in which `subpixelBits` was measured. */
  size?: [number, number] | null;
  /** What each probe showed, when the device fits no profile. */
  probes?: { probe: string; result: string; coverage: string }[];
}

export interface Camera {
  type: 'orthographic' | 'perspective';
  eye: Vec3;
  target: Vec3;
  up: Vec3;
  halfHeight?: number;
  fovYDegrees?: number;
  near: number;
  far: number;
}

export interface SceneSummary extends Size {
  name: string;
  description: string;
  triangles: number;
  ticks: number[];
  moves: boolean;
  origin: Vec3;
  camera: Camera;
  lights: { position: Vec3; intensity: number }[];
  /** What the scene has beyond opaque triangles, such as `textures`. */
  features: string[];
  notes: string[];
}

export interface Glossary {
  causes: { name: string; meaning: string; rgba: number[] }[];
  faults: { name: string; symptom: string; unit: string }[];
  /** Those that need a scene with textures, blending, multisampling, lines or points. */
  featureFaults?: string[];
}

export const TICKS_PER_SECOND = 120;

/** A spring's stepped state and its closed-form solution, at each tick from 0. */
export type SpringCurves = Record<
  'displacement' | 'exactDisplacement' | 'energy' | 'exactEnergy',
  Float64Array
>;
