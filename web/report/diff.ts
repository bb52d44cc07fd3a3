// What changed between two frames: the report of `diff`, and its page.

import { htmlDocument, pngFigure } from './document.ts';
import { html, table } from './markup.ts';
import { badge, notesList } from './sections.ts';
import { count } from './words.ts';

export type ChangeKind =
  | 'canvas'
  | 'uniform'
  | 'sampler'
  | 'blend'
  | 'depth'
  | 'stencil'
  | 'raster'
  | 'clear'
  | 'draw-order'
  | 'texture'
  | 'target'
  | 'shader'
  | 'geometry'
  | 'draw-removed'
  | 'draw-added'
  | 'folded'
  | 'unknown';

/** Numbers for a uniform and for a draw's place in the order, and text for anything else. */
export type ChangeValue = null | number | string | (number | string)[];

export interface Change {
  kind: ChangeKind;
  /** Counted from 0: in the new frame, or in the old one for a draw that is gone. */
  draw: number | null;
  name: string;
  before: ChangeValue;
  after: ChangeValue;
  pixels: number;
  /** False where `pixels` is an estimate. */
  exact: boolean;
  /** All that have this change. */
  draws: number[];
  /** Of a shader, in its new source. */
  line?: number;
  message: string;
}

export interface Difference {
  verdict: 'pass' | 'fail';
  pixels: number;
  summary: string;
  changes: Change[];
  notes: string[];
}

export interface DiffReport extends Difference {
  formatVersion: number;
  old: string;
  new: string;
}

export function diffHtml(report: DiffReport, pngs: Record<string, Uint8Array>): string {
  const rows = report.changes.map(({ kind, message, pixels }) => [kind, message, count(pixels)]);
  return htmlDocument(
    'rasterproof diff',
    html`<h1>${badge(report.verdict)} ${report.summary}</h1>
      <p class="quiet">From ${report.old} to ${report.new}, as the canonical device draws them.</p>
      ${notesList(report.notes)}
      <div class="figures">${Object.entries(pngs).map(([name, png]) => pngFigure(name, png))}</div>
      ${rows.length > 0 && table('Changes', ['Kind', 'Change', 'Pixels'], rows)}`,
  );
}
