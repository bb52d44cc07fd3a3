import {
  InputError,
  type InputPlace,
  inPlace,
  isInputError,
  messageOf,
  spanOf,
} from '../core/errors.ts';
import {
  type ComparisonReport,
  compareReports,
  comparisonRows,
  comparisonSentence,
  comparisonTable,
  parseProbesReport,
} from '../labs/precision/compare.ts';
import { readRange } from '../labs/precision/formula.ts';
import { outlineOf } from '../labs/precision/run.ts';
import {
  type Formula,
  functionTablesOf,
  type InputRange,
  LANGUAGES,
  type Outline,
  type ProbeRun,
  type ProbesReport,
} from '../labs/precision/types.ts';
import {
  functionRows,
  notPassingSentence,
  probeRows,
  probesHtml,
  runHeading,
  skippedSentences,
  trialRows,
  trialSentences,
  worstSentence,
} from '../labs/precision/write-up.ts';
import { htmlDocument } from '../report/document.ts';
import { csv, json } from '../report/files.ts';
import { html } from '../report/markup.ts';
import { overallVerdict, REPORT_FORMAT_VERSION, type Verdict } from '../report/types.ts';
import { figure } from '../report/words.ts';
import { textOf } from '../scene/files.ts';
import { type DriverOptions, NO_BROWSER, withDriver } from './driver.ts';
import { readInput, readReport } from './input.ts';
import { complain, OutFolder, print, progress, textTable, VERDICT_FILES } from './output.ts';

export interface ProbesOptions extends DriverOptions {
  expression?: string;
  file?: string;
  range?: InputRange[];
  compare?: string[];
  out?: string;
  json?: boolean;
}

export function parseRange(text: string, earlier: InputRange[] = []): InputRange[] {
  const range = readRange(text);
  if (earlier.some(({ name }) => name === range.name))
    throw new InputError(`${range.name} has two ranges`);
  return [...earlier, range];
}

/** The line that `span` starts in, with carets under it. */
function markedLine(text: string, { from, to }: NonNullable<InputPlace['span']>): string {
  const start = text.slice(0, from).search(/[^\r\n]*$/);
  const [line = ''] = text.slice(start).split(/[\r\n]/);
  const width = Math.max(1, Math.min(to, start + line.length) - from);
  return `\n  ${line.replace(/\s/g, ' ')}\n  ${' '.repeat(from - start)}${'^'.repeat(width)}`;
}

/** Read before a browser starts. Also gives the languages that cannot run it. */
async function formulaOf(options: ProbesOptions): Promise<(Formula & Outline) | undefined> {
  const { expression, file, range: ranges = [], api } = options;
  if (file !== undefined && expression !== undefined)
    throw new InputError('give --expression or --file, not both');
  const text = file === undefined ? expression : await inPlace(file, () => textOf(readInput(file)));
  if (text === undefined) {
    if (ranges.length > 0) throw new InputError('--range needs --expression or --file');
    return undefined;
  }
  const outline = await outlineOf({ text, ranges }).catch((error: unknown) => {
    if (!isInputError(error)) throw error;
    const span = spanOf(error);
    throw new InputError(
      `${file ?? '--expression'}: ${error.message}${span ? markedLine(text, span) : ''}`,
    );
  });
  const refusal = api && outline.refusals[LANGUAGES[api]];
  if (refusal) throw new InputError(`--api ${api} cannot run it. ${refusal}`);
  return { text, ranges, ...outline };
}

function printRun(run: ProbeRun): void {
  print(runHeading(run));
  const { expression, probes } = run;
  if (expression && 'reason' in expression) print(expression.reason);
  else if (expression)
    print(
      [
        textTable(trialRows(expression)),
        ...trialSentences(expression),
        ...expression.reassociations,
      ].join('\n'),
    );
  if (probes) {
    const rows = Object.entries(probes).map(([name, probe]) => [
      'reason' in probe ? name : probe.title,
      probe.verdict,
      'reason' in probe ? probe.reason : probe.outcome,
    ]);
    print(`\n${textTable(rows)}`);
  }
  for (const { title, entries } of functionTablesOf(run)) {
    const rows = entries.map(([name, result]) => [
      name,
      result.verdict,
      ...('reason' in result
        ? ['', '', result.reason]
        : [figure(result.maxAbsError), figure(result.maxUlpError), result.bound]),
    ]);
    print(`\n${textTable([[title, 'Verdict', 'Absolute error', 'ULP', 'Bound'], ...rows])}`);
    for (const [name, result] of entries) {
      if ('worst' in result && result.verdict === 'fail')
        print(
          `${name} is outside its bound on ${result.violations} inputs. ${worstSentence(result)}`,
        );
    }
  }
  print(`\n${run.api}: ${run.verdict.toUpperCase()}. ${notPassingSentence(run)}\n`);
}

async function compare(paths: string[], options: ProbesOptions): Promise<Verdict> {
  const reports: ProbeRun[][] = [];
  for (const path of paths)
    reports.push((await inPlace(path, () => parseProbesReport(readReport(path)))).runs);
  const [first, second] = reports;
  if (!first || !second || paths.length > 2) throw new InputError('--compare takes two reports');
  const comparisons = compareReports(first, second);
  const report = json({
    formatVersion: REPORT_FORMAT_VERSION,
    reports: paths,
    comparisons,
  } satisfies ComparisonReport);
  if (options.out !== undefined) {
    const folder = new OutFolder(options.out, ['comparison.json', 'comparison.html']);
    folder.write('comparison.json', report);
    folder.write(
      'comparison.html',
      htmlDocument(
        'rasterproof probes',
        html`<h1>Two devices</h1><section>${comparisons.map(comparisonTable)}</section>`,
      ),
    );
  }
  if (options.json) process.stdout.write(report);
  for (const comparison of options.json ? [] : comparisons) {
    print(comparison.devices.map((device, index) => `[${index + 1}] ${device}`).join('\n'));
    print(
      `${textTable([['', '[1]', '[2]'], ...comparisonRows(comparison)])}\n${comparisonSentence(comparison)}\n`,
    );
  }
  return 'pass';
}

function measure(formula: Formula | undefined, options: ProbesOptions): Promise<ProbesReport> {
  return withDriver(options, async (driver) => {
    for (const note of driver.notes) progress(`note: ${note}`);
    const runs: ProbeRun[] = [];
    for (const { api, adapter } of driver.devices) {
      progress(`Probing ${api}`);
      runs.push({ api, adapter, ...(await driver.run('probes', { api, formula })) });
    }
    const ran = runs.filter(({ refused }) => !refused);
    const skipped = runs.flatMap(({ api, refused, reason = '' }) =>
      refused ? [{ api, reason }] : [],
    );
    return {
      ...driver.head,
      verdict: overallVerdict(ran),
      ...(ran.length === 0 && { reason: 'No API of this stack can run it.' }),
      runs: ran,
      ...(formula && { skipped }),
    };
  });
}

export async function probesCommand(options: ProbesOptions): Promise<Verdict> {
  const formula = await formulaOf(options);
  if (options.compare && formula) throw new InputError('--compare takes no --expression');
  if (options.compare) return compare(options.compare, options);
  const folder = options.out === undefined ? undefined : new OutFolder(options.out, VERDICT_FILES);
  // Even a run that got nowhere writes its reports, so that no earlier pass is left standing.
  const report = await measure(formula, options).catch((error: unknown): ProbesReport => {
    complain(messageOf(error));
    return { ...NO_BROWSER, verdict: 'error', reason: messageOf(error), runs: [] };
  });
  folder?.write('report.json', json(report));
  folder?.write('report.html', probesHtml(report));
  folder?.write('probes.csv', csv(probeRows(report)));
  folder?.write('functions.csv', csv(functionRows(report)));
  if (options.json) process.stdout.write(json(report));
  else report.runs.forEach(printRun);
  const { runs, skipped = [] } = report;
  const sentences = skippedSentences(report);
  // An API of the text's own language refused it, so the fault is in the text.
  if (runs.length === 0 && skipped.some(({ api }) => !formula?.refusals[LANGUAGES[api]]))
    throw new InputError(sentences.join('\n'));
  for (const sentence of sentences) (options.json ? progress : print)(sentence);
  if (runs.length === 0 && skipped.length > 0) complain(report.reason ?? '');
  return report.verdict;
}
