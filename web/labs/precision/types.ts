// What crosses to and from the lab in cpp/labs/precision. docs/precision.md describes the report.

import type { Api, Size } from '../../core/types.ts';
import type { AdapterReport } from '../../gpu/backend.ts';
import type { GateVerdict, Reading, ReportHead, Verdict } from '../../report/types.ts';

export const LANGUAGES: Record<Api, string> = { webgpu: 'wgsl', webgl2: 'glsl-es' };

export interface Pass {
  results: string[];
  clip: string;
  varying: string;
  invariant: boolean;
  depthEqual: boolean;
}

export interface Job extends Size {
  passes: Pass[];
  inputs: Uint32Array;
  inputsPerSample: number;
  sampleSidePx: number;
  half: boolean;
  compute: boolean;
  feature: string;
  declarations: string;
  vertices: Float32Array<ArrayBuffer>;
}

export const FLOATS_PER_PROBE_VERTEX = 8;

export interface InputRange {
  name: string;
  low: number;
  high: number;
}

/** A person's own expression or function. */
export interface Formula {
  text: string;
  ranges: InputRange[];
}

/** What a formula takes, and why a language cannot run it. */
export interface Outline {
  inputs: InputRange[];
  refusals: Record<string, string | undefined>;
}

/** An entry whose shader could not be run. */
export interface NotRun {
  verdict: 'error';
  reason: string;
}

export interface Probe {
  title: string;
  verdict: GateVerdict;
  outcome: string;
  measured: string;
  specification: string;
  advice: string;
  controls: { imitates: string; classifiedAs: string }[];
  table?: Reading[][];
}

export interface Example {
  input: number[];
  result: Reading;
  exact: Reading;
  accepted: [number, number] | null;
}

interface Sampled {
  verdict: GateVerdict;
  expression: string;
  samples: number;
  boundedSamples: number;
  violations: number;
}

export interface Accuracy extends Sampled {
  domain: string;
  bound: string;
  maxAbsError: Reading;
  maxUlpError: Reading;
  /** Results that the specification forbids and native operations give. They are no violations. */
  knownDeviation?: { description: string; samples: number } | null;
  worst: Example;
  control: { relativeError: number; violations: number; rejected: boolean } | null;
  resultsHash: string;
  plot: { along: string; unit: string; points: [number, number, number | null][] };
}

/** A reason why conforming devices may differ by more than rounding. An `exact-jump` is none. */
export interface TrialHazard {
  kind: 'undefined' | 'no-bound' | 'jump' | 'exact-jump' | 'too-wide';
  line: number | null;
  column: number | null;
  message: string;
  /** Where it happens. Null if it was neither found nor ruled out. */
  input: number[] | null;
  /** What devices may give there. */
  results: [number, number] | null;
}

export interface Trial extends Sampled {
  /**
   * Whether this device is within every bound. Null if no input has one.
   * @added
   */
  conforms: boolean | null;
  /**
   * Whether all conforming devices agree to within rounding. Null if that could not be decided.
   * @added
   */
  portable: boolean | null;
  /** @added */
  hazards: TrialHazard[];
  /** @added */
  signature: string;
  /**
   * Whether the device ran a translation of the text.
   * @added
   */
  translated: boolean;
  inputs: InputRange[];
  examples: (Example & { why: string; component?: string | null })[];
  reassociations: string[];
  tolerance: { absolute: number; relative: number } | null;
}

export const FUNCTION_TABLES = {
  functions: 'f32 functions',
  f16Functions: 'f16 functions',
  outsideDomain: 'Outside the specified domain',
} as const;

export interface ProbeResults
  extends Partial<Record<keyof typeof FUNCTION_TABLES, Record<string, Accuracy | NotRun>>> {
  verdict: Verdict;
  reason?: string;
  language: string;
  subnormals?: 'flushed' | 'kept' | null;
  shaderF16?: string;
  subgroups?: string;
  probes?: Record<string, Probe | NotRun>;
  expression?: Trial | NotRun;
  /** This API does not take the person's text, and `reason` says why. */
  refused?: boolean;
}

export interface ProbeRun extends ProbeResults {
  api: Api;
  adapter: AdapterReport;
}

export interface ProbesReport extends ReportHead {
  verdict: Verdict;
  /** Why nothing ran. */
  reason?: string;
  runs: ProbeRun[];
  /** The APIs that cannot run a person's text. */
  skipped?: { api: Api; reason: string }[];
}

export function functionTablesOf(
  run: ProbeResults,
): { key: string; title: string; entries: [string, Accuracy | NotRun][] }[] {
  return Object.entries(FUNCTION_TABLES)
    .map(([key, title]) => ({
      key,
      title,
      entries: Object.entries(run[key as keyof typeof FUNCTION_TABLES] ?? {}),
    }))
    .filter(({ entries }) => entries.length > 0);
}
