// How a report of runs leaves the command line.

import { withCore } from '../core/core.ts';
import { json } from '../report/files.ts';
import { junit } from '../report/junit.ts';
import { hasGates, type Run, type VerifyReport } from '../report/types.ts';
import { type RunPngs, verifyHtml } from '../report/verify-html.ts';
import { runTitle } from '../report/words.ts';
import { complain, type OutFolder, print, progress } from './output.ts';

/** Each call of the result gives the seconds since the last. */
export function stopwatch(): () => number {
  let last = performance.now();
  return () => {
    const start = last;
    last = performance.now();
    return (last - start) / 1000;
  };
}

export async function writeReports(
  folder: OutFolder,
  report: VerifyReport,
  pngs: ReadonlyMap<Run, RunPngs>,
  seconds: ReadonlyMap<Run, number>,
): Promise<void> {
  folder.write('report.json', json(report));
  folder.write(
    'junit.xml',
    junit(
      report,
      report.runs.map((run) => seconds.get(run)),
    ),
  );
  folder.write(
    'report.html',
    verifyHtml(report, pngs, await withCore((core) => JSON.parse(core.glossary()))),
  );
}

/** `text` is what people read instead of JSON. Errors go to standard error either way. */
export function printReport(report: VerifyReport, text: string, asJson = false): void {
  if (asJson) process.stdout.write(json(report));
  else if (report.runs.some(({ api }) => api !== undefined)) print(text);
  if (asJson) {
    for (const run of report.runs.filter(hasGates))
      for (const warning of run.warnings) progress(`warning: ${runTitle(run)}: ${warning}`);
  }
  const errors = report.runs.filter(({ verdict }) => verdict === 'error');
  for (const reason of new Set(errors.map((run) => run.reason))) complain(reason);
}
