import { inPlace, isInputError, messageOf } from '../core/errors.ts';
import { decodeCapture } from '../lib/capture-file.ts';
import { check } from '../lib/check.ts';
import type { CheckOptions } from '../pipeline/capture.ts';
import { runOf } from '../pipeline/check.ts';
import { pngsOf, slug } from '../report/files.ts';
import {
  hasGates,
  overallVerdict,
  type Run,
  type Verdict,
  type VerifyReport,
} from '../report/types.ts';
import type { RunPngs } from '../report/verify-html.ts';
import { baseNameOf } from '../scene/files.ts';
import { NO_BROWSER } from './driver.ts';
import { readInput } from './input.ts';
import { OutFolder, VERDICT_FILES } from './output.ts';
import { checkRecording, isRecording } from './recordings.ts';
import { printReport, stopwatch, writeReports } from './reports.ts';
import { verifyText } from './verify-text.ts';

export interface CheckCommandOptions {
  sensitivity?: boolean;
  out?: string;
  json?: boolean;
}

function checkCapture(file: string, options: CheckOptions): Promise<{ run: Run; pngs: RunPngs }> {
  return inPlace(file, async () => {
    const capture = decodeCapture(readInput(file));
    const result = await check(capture, options);
    return { run: runOf(capture.name ?? file, capture, result), pngs: pngsOf(result.images ?? {}) };
  });
}

/** Gives each picture's path. */
function writePictures(folder: OutFolder, under: string, pngs: RunPngs): Record<string, string> {
  const paths: Record<string, string> = {};
  for (const [name, bytes] of Object.entries(pngs)) {
    paths[name] = `${under}/${name}.png`;
    folder.write(paths[name], bytes);
  }
  return paths;
}

export async function checkCommand(
  files: string[],
  { sensitivity, out, json }: CheckCommandOptions,
): Promise<Verdict | 'usage'> {
  const folder = out === undefined ? undefined : new OutFolder(out, VERDICT_FILES);
  const runs: Run[] = [];
  const pngs = new Map<Run, RunPngs>();
  const seconds = new Map<Run, number>();
  const lap = stopwatch();
  let badInput = false;
  for (const file of files) {
    try {
      const checked = isRecording(file)
        ? await checkRecording(file, folder !== undefined)
        : await checkCapture(file, { sensitivity, images: folder !== undefined });
      pngs.set(checked.run, checked.pngs);
      if (folder && hasGates(checked.run)) {
        const runFolder = `runs/${runs.length + 1}-${slug(baseNameOf(file))}`;
        checked.run.files = writePictures(folder, runFolder, checked.pngs);
      }
      runs.push(checked.run);
    } catch (error) {
      badInput ||= isInputError(error);
      runs.push({ scene: file, verdict: 'error', reason: messageOf(error) });
    }
    seconds.set(runs.at(-1) as Run, lap());
  }
  const report: VerifyReport = { ...NO_BROWSER, verdict: overallVerdict(runs), notes: [], runs };
  if (folder) await writeReports(folder, report, pngs, seconds);
  printReport(report, verifyText(report, false, out), json);
  return badInput ? 'usage' : report.verdict;
}
