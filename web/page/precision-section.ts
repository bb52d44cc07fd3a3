import { inPlace, messageOf } from '../core/errors.ts';
import { compareReports, comparisonTable, parseProbesReport } from '../labs/precision/compare.ts';
import type { ProbeRun, ProbesReport } from '../labs/precision/types.ts';
import { probesHtml, runSection } from '../labs/precision/write-up.ts';
import { json } from '../report/files.ts';
import { html } from '../report/markup.ts';
import { overallVerdict } from '../report/types.ts';
import { checkFileSize } from '../scene/files.ts';
import { byId, download, fill, onClick } from './dom.ts';
import { PAGE_HEAD } from './engine/protocol.ts';
import { mountOwnExpression } from './own-expression.ts';
import { activeApi, type PageStore, type State } from './state.ts';

function runsOf({ probes }: State): ProbeRun[] {
  return Object.values(probes).filter((run) => typeof run === 'object');
}

/** Two files are compared with each other, and one with this device. */
async function compareFiles(files: File[], state: State): Promise<void> {
  fill(byId('comparison'), '');
  const sides: ProbeRun[][] = [];
  for (const file of files) {
    checkFileSize(file.name, file.size);
    sides.push((await inPlace(file.name, async () => parseProbesReport(await file.text()))).runs);
  }
  const [first = [], second = runsOf(state)] = sides;
  if (files.length > 2 || second.length === 0)
    throw new Error('Choose two reports, or one once this device has been probed.');
  fill(byId('comparison'), compareReports(first, second).map(comparisonTable));
}

export function mountPrecision(store: PageStore): void {
  mountOwnExpression(store);

  store.watch(['probes', 'api', 'devices', 'cancelled'], (state) => {
    const api = activeApi(state);
    const run = api ? state.probes[api] : 'This browser offers no GPU to probe.';
    const waiting = state.cancelled ? 'Cancelled.' : 'Running the probes.';
    fill(
      byId('probes'),
      typeof run === 'object' ? runSection(run) : html`<p>${run ?? waiting}</p>`,
    );
    for (const id of ['probes-json', 'probes-html'])
      byId<HTMLButtonElement>(id).disabled = runsOf(state).length === 0;
  });

  const report = (): ProbesReport => {
    const runs = runsOf(store.state);
    return { ...PAGE_HEAD, verdict: overallVerdict(runs), runs };
  };
  onClick('probe-again', () => {
    fill(byId('comparison'), '');
    store.set({ probes: {} });
  });
  onClick('probes-json', () => download('probes.json', new Blob([json(report())])));
  onClick('probes-html', () => download('probes.html', new Blob([probesHtml(report())])));
  const picker = byId<HTMLInputElement>('probe-files');
  onClick('probes-compare', () => picker.click());
  picker.addEventListener('change', () => {
    const files = [...(picker.files ?? [])];
    picker.value = '';
    compareFiles(files, store.state).catch((error: unknown) =>
      store.set({ notice: messageOf(error) }),
    );
  });
}
