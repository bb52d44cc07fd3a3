// The report of `lint` as a page, and as SARIF.

import { version } from '../../package.json';
import { htmlDocument, pngFigure } from './document.ts';
import { frameSentence, type Hazard, hazardPlace, type LintReport } from './lint.ts';
import { html, type Markup } from './markup.ts';
import { badge, notesList } from './sections.ts';
import { counted } from './words.ts';

const LINES_AROUND = 3;

export interface HazardDetail {
  map: Uint8Array;
  shader: string;
  /** Where the shader is written, under the report's folder. */
  shaderPath: string;
}

export interface LintEvidence {
  frames: Map<LintReport['frames'][number], { image: Uint8Array; map: Uint8Array }>;
  details: Map<Hazard, HazardDetail>;
}

function excerpt(shader: string, line: number): Markup {
  const first = Math.max(0, line - 1 - LINES_AROUND);
  const lines = shader.split(/\r\n|\r|\n/).slice(first, line + LINES_AROUND);
  return html`<pre class="source" tabindex="0">${lines.map((text, index) => {
    const numbered = `${String(first + index + 1).padStart(4)}  ${text}\n`;
    return first + index + 1 === line ? html`<mark>${numbered}</mark>` : numbered;
  })}</pre>`;
}

function hazardSection(hazard: Hazard, detail: HazardDetail | undefined): Markup {
  return html`<section><h3>${hazard.kind}: ${hazardPlace(hazard)}</h3>
    ${detail && hazard.line !== null && excerpt(detail.shader, hazard.line)}
    <p>${hazard.message}</p><p><strong>Fix:</strong> ${hazard.fix}</p>
    <div class="figures">${detail && pngFigure(`It reaches ${counted(hazard.pixels, 'pixel')}`, detail.map)}</div>
  </section>`;
}

export function lintHtml(report: LintReport, evidence: LintEvidence): string {
  const frames = report.frames.map((frame) => {
    const heading = html`<h2>${badge(frame.verdict)} ${frame.file}</h2>`;
    if (frame.verdict === 'error') return html`${heading}<p>${frame.reason}</p>`;
    const pngs = evidence.frames.get(frame);
    return html`${heading}<p>${frameSentence(frame)}</p>${notesList(frame.notes)}
      <div class="figures">${
        pngs && [
          pngFigure('The canonical image', pngs.image),
          pngFigure('Findings in red, and ordinary noise in blue', pngs.map),
        ]
      }</div>
      ${report.findings
        .filter(({ file }) => file === frame.file)
        .map((hazard) => hazardSection(hazard, evidence.details.get(hazard)))}`;
  });
  return htmlDocument(
    'rasterproof lint',
    html`<h1>${badge(report.verdict)} ${counted(report.findings.length, 'finding')}</h1>${frames}`,
  );
}

/** SARIF 2.1.0. A shader is no file of the project's, so results point at copies beside the report. */
export function lintSarif({ findings, frames }: LintReport, { details }: LintEvidence): object {
  const uriOf = (path: string): string => path.split(/[\\/]/).map(encodeURIComponent).join('/');
  const kinds = [...new Set(findings.map(({ kind }) => kind))];
  const results = findings.map((hazard) => {
    const { kind, line, source, file, pixels, draw } = hazard;
    const shaderPath = details.get(hazard)?.shaderPath;
    const physicalLocation =
      line === null || !shaderPath
        ? { artifactLocation: { uri: uriOf(file) } }
        : {
            artifactLocation: { uri: uriOf(shaderPath) },
            region: { startLine: line, snippet: { text: source } },
          };
    const text = `${hazardPlace(hazard)}, ${counted(pixels, 'pixel')}: ${hazard.message} ${hazard.fix}`;
    return {
      ruleId: kind,
      ruleIndex: kinds.indexOf(kind),
      level: 'warning',
      // Square brackets would start a link.
      message: { text: text.replace(/[[\]\\]/g, '\\$&') },
      locations: [{ physicalLocation }],
      properties: { recording: file, pixels, draw },
    };
  });
  const failures = frames.filter((frame) => frame.verdict === 'error');
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'rasterproof', version, rules: kinds.map((id) => ({ id })) } },
        invocations: [
          {
            executionSuccessful: failures.length === 0,
            toolExecutionNotifications: failures.map(({ reason }) => ({
              level: 'error',
              message: { text: reason },
            })),
          },
        ],
        results,
      },
    ],
  };
}
