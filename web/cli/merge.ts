import { dirname, join, relative, sep } from 'node:path';
import { inPlace } from '../core/errors.ts';
import { json } from '../report/files.ts';
import { junit, secondsIn } from '../report/junit.ts';
import { markdownTable } from '../report/markdown.ts';
import { mergedHtml, mergedRows, mergeReports, parseReport } from '../report/merge.ts';
import { hasGates, type Verdict, type VerifyReport } from '../report/types.ts';
import { textOf } from '../scene/files.ts';
import { readFromDisk, readReport, reportFileOf } from './input.ts';
import { OutFolder, REPORTS_OF, textTable } from './output.ts';
import { printReport } from './reports.ts';

/** The paths of a report's images start at its own folder. */
function repointFiles({ runs }: VerifyReport, from: string, to: string): void {
  for (const { files = {} } of runs.filter(hasGates)) {
    for (const [name, path] of Object.entries(files ?? {}))
      files[name] = relative(to, join(from, String(path))).replaceAll(sep, '/');
  }
}

/** A report holds no times, so that it is the same each time. The junit.xml beside it does. */
function secondsOf({ runs }: VerifyReport, folder: string): (number | undefined)[] {
  const file = readFromDisk(join(folder, 'junit.xml'));
  const seconds = file ? secondsIn(textOf(file)) : [];
  return seconds.length === runs.length ? seconds : runs.map(() => undefined);
}

export async function mergeCommand(
  paths: string[],
  options: { out?: string; json?: boolean },
): Promise<Verdict> {
  const folder =
    options.out === undefined ? undefined : new OutFolder(options.out, REPORTS_OF.merge);
  const reports: VerifyReport[] = [];
  const seconds: (number | undefined)[][] = [];
  for (const path of paths) {
    const report = await inPlace(path, () => parseReport(readReport(path)));
    const home = dirname(reportFileOf(path));
    if (folder) repointFiles(report, home, folder.path);
    reports.push(report);
    seconds.push(secondsOf(report, home));
  }
  const merged = mergeReports(reports);
  if (folder) {
    folder.write('report.json', json(merged));
    folder.write('junit.xml', junit(merged, seconds.flat()));
    folder.write('report.html', mergedHtml(merged));
    folder.write('report.md', markdownTable(mergedRows(merged, merged.devices)));
  }

  const numbers = merged.devices.map((_, index) => `[${index + 1}]`);
  const text = [
    merged.devices.map((device, index) => `${numbers[index]} ${device}`).join('\n'),
    textTable(mergedRows(merged, numbers)),
    merged.verdict.toUpperCase(),
  ];
  printReport(merged, text.join('\n\n'), options.json);
  return merged.verdict;
}
