// A verify report, for the terminal.

import {
  isJudged,
  type JudgedRun,
  type PixelReport,
  type PixelValue,
  type Run,
  type VerifyReport,
} from '../report/types.ts';
import { count, figure, findingSentence, profileLine, runTitle } from '../report/words.ts';
import { deviceHeading } from './calibrate.ts';
import { textTable } from './output.ts';

const HEADINGS = [
  'scene',
  'tick',
  'api',
  'verdict',
  'unexplained',
  'id mismatches',
  'colour error',
  'interior',
  'declared',
  'controls',
];

function row(run: Run): (string | number)[] {
  const head = [run.scene, run.tick ?? '-', run.api ?? '-', run.verdict];
  if (!isJudged(run)) return head;
  const { exact, interior, declared } = run.gates;
  const applicable = run.controls.filter((control) => control.applicable);
  return [
    ...head,
    count(exact.unexplained),
    count(exact.idMismatches),
    figure(exact.maxColorError, 2),
    interior.verdict === 'not-applicable' ? 'n/a' : interior.verdict,
    declared.verdict,
    `${applicable.filter(({ rejected }) => rejected).length}/${applicable.length} rejected`,
  ];
}

function pixelText(run: JudgedRun, pixel: PixelReport): string {
  const values = (
    name: string,
    value: Omit<PixelValue, 'id'> & Partial<PixelValue>,
    digits: number,
  ): (string | number)[] => [
    '',
    name,
    value.id ?? 0,
    ...[...value.color, ...value.position, value.depth].map((reading) => figure(reading, digits)),
  ];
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
    `  against the prediction: ${pixel.cause}. ${pixel.explanation} ${pixel.change}`,
    `  against the ideal image: ${pixel.idealCause}. ${pixel.idealExplanation} ${pixel.idealChange}`,
    textTable([
      ['', '', 'id', 'red', 'green', 'blue', 'x', 'y', 'z', 'depth'],
      values('device', pixel.device, 8),
      values('predicted', pixel.predicted, 8),
      values('bound', pixel.bound, 2),
      values('ideal', pixel.ideal, 8),
    ]),
    textTable([
      ['', 'triangle', 'id', 'covers', 'edge distances (subpixels)', 'depth gap (ULP)'],
      ...triangles,
    ]),
  ].join('\n');
}

function failureText(run: JudgedRun): string {
  const findings = run.diagnosis.map(findingSentence);
  if (findings.length === 0 && run.gates.exact.verdict === 'fail')
    findings.push('No known fault explains it.');
  return [`${runTitle(run)}: ${run.reason}`, ...findings].join('\n  ');
}

export function verifyText(report: VerifyReport, withPixels: boolean): string {
  const judged = report.runs.filter(isJudged);
  const devices = new Set(
    judged.map((run) => `${deviceHeading(run, report)}\n  ${profileLine(run.profile)}`),
  );
  const notes = new Set([...report.notes, ...judged.flatMap((run) => run.notes)]);
  const passed = report.runs.filter(({ verdict }) => verdict === 'pass').length;
  return [
    [...devices].join('\n'),
    textTable([HEADINGS, ...report.runs.map(row)]),
    ...judged.filter(({ verdict }) => verdict === 'fail').map(failureText),
    ...judged.flatMap((run) =>
      withPixels ? run.pixels.map((pixel) => pixelText(run, pixel)) : [],
    ),
    [...notes].map((note) => `note: ${note}`).join('\n'),
    `${report.verdict.toUpperCase()}: ${passed} of ${report.runs.length} runs pass`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
