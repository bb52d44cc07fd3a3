import { isInputError, messageOf } from '../core/errors.ts';
import type { Picture } from '../core/types.ts';
import { json, png, slug } from '../report/files.ts';
import {
  frameSentence,
  type Hazard,
  hazardText,
  type LintedFrame,
  type LintReport,
} from '../report/lint.ts';
import { type LintEvidence, lintHtml, lintSarif } from '../report/lint-files.ts';
import { overallVerdict, REPORT_FORMAT_VERSION, type Verdict } from '../report/types.ts';
import { counted } from '../report/words.ts';
import { baseNameOf } from '../scene/files.ts';
import { complain, OutFolder, print, REPORTS_OF } from './output.ts';
import { withRecording } from './recordings.ts';

interface Linted {
  report: string;
  image: Picture;
  map: Picture;
  details: { map: Picture; shader: string }[];
}

function lintText({ verdict, findings, frames }: LintReport): string {
  const paragraphs = frames.flatMap((frame) =>
    frame.verdict === 'error'
      ? []
      : [
          [
            `${frame.file}: ${frameSentence(frame)}`,
            ...frame.notes.map((note) => `note: ${note}`),
          ].join('\n'),
          ...findings.filter(({ file }) => file === frame.file).map(hazardText),
        ],
  );
  return [...paragraphs, `${verdict.toUpperCase()}: ${counted(findings.length, 'finding')}`].join(
    '\n\n',
  );
}

export async function lintCommand(
  files: string[],
  options: { out?: string; json?: boolean },
): Promise<Verdict | 'usage'> {
  const folder =
    options.out === undefined ? undefined : new OutFolder(options.out, REPORTS_OF.lint);
  const findings: LintReport['findings'] = [];
  const frames: LintReport['frames'] = [];
  const evidence: LintEvidence = { frames: new Map(), details: new Map() };
  let badInput = false;

  const add = (file: string, linted: Linted): void => {
    const { findings: found, ...figures }: LintedFrame & { findings: Hazard[] } = JSON.parse(
      linted.report,
    );
    const under = `frames/${frames.length + 1}-${slug(baseNameOf(file))}`;
    const frame = { file, ...figures, ...(folder && { map: `${under}/map.png` }) };
    const own = found.map((hazard) => ({ file, ...hazard }));
    frames.push(frame);
    findings.push(...own);
    if (!folder) return;
    const map = png(linted.map);
    evidence.frames.set(frame, { image: png(linted.image), map });
    folder.write(`${under}/map.png`, map);
    linted.details.forEach(({ shader, map: reach }, index) => {
      const hazard = own[index] as Hazard;
      const shaderPath = `${under}/finding-${index + 1}.txt`;
      evidence.details.set(hazard, { map: png(reach), shader, shaderPath });
      if (hazard.line !== null) folder.write(shaderPath, shader);
    });
  };
  for (const file of new Set(files)) {
    try {
      add(file, await withRecording(file, (recording): Linted => recording.lint()));
    } catch (error) {
      badInput ||= isInputError(error);
      const reason = isInputError(error) ? messageOf(error) : `${file}: ${messageOf(error)}`;
      frames.push({ file, verdict: 'error', reason });
      complain(reason);
    }
  }

  findings.sort((a, b) => b.pixels - a.pixels);
  const verdict = overallVerdict(frames);
  const report: LintReport = { formatVersion: REPORT_FORMAT_VERSION, verdict, findings, frames };
  folder?.write('report.html', lintHtml(report, evidence));
  folder?.write('report.sarif', json(lintSarif(report, evidence)));
  folder?.write('report.json', json(report));
  if (options.json) process.stdout.write(json(report));
  else if (frames.some((frame) => frame.verdict !== 'error')) print(lintText(report));
  return badInput ? 'usage' : verdict;
}
