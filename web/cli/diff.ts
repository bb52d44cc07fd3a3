import { join } from 'node:path';
import { type Snapshot, withCore } from '../core/core.ts';
import { inPlace } from '../core/errors.ts';
import type { Picture } from '../core/types.ts';
import { openRecording } from '../lib/recording-file.ts';
import { useThreads } from '../lib/threads.ts';
import { type Difference, type DiffReport, diffHtml } from '../report/diff.ts';
import { json, pngsOf } from '../report/files.ts';
import { REPORT_FORMAT_VERSION, type Verdict } from '../report/types.ts';
import { counted } from '../report/words.ts';
import { isFolder, readInput } from './input.ts';
import { OutFolder, print, progress, REPORTS_OF } from './output.ts';
import { authorOf } from './own-reports.ts';

const MOST_CHANGES_PRINTED = 20;

function diffText({ verdict, summary, changes, notes }: Difference): string {
  const shown = changes.slice(0, MOST_CHANGES_PRINTED);
  const more = changes.length - shown.length;
  return [
    `${verdict.toUpperCase()}: ${summary}`,
    ...shown.map(({ message }) => `  ${message}`),
    ...(more > 0 ? [`  and ${counted(more, 'smaller change')}, which --json lists`] : []),
    ...notes.map((note) => `note: ${note}`),
  ].join('\n');
}

function compare(
  oldFile: string,
  newFile: string,
): Promise<{ difference: Difference; pictures: Record<string, Picture> }> {
  useThreads();
  return withCore(async (core, own) => {
    // A C++ exception becomes an error only where a withCore ends, so each file has its own.
    const open = (file: string): Promise<Snapshot> =>
      inPlace(file, () =>
        withCore((_, ownBriefly) => {
          progress(`Replaying ${file}`);
          const snapshot = own(new core.Snapshot(ownBriefly(openRecording(core, readInput(file)))));
          snapshot.image();
          return snapshot;
        }),
      );
    const older = await open(oldFile);
    const newer = await open(newFile);
    const { report, difference } = newer.compareWith(older);
    return {
      difference: JSON.parse(report),
      pictures: { old: older.image(), new: newer.image(), difference },
    };
  });
}

/** Pictures of these names are known to be ours only where they lie beside our report. */
function folderAt(out: string): OutFolder {
  const wasOurs = isFolder(out) && authorOf(join(out, 'report.json')) === 'us';
  const folder = new OutFolder(out, REPORTS_OF.diff);
  if (wasOurs) folder.remove('old.png', 'new.png', 'difference.png');
  return folder;
}

export async function diffCommand(
  oldFile: string,
  newFile: string,
  options: { out?: string; json?: boolean },
): Promise<Verdict> {
  const folder = options.out === undefined ? undefined : folderAt(options.out);
  const { difference, pictures } = await compare(oldFile, newFile);
  const report: DiffReport = {
    formatVersion: REPORT_FORMAT_VERSION,
    old: oldFile,
    new: newFile,
    ...difference,
  };
  if (folder) {
    const pngs = pngsOf(pictures);
    for (const [name, bytes] of Object.entries(pngs)) folder.write(`${name}.png`, bytes);
    folder.write('report.html', diffHtml(report, pngs));
    folder.write('report.json', json(report));
  }
  if (options.json) process.stdout.write(json(report));
  else print(diffText(report));
  return report.verdict;
}
