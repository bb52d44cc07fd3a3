import { type Content, type Markup, html as xml } from './markup.ts';
import { firstWrongSentences } from './recording.ts';
import { hasGates, isJudged, isRecordingRun, type Run, type VerifyReport } from './types.ts';
import { findingSentences, runTitle } from './words.ts';

function detailsOf(run: Run): string[] {
  if (isRecordingRun(run)) return firstWrongSentences(run);
  return isJudged(run) ? findingSentences(run) : [];
}

/** Jenkins and GitLab show the files that are named in this way. */
function attachmentsOf(run: Run): string[] {
  const paths = Object.values((hasGates(run) && run.files) || {});
  return paths.filter((path) => /\.png$/.test(path)).map((path) => `[[ATTACHMENT|${path}]]`);
}

function timeOf(seconds: number | undefined): Content {
  return seconds !== undefined && xml` time="${seconds.toFixed(3)}"`;
}

function outputOf(lines: string[]): Content {
  return lines.length > 0 && xml`<system-out>${lines.join('\n')}</system-out>`;
}

const noteLines = (notes: string[] | undefined): string[] =>
  (notes ?? []).map((note) => `note: ${note}`);

function testCase(run: Run & { device?: string }, seconds: number | undefined): Markup {
  const details = [run.reason, ...detailsOf(run)].join('\n');
  // A merged report may hold runs that were saved without them.
  const warnings = (hasGates(run) && run.warnings) || [];
  return xml`    <testcase classname="${run.scene}" name="${[runTitle(run), run.device].filter(Boolean).join(', ')}"${timeOf(seconds)}>${[
    run.verdict === 'fail' && xml`<failure message="${run.reason}">${details}</failure>`,
    run.verdict === 'error' && xml`<error message="${run.reason}"/>`,
    outputOf([...warnings, ...noteLines(run.notes), ...attachmentsOf(run)]),
  ]}</testcase>\n`;
}

/** `seconds` are those that each run took, where that is known. */
export function junit(
  { runs, stack, notes }: VerifyReport,
  seconds: (number | undefined)[] = [],
): string {
  const withVerdict = (wanted: string): number =>
    runs.filter(({ verdict }) => verdict === wanted).length;
  const known = seconds.filter((each) => each !== undefined);
  const total = known.length > 0 ? known.reduce((sum, each) => sum + each) : undefined;
  const totals = xml`tests="${runs.length}" failures="${withVerdict('fail')}" errors="${withVerdict('error')}"${timeOf(total)}`;
  return xml`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="rasterproof" ${totals}>
  <testsuite name="rasterproof on ${stack ?? 'no stack'}" ${totals}>
${runs.map((run, index) => testCase(run, seconds[index]))}  ${outputOf(noteLines(notes))}</testsuite>
</testsuites>
`.text;
}

/** The time of each test case in what `junit` wrote. */
export function secondsIn(text: string): (number | undefined)[] {
  const cases = text.matchAll(/<testcase classname="[^"]*" name="[^"]*"(?: time="([\d.]+)")?>/g);
  return [...cases].map(([, time]) => (time === undefined ? undefined : Number(time)));
}
