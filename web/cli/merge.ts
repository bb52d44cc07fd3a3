import { inPlace } from '../core/errors.ts';
import { json } from '../report/files.ts';
import { junit } from '../report/junit.ts';
import { markdownTable } from '../report/markdown.ts';
import { mergedHtml, mergedRows, mergeReports, parseReport } from '../report/merge.ts';
import type { Verdict, VerifyReport } from '../report/types.ts';
import { readReport } from './input.ts';
import { OutFolder, textTable } from './output.ts';
import { printReport } from './reports.ts';

export async function mergeCommand(
  paths: string[],
  options: { out?: string; json?: boolean },
): Promise<Verdict> {
  const reports: VerifyReport[] = [];
  for (const path of paths) reports.push(await inPlace(path, () => parseReport(readReport(path))));
  const merged = mergeReports(reports);
  if (options.out !== undefined) {
    const folder = new OutFolder(options.out);
    folder.write('report.json', json(merged));
    folder.write('junit.xml', junit(merged));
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
