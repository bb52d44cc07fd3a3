import { withCore } from '../core/core.ts';
import type { Size } from '../core/types.ts';
import { runExperiments } from '../labs/experiments/run.ts';
import type { ExperimentsReport } from '../labs/experiments/types.ts';
import {
  cellText,
  experimentSections,
  experimentsSummary,
  PAIR_HEADINGS,
  pairCells,
  writeUps,
} from '../labs/experiments/write-up.ts';
import { htmlDocument, pngFigure, ranOn } from '../report/document.ts';
import { csv, json, png, slug } from '../report/files.ts';
import { html } from '../report/markup.ts';
import { opaqueSubjectOf, type Verdict } from '../report/types.ts';
import { deviceHeading } from './calibrate.ts';
import { type DriverOptions, NO_BROWSER, withDriver } from './driver.ts';
import { complain, OutFolder, print, REPORTS_OF, textTable } from './output.ts';
import { type NamedScene, withScene } from './scenes.ts';

export interface ExperimentsOptions extends DriverOptions {
  size?: Size;
  tick?: number;
  cpu?: boolean;
  out?: string;
  json?: boolean;
}

interface Outcome {
  report: ExperimentsReport;
  pngs: Map<string, Uint8Array>;
}

async function onCpu(loaded: NamedScene, tick: number): Promise<Outcome> {
  const { results, pictures } = await runExperiments(loaded.scene, tick, []);
  return {
    report: {
      ...NO_BROWSER,
      ...opaqueSubjectOf(loaded.name, loaded.summary, tick, 'The experiments draw'),
      devices: [],
      ...results,
    },
    pngs: new Map(Object.entries(pictures).map(([name, picture]) => [name, png(picture)])),
  };
}

function inBrowser(
  loaded: NamedScene,
  tick: number,
  options: ExperimentsOptions,
): Promise<Outcome> {
  return withDriver(options, async (driver) => {
    const { devices, head } = driver;
    await driver.load(loaded.source, options.size);
    const apis = devices.map(({ api }) => api);
    const { results, files } = await driver.run('experiments', {
      apis,
      tick,
      pictures: options.out !== undefined,
    });
    return {
      report: {
        ...head,
        ...opaqueSubjectOf(loaded.name, loaded.summary, tick, 'The experiments draw'),
        devices,
        ...results,
      },
      pngs: new Map(files.map((file) => [file.replace(/\.png$/, ''), driver.take(file)])),
    };
  });
}

function writeFiles(folder: OutFolder, { report, pngs }: Outcome): void {
  folder.write('experiments.json', json(report));
  const pairs: (string | number)[][] = [['Experiment', ...PAIR_HEADINGS, 'Declared gate']];
  for (const { key, rows, plot, pairs: compared } of writeUps(report)) {
    folder.write(`${key}.csv`, csv(rows));
    folder.write(`${key}.svg`, plot.text);
    pairs.push(...compared.map((pair) => [key, ...pairCells(pair), pair.verdict]));
  }
  folder.write('pairs.csv', csv(pairs));
  for (const [name, bytes] of pngs) folder.write(`images/${slug(name)}.png`, bytes);

  const picture = (name: string): ReturnType<typeof pngFigure> | undefined => {
    const bytes = pngs.get(name);
    return bytes && pngFigure(name, bytes);
  };
  const body = html`<h1>Experiments on ${report.scene}</h1>
    <p>${ranOn(report)}.</p>${experimentsSummary(report)}${experimentSections(report, picture)}`;
  folder.write('experiments.html', htmlDocument('rasterproof experiments', body));
}

function printTables(report: ExperimentsReport): void {
  print(`${report.scene}, tick ${report.tick}, ${report.width}x${report.height}`);
  for (const device of report.devices) print(deviceHeading(device, report));
  for (const { title, rows, pairs } of writeUps(report)) {
    const pairRows = pairs.map((pair) => [...pairCells(pair).map(cellText), pair.verdict]);
    print(`\n${title}\n${textTable(rows.map((row) => row.map(cellText)))}`);
    print(`\n${textTable([[...PAIR_HEADINGS, 'Declared gate'], ...pairRows])}`);
  }
  print(`\n${report.verdict.toUpperCase()}: ${report.reason}`);
}

export function experimentsCommand(name: string, options: ExperimentsOptions): Promise<Verdict> {
  const folder =
    options.out === undefined ? undefined : new OutFolder(options.out, REPORTS_OF.experiments);
  return withScene(name, options.size, async (loaded) => {
    const tick = options.tick ?? loaded.summary.ticks[0] ?? 0;
    await withCore((core) => core.checkTick(tick));
    const outcome = await (options.cpu ? onCpu(loaded, tick) : inBrowser(loaded, tick, options));
    const { report } = outcome;
    if (folder) writeFiles(folder, outcome);
    if (options.json) process.stdout.write(json(report));
    else printTables(report);
    if (report.verdict !== 'pass') complain(report.reason);
    return report.verdict;
  });
}
