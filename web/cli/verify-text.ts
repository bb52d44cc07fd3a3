// A verify report, for the terminal.

import { join } from 'node:path';
import { firstWrongSentences, passRows, undeterminedShare } from '../report/recording.ts';
import {
  hasGates,
  isJudged,
  isRecordingRun,
  type JudgedRun,
  type PixelReport,
  type RecordingRun,
  type Run,
  type VerifyReport,
} from '../report/types.ts';
import {
  blindSpotsSentence,
  count,
  counted,
  featurePixelSentence,
  figure,
  findingSentences,
  pixelRows,
  runTitle,
  unexplainedOf,
} from '../report/words.ts';
import { worstPixelSentence } from '../report/worst-pixel.ts';
import { deviceHeading } from './calibrate.ts';
import { textTable } from './output.ts';

const HEADINGS = [
  'scene',
  'tick',
  'api',
  'verdict',
  'wrong pixels',
  'unproven pixels',
  'largest colour difference',
  'self-test',
];
const PASS_HEADINGS = ['pass', 'label', 'verdict', 'draws', 'wrong values', 'unproven values'];

function row(run: Run): (string | number)[] {
  const head = [run.scene, run.tick ?? '-', run.api ?? '-', run.verdict];
  if (!hasGates(run)) return head;
  const { exact } = run.gates;
  const applicable = run.controls.filter((control) => control.applicable);
  return [
    ...head,
    count(unexplainedOf(run)),
    count(run.undetermined),
    figure(exact.maxColorError, 2),
    `${applicable.filter(({ rejected }) => rejected).length} of ${applicable.length} planted faults caught`,
  ];
}

function pixelText(run: JudgedRun, pixel: PixelReport): string {
  const triangles = pixel.triangles.map((triangle) => [
    '',
    triangle.triangle,
    triangle.id,
    triangle.covers ? 'yes' : 'no',
    triangle.edgeDistancesSubpixels.map((distance) => figure(distance)).join(' '),
    triangle.depthGapUlp ?? '-',
  ]);
  return [
    `${runTitle(run)}, pixel ${pixel.x},${pixel.y}`,
    pixel.features &&
      `  with the scene's features: ${pixel.features.cause}. ${featurePixelSentence(pixel.features)}`,
    `  against the CPU's picture: ${pixel.cause}. ${pixel.explanation} ${pixel.change}`,
    pixel.idealCause &&
      `  against the ray-traced picture: ${pixel.idealCause}. ${pixel.idealExplanation} ${pixel.idealChange}`,
    textTable(pixelRows(pixel).map((cells) => ['', ...cells])),
    textTable([
      ['', 'triangle', 'id', 'covers', 'edge distances (subpixels)', 'depth gap (ULP)'],
      ...triangles,
    ]),
  ]
    .filter(Boolean)
    .join('\n');
}

function failureText(run: JudgedRun, withPixels: boolean): string {
  const where = run.verdict === 'fail' && !withPixels && worstPixelSentence(run);
  const findings = findingSentences(run).map((sentence, index) =>
    run.diagnosis.length === 0 ? sentence : `${index === 0 ? 'Likely cause' : 'Or'}: ${sentence}`,
  );
  return [`${runTitle(run)}: ${run.reason}`, where, ...findings].filter(Boolean).join('\n  ');
}

function nextSteps({ runs, browser }: VerifyReport, withPixels: boolean, out?: string): string {
  const unsettled = runs.filter(hasGates).filter(({ verdict }) => verdict !== 'pass');
  if (unsettled.length === 0) return '';
  const worst = unsettled.filter(isJudged)[0]?.pixels[0];
  return [
    out === undefined
      ? 'To see the pictures, run this again with --out DIR and open DIR/report.html.'
      : `To see the pictures, open ${join(out, 'report.html')}.`,
    browser &&
      worst &&
      !withPixels &&
      `To see the triangles at a pixel, add --pixel ${worst.x},${worst.y}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Of its passes, only those that did not pass are listed. */
function recordingText(run: RecordingRun): string {
  const summary = `${run.scene}: ${counted(run.draws, 'draw')} in ${count(run.passes.length)} ${run.passes.length === 1 ? 'pass' : 'passes'}, ${undeterminedShare(run)} of the frame unproven`;
  if (run.verdict === 'pass') return summary;
  const wrong = passRows(run).filter((_, index) => run.passes[index]?.verdict !== 'pass');
  const rows = wrong.length > 0 ? [PASS_HEADINGS, ...wrong] : [];
  return [summary, run.reason, ...firstWrongSentences(run), ...textTable(rows).split('\n')]
    .filter(Boolean)
    .join('\n  ');
}

export function verifyText(report: VerifyReport, withPixels: boolean, out?: string): string {
  const judged = report.runs.filter(isJudged);
  const recordings = report.runs.filter(isRecordingRun);
  const gated = report.runs.filter(hasGates);
  const devices = new Set([
    ...judged.map((run) => deviceHeading(run, report)),
    ...recordings.map((run) => deviceHeading(run, report)),
  ]);
  const notes = new Set([...report.notes, ...gated.flatMap((run) => run.notes)]);
  const passed = report.runs.filter(({ verdict }) => verdict === 'pass').length;
  return [
    [...devices].join('\n'),
    textTable([HEADINGS, ...report.runs.map(row)]),
    ...judged
      .filter(({ verdict }) => verdict !== 'pass')
      .map((run) => failureText(run, withPixels)),
    recordings.map(recordingText).join('\n'),
    gated
      .flatMap((run) => run.warnings.map((warning) => `warning: ${runTitle(run)}: ${warning}`))
      .join('\n'),
    ...judged.flatMap((run) =>
      withPixels ? run.pixels.map((pixel) => pixelText(run, pixel)) : [],
    ),
    ...judged
      .filter((run) => run.blindSpots)
      .map((run) => `${run.scene}: ${blindSpotsSentence(run)}`),
    [...notes].map((note) => `note: ${note}`).join('\n'),
    nextSteps(report, withPixels, out),
    `${report.verdict.toUpperCase()}: ${passed} of ${report.runs.length} runs pass`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
