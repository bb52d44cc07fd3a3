// The shapes of reports. docs/report.schema.json is made from them, and docs/reports.md
// describes each key. Tag a new key that is always written with @added, as saved reports lack it.

import type { Api, Fault, Profile, SceneSummary, Size, Vec3 } from '../core/types.ts';
import type { AdapterReport } from '../gpu/backend.ts';

export const REPORT_FORMAT_VERSION = 1;

export type Verdict = 'pass' | 'fail' | 'error';
export type GateVerdict = Verdict | 'not-applicable';
export type PictureName =
  | 'reference'
  | 'device'
  | 'difference'
  | 'causes'
  | 'ideal-causes'
  | `features-${'reference' | 'device' | 'difference' | 'causes'}`;

interface Gate {
  verdict: GateVerdict;
  decides: boolean;
}

interface LinearErrors {
  idMismatches: number;
  maxColorError: number;
  maxPositionError: number;
  maxDepthError: number;
}

export interface DisplayComparison {
  verdict: GateVerdict;
  mae: number;
  psnr: number;
  maxChannelDifference: number;
  differingPixels: number;
  pixelsOver2: number;
  coverageDifference: number;
  coveragePerMille: number;
}

export interface Finding {
  fault: string;
  pixels: number;
  remaining: number;
  tied: boolean;
  symptom: string;
  fix: string;
  amount?: number;
  unit?: string;
  offsetPx?: [number, number];
  /** When the other draws are free of the fault. `draw` is the first one's index. */
  draws?: { index: number; id: number; name?: string }[];
  draw?: number;
  /** Of a capture, when the fault was found in each on its own. */
  buffers?: string[];
}

export interface Control {
  fault: string;
  amount: number;
  applicable: boolean;
  rejected: boolean;
  /** The one that the control damages: of a capture, or `features` for that frame of a scene. */
  buffer?: string;
}

/** Of the frame that has a scene's textures, blending, multisampling, lines and points. */
export interface JudgedFeatures {
  used: string[];
  reason: string;
  foreground: number;
  wrongPixel: WrongPixel | null;
  /** What the probes showed of the device, as for a recording. */
  profile: Record<string, unknown>;
}

/** What the core says of one frame. */
export interface Judged {
  verdict: Verdict;
  reason: string;
  /** On a pass. The reason repeats them. @added */
  warnings: string[];
  notes: string[];
  /** Pixels that are accepted only because their bound is wide. @added */
  undetermined: number;
  origin: Vec3;
  foreground: number;
  gates: {
    exact: Gate &
      LinearErrors & {
        unexplained: number;
        /** @added */
        undetermined: number;
        nonFinite: number;
        movedVertices: number;
      };
    interior: Gate &
      LinearErrors & {
        samples: number;
        excluded: number;
        mse: number;
        bounds: Record<'color' | 'position' | 'depth', number> | null;
      };
    declared: Gate &
      DisplayComparison & { limits: Record<'mae' | 'psnr' | 'coveragePerMille', number> };
    features?: Gate & Record<'unexplained' | 'undetermined' | 'maxColorError', number>;
  };
  features?: JudgedFeatures;
  causes: Record<string, number>;
  /** A capture has no ideal image. */
  idealCauses?: Record<string, number>;
  idealUnexplained?: number;
  idealUndetermined?: number;
  diagnosis: Finding[];
  controls: Control[];
  hashes: { prediction: Hashes; ideal?: Hashes };
}

interface Hashes {
  color: string;
  position: string;
}

/** A value that is not finite is written as text. */
export type Reading = number | string;

/** What was not judged is absent. */
export interface PixelValue {
  id?: Reading;
  color?: Reading[];
  position?: Reading[];
  depth?: Reading;
}

export interface Competitor {
  triangle: number;
  id: number;
  covers: boolean;
  predicted: boolean;
  ideal: boolean;
  givesDeviceValue: boolean;
  clipped: boolean;
  edgeDistancesSubpixels: number[];
  depth: Reading | null;
  depthGapUlp: number | null;
  snappedPx: [number, number][];
  unsnappedPx: [number, number][];
}

export interface PixelReport {
  x: number;
  y: number;
  cause: string;
  explanation: string;
  change: string;
  idealCause?: string;
  idealExplanation?: string;
  idealChange?: string;
  device: PixelValue;
  predicted: PixelValue;
  ideal?: PixelValue;
  bound: PixelValue;
  subpixelBits: number;
  triangles: Competitor[];
  /** In the frame with the scene's features: its cause, and 8-bit red, green and blue. */
  features?: { cause: string; device: number[]; predicted: number[] };
}

export interface DeviceReport {
  api: Api;
  adapter: AdapterReport;
  profile: Profile;
}

export interface RunSubject extends Size {
  scene: string;
  tick: number;
  triangles: number;
  notes: string[];
}

export function subjectOf(scene: string, summary: SceneSummary, tick: number): RunSubject {
  const { width, height, triangles, notes } = summary;
  return { scene, tick, width, height, triangles, notes };
}

/** For work that takes a scene's triangles alone. `what` is as in "The ray view shows". */
export function opaqueSubjectOf(
  scene: string,
  summary: SceneSummary,
  tick: number,
  what: string,
): RunSubject {
  const { features, notes } = summary;
  const note = `${what} opaque, untextured triangles alone, without the scene's ${features.join(', ')}.`;
  return {
    ...subjectOf(scene, summary, tick),
    notes: features.length > 0 ? [...notes, note] : notes,
  };
}

/** What is said of a capture alone. */
export interface JudgedCapture {
  /** Pixels that differ from the prediction for no demonstrated cause. */
  unexplained: number;
  /** The whole profile that the frame was judged under. */
  assumedProfile: Profile;
  judged: ('ids' | 'depth' | 'color')[];
  /** The names behind the ids in `pixels`, where draws have names. */
  objects?: Record<string, string>;
}

export type JudgedRun = RunSubject &
  DeviceReport &
  Judged &
  Partial<JudgedCapture> & {
    plantedFault: Fault | null;
    pixels: PixelReport[];
    files?: Record<string, string>;
    blindSpots?: string[];
    /** Where the page's reference was set by hand to differ from the profile. */
    referenceSettings?: Record<string, string | number>;
  };

export const RECORDED_APIS = ['webgl', 'webgl2', 'webgpu'] as const;

export interface RecordedDevice {
  api: (typeof RECORDED_APIS)[number];
  adapter: AdapterReport;
}

export interface PassReport {
  label: string;
  verdict: GateVerdict;
  draws: number;
  /** Texels and words that were read back of it, and compared. */
  judged: number;
  unexplained: number;
  undetermined: number;
}

export interface WrongPixel {
  x: number;
  y: number;
  device: Reading[];
  low: Reading[];
  high: Reading[];
  predicted: Reading[];
}

export interface WrongPass {
  /** An index into `passes`. */
  pass: number;
  label: string;
  /** Counted over the whole recording, from 0. Null where no draw touched the pixel. */
  draw: number | null;
  drawLabel: string | null;
  /** The device's value, the range that it had to lie in, and the nominal value. Null in a buffer. */
  pixel: WrongPixel | null;
}

/** What the core says of a recording. */
export interface JudgedRecording extends Size {
  verdict: Verdict;
  reason: string;
  warnings: string[];
  notes: string[];
  triangles: number;
  draws: number;
  /** What the recorder's probes showed of the device. */
  profile: Record<string, unknown>;
  /** Pixels of the final image. */
  undetermined: number;
  unexplained: number;
  foreground: number;
  gates: {
    exact: Gate & Record<'unexplained' | 'undetermined' | 'idMismatches' | 'maxColorError', number>;
    interior: Gate;
    declared: Gate;
  };
  causes: Record<string, number>;
  diagnosis: Finding[];
  controls: Control[];
  firstWrong: WrongPass | null;
  passes: PassReport[];
}

export type RecordingRun = JudgedRecording &
  RecordedDevice & { scene: string; tick: number; files?: Record<string, string> };

/** A run that did not get as far as a judgement. */
export type BrokenRun = Partial<RunSubject & RecordedDevice> & {
  profile?: Profile;
  scene: string;
  verdict: 'error';
  reason: string;
};

export type Run = JudgedRun | RecordingRun | BrokenRun;

export interface BrowserReport {
  name: string;
  version: string;
}

export interface ReportHead {
  formatVersion: number;
  /** The stack that really ran, and its browser; null when none started. */
  stack: string | null;
  browser: BrowserReport | null;
}

export interface Shard {
  index: number;
  count: number;
}

export interface VerifyReport extends ReportHead {
  verdict: Verdict;
  notes: string[];
  /** From 1, where this is one share of a suite. */
  shard?: Shard;
  runs: Run[];
}

export interface CalibrateReport extends ReportHead {
  profiles: (Profile & { adapter: AdapterReport })[];
}

export interface RenderReport extends RunSubject {
  formatVersion: number;
  view: string;
  origin: Vec3;
}

export function isRecordingRun(run: Run): run is RecordingRun {
  return 'passes' in run;
}

/** Of a scene or a capture. */
export function isJudged(run: Run): run is JudgedRun {
  return 'gates' in run && !isRecordingRun(run);
}

/** Of a scene, a capture or a recording. */
export function hasGates(run: Run): run is JudgedRun | RecordingRun {
  return 'gates' in run;
}

/** A failure outranks an error, because it is a finding. Without any run there is nothing to pass. */
export function overallVerdict(runs: { verdict: Verdict }[]): Verdict {
  if (runs.some(({ verdict }) => verdict === 'fail')) return 'fail';
  return runs.length > 0 && runs.every(({ verdict }) => verdict === 'pass') ? 'pass' : 'error';
}
