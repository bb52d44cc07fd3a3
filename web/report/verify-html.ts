import type { Glossary } from '../core/types.ts';
import { htmlDocument, pngFigure, ranOn } from './document.ts';
import { type Content, html, type Markup, table } from './markup.ts';
import { recordingDetails } from './recording.ts';
import {
  badge,
  causesTable,
  competitorsTable,
  controlsTable,
  deviceTables,
  diagnosisList,
  gatesTable,
  notesList,
  pixelCauses,
  pixelValuesTable,
  swatch,
} from './sections.ts';
import {
  hasGates,
  isJudged,
  isRecordingRun,
  type JudgedRun,
  type PictureName,
  type Run,
  type VerifyReport,
} from './types.ts';
import {
  adapterKind,
  adapterName,
  blindSpotsSentence,
  count,
  counted,
  handSetReference,
  profileLine,
  runTitle,
  unexplainedOf,
} from './words.ts';

/** A run's pictures, as PNG files. */
export type RunPngs = Partial<Record<PictureName | `pass-${PictureName}`, Uint8Array>>;

const CAPTIONS: Record<PictureName, string> = {
  'features-reference': 'With features: CPU prediction',
  'features-device': 'With features: GPU',
  'features-difference': 'With features: difference, amplified',
  'features-causes': 'With features: causes of both frames',
  reference: 'CPU prediction',
  device: 'GPU',
  difference: 'Difference × 1,000',
  causes: 'Causes against the prediction',
  'ideal-causes': 'Causes against the ideal image',
};

const RECORDING_CAPTIONS = {
  'pass-reference': 'First wrong pass: CPU prediction',
  'pass-device': 'First wrong pass: GPU',
  'pass-difference': 'First wrong pass: difference, amplified',
  'pass-causes': 'First wrong pass: causes',
  reference: "Canvas: CPU prediction, from the GPU's earlier passes",
  device: 'Canvas: GPU',
  difference: 'Canvas: difference, amplified',
  causes: 'Canvas: causes',
};

function figuresOf(pngs: RunPngs, captions: Partial<Record<keyof RunPngs, string>>): Content {
  return Object.entries(captions).map(([name, caption]) => {
    const png = pngs[name as keyof RunPngs];
    return png && pngFigure(caption, png);
  });
}

function judgedDetails(run: JudgedRun, figures: Content, glossary: Glossary): Markup {
  const origin = run.origin.some(Boolean) && ` Positions are relative to ${run.origin.join(', ')}.`;
  return html`<p class="quiet">${counted(run.triangles, 'triangle')} at ${run.width}×${run.height} on
      ${adapterName(run.adapter)} (${adapterKind(run.adapter)}): ${profileLine(run.profile)}.${origin}
      ${run.plantedFault && `The fault ${run.plantedFault.name} was planted.`} ${handSetReference(run)}</p>
    ${diagnosisList(run)}${notesList(run.notes)}<p>${blindSpotsSentence(run)}</p>
    <div class="figures">${figures}</div>
    ${gatesTable(run)}
    <div class="columns"><div>${causesTable(run, glossary)}</div><div>${controlsTable(run)}</div></div>
    ${run.pixels.map(
      (
        pixel,
      ) => html`<details><summary>Pixel ${pixel.x}, ${pixel.y}</summary>${pixelCauses(pixel, glossary)}
        <div class="columns"><div>${pixelValuesTable(pixel)}</div><div>${competitorsTable(pixel)}</div></div></details>`,
    )}
    <details><summary>Adapter and profile</summary>${deviceTables(run)}</details>`;
}

function detailsOf(run: Run, pngs: RunPngs, glossary: Glossary): Content {
  if (isJudged(run)) return judgedDetails(run, figuresOf(pngs, CAPTIONS), glossary);
  return (
    isRecordingRun(run) && recordingDetails(run, figuresOf(pngs, RECORDING_CAPTIONS), glossary)
  );
}

function summaryRow(run: Run, index: number): Content[] {
  const judged = hasGates(run) ? run : undefined;
  return [
    html`<a href="#run-${index + 1}">${runTitle(run)}</a>`,
    badge(run.verdict),
    judged ? count(unexplainedOf(judged)) : '–',
    judged ? count(judged.undetermined) : '–',
    judged?.diagnosis[0]?.fault ?? '–',
    run.adapter ? adapterKind(run.adapter) : '–',
  ];
}

export function verifyHtml(
  report: VerifyReport,
  pngs: ReadonlyMap<Run, RunPngs>,
  glossary: Glossary,
): string {
  const passed = report.runs.filter(({ verdict }) => verdict === 'pass').length;
  return htmlDocument(
    `rasterproof: ${report.verdict}`,
    html`<h1>rasterproof ${badge(report.verdict)}</h1>
    <p>${passed} of ${report.runs.length} runs pass. ${ranOn(report)}.</p>
    ${notesList(report.notes)}
    ${table('Runs', ['Run', 'Verdict', 'Unexplained', 'Undetermined', 'Diagnosis', 'Adapter'], report.runs.map(summaryRow))}
    ${report.runs.map(
      (run, index) => html`<section id="run-${index + 1}">
        <h2>${runTitle(run)} ${badge(run.verdict)}</h2><p>${run.reason}</p>
        ${detailsOf(run, pngs.get(run) ?? {}, glossary)}
      </section>`,
    )}
    <section><h2>What the causes mean</h2>
      ${table(
        'Causes',
        [],
        glossary.causes.map(({ name, meaning }) => [swatch(glossary, name), meaning]),
      )}
    </section>`,
  );
}
