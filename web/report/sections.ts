// The parts of a run's write-up, which report.html and the page both show.

import type { Glossary } from '../core/types.ts';
import { type Content, html, type Markup, table } from './markup.ts';
import type { DeviceReport, GateVerdict, Judged, PixelReport } from './types.ts';
import {
  adapterKind,
  controlState,
  count,
  featurePixelSentence,
  figure,
  findingExtent,
  pixelRows,
  probeRows,
  profileFields,
  unexplainedOf,
} from './words.ts';

const MARKS: Record<GateVerdict, string> = {
  pass: '✓',
  fail: '✕',
  error: '!',
  'not-applicable': '–',
};

export function badge(verdict: GateVerdict): Markup {
  return html`<span class="badge ${verdict}"><span aria-hidden="true">${MARKS[verdict]} </span>${verdict.replace('-', ' ')}</span>`;
}

export function swatch(glossary: Glossary, cause: string): Markup {
  const rgb = glossary.causes.find(({ name }) => name === cause)?.rgba.slice(0, 3);
  return html`<span class="cause"><span class="swatch" style="background:rgb(${rgb?.join(' ')})"></span>${cause}</span>`;
}

export function notesList(notes: string[]): Content {
  return (
    notes.length > 0 && html`<ul class="notes">${notes.map((note) => html`<li>${note}</li>`)}</ul>`
  );
}

export function diagnosisList({ diagnosis, gates }: Judged): Content {
  if (gates.exact.verdict === 'pass' && gates.features?.verdict !== 'fail') return null;
  if (diagnosis.length === 0)
    return html`<p class="diagnosis">None of the simulated faults explains this failure.</p>`;
  return html`<ol class="diagnosis">${diagnosis.map(
    (
      finding,
    ) => html`<li><strong>${finding.fault}</strong> <span class="quiet">${findingExtent(finding)}</span>
      <p>${finding.symptom} ${finding.fix}</p></li>`,
  )}</ol>`;
}

/** A capture has the exact gate alone. */
export function gatesTable({ gates, features, idealCauses }: Judged): Markup {
  const { exact, interior, declared } = gates;
  const name = (gate: string, decides: boolean): Markup =>
    html`${gate} <span class="quiet">${decides ? 'decides' : 'shown only'}</span>`;
  return table(
    'Gates',
    ['Gate', 'Verdict', 'Measured'],
    [
      [
        name('exact', exact.decides),
        badge(exact.verdict),
        `${count(exact.unexplained)} unexplained, ${count(exact.undetermined)} undetermined, ${count(exact.idMismatches)} id mismatches, largest errors in what was judged: colour ${figure(exact.maxColorError)}, depth ${figure(exact.maxDepthError)}`,
      ],
      [
        name('interior', interior.decides),
        badge(interior.verdict),
        `${count(interior.samples)} samples, ${count(interior.excluded)} excluded; largest errors: colour ${figure(interior.maxColorError)}, position ${figure(interior.maxPositionError)}, depth ${figure(interior.maxDepthError)}`,
      ],
      [
        name('declared', declared.decides),
        badge(declared.verdict),
        `MAE ${figure(declared.mae)}, PSNR ${figure(declared.psnr)} dB, coverage difference ${figure(declared.coveragePerMille)}‰, ${count(declared.pixelsOver2)} pixels over 2 levels`,
      ],
      ...(gates.features
        ? [
            [
              name('features', gates.features.decides),
              badge(gates.features.verdict),
              `${features?.used.join(', ')}: ${count(gates.features.unexplained)} unexplained, ${count(gates.features.undetermined)} undetermined; largest colour error ${count(Math.round(255 * gates.features.maxColorError))} of 255 levels`,
            ],
          ]
        : []),
    ].slice(0, idealCauses ? undefined : 1),
  );
}

export function causesTable(run: Judged, glossary: Glossary): Markup {
  const fromPrediction: Record<string, number> = {
    ...run.causes,
    undetermined: run.undetermined,
    unexplained: unexplainedOf(run),
  };
  const fromIdeal = run.idealCauses && {
    ...run.idealCauses,
    undetermined: run.idealUndetermined ?? 0,
    unexplained: run.idealUnexplained ?? 0,
  };
  const columns: Record<string, number>[] = fromIdeal
    ? [fromPrediction, fromIdeal]
    : [fromPrediction];
  return table(
    'Causes',
    ['Cause', 'Against prediction', 'Against ideal'].slice(0, 1 + columns.length),
    Object.keys(fromPrediction).map((cause) => [
      swatch(glossary, cause),
      ...columns.map((counts) => count(counts[cause] ?? 0)),
    ]),
  );
}

export function controlsTable({ controls }: Pick<Judged, 'controls'>): Markup {
  return table(
    'Negative controls',
    ['Control', 'Amount', 'Result'],
    controls.map((control) => [
      control.buffer ? `${control.fault}, in ${control.buffer}` : control.fault,
      control.applicable ? figure(control.amount) : '–',
      controlState(control),
    ]),
  );
}

export function adapterFields({ adapter }: Pick<DeviceReport, 'adapter'>): [string, string][] {
  const { software: _, ...given } = adapter;
  const shown = Object.entries(given).map(([name, value]): [string, string] => [
    name,
    value === '' ? '(empty)' : String(value),
  ]);
  return [['kind', adapterKind(adapter)], ...shown];
}

export function deviceTables(device: DeviceReport): Markup {
  const [headings = [], ...readings] = probeRows(device.profile);
  return html`<div class="columns">
    <div>${table('Measured profile', ['Measured', 'Value'], profileFields(device.profile))}</div>
    <div>${table('Adapter', ['Adapter field', 'As given'], adapterFields(device))}</div>
  </div>${readings.length > 0 && table('What each probe measured', headings, readings)}`;
}

export function pixelValuesTable(pixel: PixelReport): Markup {
  const [head = [], ...rows] = pixelRows(pixel);
  return table('Values at the pixel', head, rows);
}

export function competitorsTable({ triangles }: PixelReport): Content {
  if (triangles.length === 0) return html`<p class="quiet">No triangle is near this sample.</p>`;
  return table(
    'Competing triangles',
    ['Triangle', 'Object', 'Edge distances, subpixels', 'Depth gap, ULP', 'Seen by'],
    triangles.map((triangle) => [
      `${triangle.triangle}${triangle.clipped ? `, clipped to ${triangle.snappedPx.length} sides` : ''}`,
      triangle.id,
      triangle.edgeDistancesSubpixels.map((distance) => figure(distance)).join(', '),
      triangle.depthGapUlp === null ? '–' : count(triangle.depthGapUlp),
      [
        triangle.givesDeviceValue && 'device',
        triangle.predicted && 'prediction',
        triangle.ideal && 'ideal',
      ]
        .filter(Boolean)
        .join(', ') || '–',
    ]),
  );
}

export function pixelCauses(pixel: PixelReport, glossary: Glossary): Markup {
  return html`<dl class="pixel-causes">
    ${
      pixel.features &&
      html`<dt>With the scene's features: ${swatch(glossary, pixel.features.cause)}</dt><dd>${featurePixelSentence(pixel.features)}</dd>`
    }
    <dt>Against the prediction: ${swatch(glossary, pixel.cause)}</dt><dd>${pixel.explanation} ${pixel.change}</dd>
    ${
      pixel.idealCause &&
      html`<dt>Against the ideal image: ${swatch(glossary, pixel.idealCause)}</dt>
      <dd>${pixel.idealCause === pixel.cause ? 'The same.' : `${pixel.idealExplanation} ${pixel.idealChange}`}</dd>`
    }
  </dl>`;
}
