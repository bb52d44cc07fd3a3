// The library's arguments and results. docs/library.md describes them.

import type { Api, Picture, Profile, Size } from '../core/types.ts';
import type { AdapterReport } from '../gpu/backend.ts';
import type { Judged, JudgedCapture, PictureName, PixelReport } from '../report/types.ts';

export interface CaptureDraw {
  /** From 1; 0 is the background. Draws may share an id. */
  id: number;
  /** x, y and z of each vertex. Counter-clockwise is the front. */
  positions: Float32Array;
  indices?: Uint16Array | Uint32Array;
  /** 16 numbers, column-major. */
  model?: ArrayLike<number>;
  cull?: 'none' | 'back' | 'front';
  /** Linear RGB of each vertex, drawn unlit. Without them the draw's colour is not judged. */
  colors?: Float32Array;
  /** Colours come from the provoking vertex. */
  flat?: boolean;
  /** Messages use it in place of the draw's index. */
  name?: string;
}

/** Something in the scene that is in neither the draws nor the frame. */
export interface Skipped {
  object: string;
  reason: string;
  /** It holds a NaN or an infinity, so the capture cannot pass. Any other gives a warning. */
  notFinite?: boolean;
}

/** At least one buffer. Rows are tightly packed, in the order that the API returns them. */
export interface CaptureFrame {
  ids?: Uint32Array;
  /** Window depth 0..1, cleared to 1, or to 0 where it is reversed. */
  depth?: Float32Array;
  /** RGBA, cleared to 0. Alpha is not judged. */
  color?: Float32Array | Uint8Array | Uint8ClampedArray;
}

export type CalibratedProfile = Profile & { adapter: AdapterReport };

/** A frame from any renderer, with what it was asked to draw. */
export interface Capture extends Size {
  /** Sets the clip-space depth range and the row order. */
  api: Api;
  /** 16 numbers, column-major, in that API's clip space. */
  viewProjection: ArrayLike<number>;
  /** In draw order. */
  draws: CaptureDraw[];
  /** Defaults by API, and is never fitted. */
  provokingVertex?: 'first' | 'last';
  /** The last two are for reversed depth, which is cleared to 0. */
  depthCompare?: 'less' | 'less-equal' | 'greater' | 'greater-equal';
  depthFormat?: 'float32' | 'unorm24' | 'unorm16';
  /** Of an 8-bit colour buffer; linear by default. */
  colorEncoding?: 'linear' | 'srgb';
  frame: CaptureFrame;
  /** From `calibrate`. Whatever it leaves open is fitted to the frame. */
  profile?: Partial<CalibratedProfile>;
  /** For reports. */
  name?: string;
  skipped?: Skipped[];
  /** They are repeated in the result. */
  notes?: string[];
}

export interface CheckOptions {
  /** Also plant each fault, and list in `blindSpots` those that these buffers could not reveal. */
  sensitivity?: boolean;
  /** Also return `images`. */
  images?: boolean;
}

export interface CheckResult extends Judged, JudgedCapture, Size {
  formatVersion: number;
  api: Api;
  triangles: number;
  /** What was given, and what a passing frame determines. Other fields are null. */
  profile: Profile;
  /** What could not be judged, among other things. */
  notes: string[];
  /** The worst few. */
  pixels: PixelReport[];
  blindSpots?: string[];
  images?: Partial<Record<PictureName, Picture>>;
}
