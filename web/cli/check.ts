import { inPlace, isInputError, messageOf } from '../core/errors.ts';
import { decodeCapture } from '../lib/capture-file.ts';
import { check } from '../lib/check.ts';
import { runOf } from '../pipeline/check.ts';
import { pngsOf } from '../report/files.ts';
import { overallVerdict, type Run, type Verdict, type VerifyReport } from '../report/types.ts';
import type { RunPngs } from '../report/verify-html.ts';
import { NO_BROWSER } from './driver.ts';
import { readInput } from './input.ts';
import { OutFolder, VERDICT_FILES } from './output.ts';
import { printReport, writeReports } from './reports.ts';
import { verifyText } from './verify-text.ts';

export interface CheckCommandOptions {
  sensitivity?: boolean;
  out?: string;
  json?: boolean;
}

export async function checkCommand(
  files: string[],
  { sensitivity, out, json }: CheckCommandOptions,
): Promise<Verdict | 'usage'> {
  const folder = out === undefined ? undefined : new OutFolder(out, VERDICT_FILES);
  const runs: Run[] = [];
  const pngs = new Map<Run, RunPngs>();
  let badInput = false;
  for (const file of files) {
    try {
      await inPlace(file, async () => {
        const capture = decodeCapture(readInput(file));
        const result = await check(capture, { sensitivity, images: folder !== undefined });
        const run = runOf(capture.name ?? file, capture, result);
        runs.push(run);
        pngs.set(run, pngsOf(result.images ?? {}));
      });
    } catch (error) {
      badInput ||= isInputError(error);
      runs.push({ scene: file, verdict: 'error', reason: messageOf(error) });
    }
  }
  const report: VerifyReport = { ...NO_BROWSER, verdict: overallVerdict(runs), notes: [], runs };
  if (folder) await writeReports(folder, report, pngs);
  printReport(report, verifyText(report, false), json);
  return badInput ? 'usage' : report.verdict;
}
