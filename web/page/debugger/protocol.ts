// What the frame debugger asks of the core, and what it gets back: see cpp/inspect. A shader's or a
// texel's numbers are text, since JSON has no NaN. Pixels count from the upright top left.

import type { Picture } from '../../core/types.ts';
import type { Difference } from '../../report/diff.ts';
import type { JudgedRecording } from '../../report/types.ts';

export interface ImageInfo {
  label: string;
  format: string;
  width: number;
  height: number;
  layers: number;
  samples: number;
}

export interface Layer {
  image: number;
  layer: number;
}

export interface Place extends Layer {
  x: number;
  y: number;
}

export interface Step {
  action: 'draw' | 'dispatch' | 'clear' | 'copy';
  label: string;
  /** Null before the first pass. */
  pass: number | null;
  /** Its number among the draws, as in reports. */
  draw: number | null;
  targets: (Layer & { name: string })[];
}

export interface Outline {
  api: string;
  passes: string[];
  draws: number;
  steps: Step[];
  images: ImageInfo[];
  canvas: number;
  warnings: string[];
}

/** One number of a uniform, in one step or, with null, in every step that has that uniform. */
export interface UniformEdit {
  step: number | null;
  name: string;
  component: number;
  value: number;
}

export interface Fact {
  topic: string;
  name: string;
  value: string;
}

export interface Uniform {
  name: string;
  /** A long array is untyped, and its first words are read as floats. */
  type: 'float' | 'int' | 'uint' | 'untyped';
  rows: number;
  /** Column by column. */
  values: string[];
}

export interface BoundTexture {
  name: string;
  dimension: string;
  /** The image of each mip level. */
  levels: number[];
  firstLayer: number;
}

export type Stage = 'vertex' | 'fragment' | 'compute';

export interface ShaderText {
  stage: Stage;
  source: string;
  /** The lines that were compiled, from 1. */
  compiled: number[];
}

export interface Details {
  facts: Fact[];
  uniforms: Uniform[];
  textures: BoundTexture[];
  shaders: ShaderText[];
}

export interface Look {
  /** Without one, the mean of all. */
  sample?: number;
  channel?: number;
  /** The values shown as black and as white. */
  range?: [number, number];
  fit?: boolean;
}

/** An image after a step, or with null after the whole frame. */
export type ImageQuestion = Layer & Look & { step: number | null; longestSide?: number };
export type ShownImage = Picture & { low: number; high: number };

export interface CanvasPictures {
  canonical: Picture;
  device?: Picture;
  difference?: Picture;
}

/** The channels of a format. */
export type Texel = string[];

export interface HeldSample {
  color?: Texel;
  depth?: string;
  stencil?: number;
}

export type Fate =
  | 'not-covered'
  | 'culled'
  | 'scissored'
  | 'discarded'
  | 'masked'
  | 'stencil-failed'
  | 'depth-failed'
  | 'passed';

export interface FragmentSample {
  fate: Fate;
  depth?: string;
  before: HeldSample;
  after: HeldSample;
}

export interface PixelFragment {
  /** Among the draw's fragments at this pixel. */
  index: number;
  primitive: number;
  instance: number;
  vertices: number[];
  front: boolean;
  color?: Texel;
  samples: FragmentSample[];
}

export interface PixelEvent {
  step: number | null;
  action: 'draw' | 'clear' | 'resolve' | 'copy' | 'upload' | 'mip-level' | 'store';
  place: Place;
  from?: Place;
  /** For each sample. */
  before: Texel[];
  after: Texel[];
  facts?: Fact[];
  /** A draw's textures that have its target's size, each with the last step that drew into it. */
  sources?: { step: number; place: Place }[];
  /** Only the first and the last, if `fragmentCount` is large. */
  fragments?: PixelFragment[];
  fragmentCount?: number;
}

/** With `corner`, it is about the vertex shader at that vertex of the fragment's primitive. */
export type ValuesQuestion = Place & { step: number; fragment: number; corner?: number };

/** It has no range if it is exact. */
export interface RangedValue {
  value: string;
  low?: string;
  high?: string;
}

export interface ValueGroup {
  role: 'result' | 'argument' | 'returned' | 'condition' | 'read' | 'discard';
  function?: string;
  values: RangedValue[];
}

export interface Visit {
  number: number;
  groups: ValueGroup[];
  operations: { name: string; operands: string[]; result?: RangedValue }[];
  operationCount: number;
}

export interface LineValues {
  line: number;
  visitCount: number;
  /** The first ones and the last. */
  visits: Visit[];
  /** What is worked out from uniforms alone. */
  perDraw: Visit[];
}

export interface PortValues {
  name: string;
  builtin: boolean;
  line: number;
  /** Those that the shader uses, such as `xy`. */
  components: string;
  values: RangedValue[];
}

export interface ShaderValues {
  inputs: PortValues[];
  outputs: PortValues[];
  lines: LineValues[];
  skipped: number[];
  cutShort: boolean;
}

export interface Checked {
  report: JudgedRecording;
  causes: Picture;
  legend: { name: string; meaning: string; rgba: number[] }[];
}

export interface HazardFinding {
  kind: string;
  pixels: number;
  step: number | null;
  stage: Stage | null;
  line: number | null;
  source: string | null;
  /** In the step's own target. */
  pixel: { x: number; y: number } | null;
  message: string;
  fix: string;
}

export interface Hazards {
  findings: HazardFinding[];
  pixels: number;
  noise: number;
  map: Picture;
  /** For each finding. */
  maps: Picture[];
}

export interface Compared {
  report: Difference;
  older: Picture;
  newer: Picture;
  difference: Picture;
}
