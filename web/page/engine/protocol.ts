// What the page and its worker say to each other.

import type { Api, Picture, SceneSummary, Size } from '../../core/types.ts';
import type { ExperimentsReport } from '../../labs/experiments/types.ts';
import { type DeviceReport, REPORT_FORMAT_VERSION, type ReportHead } from '../../report/types.ts';

export const VIEWS = {
  raster: 'CPU raster',
  rays: 'CPU rays',
  shadows: 'CPU rays with shadows',
  webgpu: 'WebGPU',
  webgl2: 'WebGL2',
  difference: 'Difference',
  mask: 'Boundary mask',
  causes: 'Causes against the prediction',
  'ideal-causes': 'Causes against the ideal image',
} as const;
export type View = keyof typeof VIEWS;

export const CHANNELS = {
  color: 'Colour',
  id: 'Id',
  depth: 'Depth',
  position: 'Position',
} as const;
export type Channel = keyof typeof CHANNELS;

export type Files = ReadonlyMap<string, Blob>;

/** A scene's file among the files that came with it. A built-in scene has none. */
export interface Source {
  entry: string;
  files?: Files;
  /** The id under which the browser keeps the files. */
  kept?: string;
}

/** The paths of the files that a scene has read, and of those that it looked for in vain. */
export interface FilesAsked {
  used: string[];
  missing: string[];
}

export interface Refused extends FilesAsked {
  refusal: string;
}

export interface Opened extends FilesAsked {
  json: string;
  /** For a frame from another renderer, which has no scene to edit. */
  capture?: { api: Api; channel: Channel };
}

/** Where the reference is set by hand to differ from the measured profile. */
export interface ReferenceSettings {
  subpixelBits?: number;
  fillRule?: string;
  planes?: string;
  interpolation?: string;
}

/** Everything that a verdict depends on. */
export interface Setup {
  json: string;
  /** Between whole numbers only during playback. */
  tick: number;
  /** Nothing when the browser offers neither. */
  api: Api | undefined;
  /** `NAME` or `NAME=AMOUNT`; empty for none. */
  fault: string;
  reference: ReferenceSettings;
}

export interface Look {
  views: View[];
  channel: Channel;
  gain: number;
}

/** A picture, or why there is none. A cause map is absent until its frame has been judged. */
export type Pictures = Partial<Record<View, ImageBitmap | string>>;

/** A capture has a size alone. */
export type Summary = Size & Partial<SceneSummary>;

export interface Shown {
  summary: Summary;
  pictures: Pictures;
}

/** A calibrated device, or why the API cannot be used. */
export type DeviceAnswer = DeviceReport | string;

export interface ExperimentsAnswer {
  report: ExperimentsReport;
  pngs: Record<string, Blob>;
}

export function toBitmap({ width, height, rgba }: Picture): Promise<ImageBitmap> {
  return createImageBitmap(new ImageData(new Uint8ClampedArray(rgba.buffer), width, height));
}

/** What a report that the page wrote ran on. */
export const PAGE_HEAD: ReportHead = {
  formatVersion: REPORT_FORMAT_VERSION,
  stack: 'page',
  browser: { name: navigator.userAgent, version: '' },
};
