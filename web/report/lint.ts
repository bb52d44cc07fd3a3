// Where a frame may look different on another GPU: the report of `lint`, and its words.

import type { Verdict } from './types.ts';
import { counted } from './words.ts';

export type HazardKind =
  | 'outside-domain'
  | 'out-of-bounds'
  | 'unbounded-error'
  | 'jump-at-boundary'
  | 'nearest-between-texels'
  | 'low-precision'
  | 'non-uniform-derivative'
  | 'extrapolated-varying'
  | 'unwritten-output'
  | 'depth-fight'
  | 'depth-precision'
  | 'not-invariant';

export interface Hazard {
  kind: HazardKind;
  /** Of the final picture, that it reaches. */
  pixels: number;
  /** Counted from 0, or null for a dispatch. */
  draw: number | null;
  label: string;
  stage: 'vertex' | 'fragment' | 'compute' | null;
  line: number | null;
  source: string | null;
  /** Where it had `values`, from the top left of the draw's target. */
  pixel: { x: number; y: number } | null;
  values: (number | string)[];
  message: string;
  fix: string;
}

export interface LintedFrame {
  verdict: 'pass' | 'fail';
  width: number;
  height: number;
  /** That any finding reaches. */
  pixels: number;
  /** Further pixels that the ordinary freedoms of edges and filtering may change. */
  noise: number;
  notes: string[];
}

export interface LintReport {
  formatVersion: number;
  verdict: Verdict;
  findings: (Hazard & { file: string })[];
  frames: ((LintedFrame & { file: string; map?: string }) | UnlintedFrame)[];
}

export interface UnlintedFrame {
  file: string;
  verdict: 'error';
  reason: string;
}

const LONGEST_SOURCE = 200;

export function hazardPlace({ draw, label, stage, line }: Hazard): string {
  const work = `${draw === null ? 'a dispatch' : `draw ${draw}`}${label && ` (${label})`}`;
  return line === null ? work : `${work}, ${stage} shader line ${line}`;
}

export function hazardText(hazard: Hazard): string {
  const { kind, pixels, source, message, fix } = hazard;
  const code = source?.trim().replaceAll('\t', ' ');
  const shown = code && code.length > LONGEST_SOURCE ? `${code.slice(0, LONGEST_SOURCE)}…` : code;
  return [
    `${kind}: ${hazardPlace(hazard)}, ${counted(pixels, 'pixel')}`,
    ...(shown ? [`    ${shown}`] : []),
    `  ${message}`,
    `  Fix: ${fix}`,
  ].join('\n');
}

export function frameSentence({ pixels, noise, width, height }: LintedFrame): string {
  const found =
    pixels > 0
      ? `${counted(pixels, 'pixel')} of ${width}x${height} may look different on another GPU.`
      : 'Nothing that reaches the picture is left open.';
  return `${found} Edges and filtering may change ${counted(noise, pixels > 0 ? 'more pixel' : 'pixel')}, as in any frame.`;
}
