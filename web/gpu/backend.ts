import type { Api, Buffers, Frame } from '../core/types.ts';
import type { PlainPass } from './plain-pass.ts';

/** The adapter's own fields as the browser gives them, empty ones too. */
export interface AdapterReport {
  /** True for a rasterizer that runs on the CPU. */
  software: boolean;
  [field: string]: string | number | boolean | null;
}

/**
 * How varyings reach the fragment shader. `divided` passes a/w and 1/w as affine varyings and
 * divides there, which needs every vertex in front of the eye.
 */
export type Varyings = 'perspective' | 'affine' | 'divided';

export interface ShaderOptions {
  varyings?: Varyings;
  offsetNdc?: [number, number];
  /** Hands the rasterizer the depth range of the other API. */
  otherDepthRange?: boolean;
  encodeSrgb?: boolean;
}

export interface ReadbackOptions {
  flipRows?: boolean;
  ignorePadding?: boolean;
  swapRedAndBlue?: boolean;
  plantNan?: boolean;
}

/** What a back end draws. Only a fault, a probe or an experiment sets more than the frame. */
export interface DrawPlan {
  frame: Frame;
  shader?: ShaderOptions;
  clockwiseFront?: boolean;
  noDepthTest?: boolean;
  /** For calibration: flat values come from the vertex that the device itself picks. */
  nativeFlat?: boolean;
  readback?: ReadbackOptions;
}

/** Draws frozen frames with a GPU API. It never sees what the reference made of them. */
export interface Backend {
  readonly api: Api;
  readonly adapter: AdapterReport;
  /** A lost back end stays lost: open another. */
  readonly lost: boolean;
  /** One at a time. */
  draw(plan: DrawPlan): Promise<Buffers>;
  /** Gives the target's texels, packed, in the API's own order of rows. Several may be under way. */
  drawPlain(pass: PlainPass): Promise<Uint8Array<ArrayBuffer>>;
  destroy(): void;
}

/** This browser does not offer the API. */
export class ApiUnavailable extends Error {
  override name = 'ApiUnavailable';
}

/** For the report alone: no prediction or verdict depends on an adapter's name. */
export function namesSoftware(...names: string[]): boolean {
  return /swiftshader|llvmpipe|lavapipe|softpipe|software|basic render/i.test(names.join(' '));
}
