import type { VNode } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { inPlace, messageOf } from '../core/errors.ts';
import { compareReports, comparisonTable, parseProbesReport } from '../labs/precision/compare.ts';
import type { ProbeRun, ProbesReport } from '../labs/precision/types.ts';
import { notPassingSentence, probesHtml, runSection } from '../labs/precision/write-up.ts';
import { json } from '../report/files.ts';
import { type Content, html } from '../report/markup.ts';
import { overallVerdict } from '../report/types.ts';
import { checkFileSize } from '../scene/files.ts';
import { PAGE_HEAD } from './engine/protocol.ts';
import { Button, FilePicker } from './fields.tsx';
import { OwnExpression } from './own-expression.tsx';
import { saveFile } from './save-file.ts';
import { activeApi, type PageStore } from './state.ts';
import { Html, useStore } from './view.tsx';

/** What the probes found, for someone who has not read a specification. */
function plainly(run: ProbeRun): string {
  const subject = "this device's shader arithmetic";
  if (run.verdict === 'fail')
    return `Some of ${subject} is less accurate than the standard allows.`;
  if (run.verdict === 'error') return `Some of ${subject} could not be checked.`;
  const but = notPassingSentence(run) && ', apart from the known deviations below';
  return `No check found ${subject} less accurate than the standard allows${but}.`;
}

/** Two files are compared with each other, and one with this device's runs. */
async function compared(files: File[], here: ProbeRun[]): Promise<Content> {
  const sides: ProbeRun[][] = [];
  for (const file of files) {
    checkFileSize(file.name, file.size);
    sides.push((await inPlace(file.name, async () => parseProbesReport(await file.text()))).runs);
  }
  const [first = [], second = here] = sides;
  if (files.length > 2 || second.length === 0)
    throw new Error('Choose two reports, or one once this device has been probed.');
  return compareReports(first, second).map(comparisonTable);
}

export function PrecisionSection({ store }: { store: PageStore }): VNode | null {
  const state = useStore(store);
  const api = activeApi(state);
  const run = api ? state.probes[api] : 'This browser offers no GPU to probe.';
  const findings = useMemo(
    () =>
      typeof run === 'object'
        ? html`<p class="lead">${plainly(run)}</p>${runSection(run)}`
        : run && html`<p>${run}</p>`,
    [run],
  );

  const [comparison, setComparison] = useState<Content>();
  const asked = useRef<File[]>([]);
  const runs = Object.values(state.probes).filter((each) => typeof each === 'object');
  async function compare(files: File[]): Promise<void> {
    asked.current = files;
    setComparison(undefined);
    if (files.length === 0) return;
    const answer = await compared(files, runs).catch(
      (error: unknown) => html`<p class="fail" role="alert">${messageOf(error)}</p>`,
    );
    if (asked.current === files) setComparison(answer);
  }
  function runAgain(): void {
    void compare([]);
    store.set({ probes: {} });
  }

  if (state.section !== 'precision') return null;
  const report: ProbesReport = { ...PAGE_HEAD, verdict: overallVerdict(runs), runs };
  const waiting = html`<p>${state.cancelled ? 'Cancelled.' : 'Running the probes.'}</p>`;
  return (
    <>
      <OwnExpression store={store} />
      <section aria-label="Probes">
        <div class="heading">
          <h2>This device's arithmetic</h2>
          <div class="row">
            <Button id="probe-again" onClick={runAgain}>
              Run again
            </Button>
            {(['json', 'html'] as const).map((format) => (
              <Button
                key={format}
                id={`probes-${format}`}
                disabled={runs.length === 0}
                onClick={() =>
                  saveFile(
                    `probes.${format}`,
                    new Blob([{ json, html: probesHtml }[format](report)]),
                  )
                }
              >
                Report, {format.toUpperCase()}
              </Button>
            ))}
            <FilePicker id="probe-files" accept=".json" onPick={(list) => compare([...list])}>
              Compare reports
            </FilePicker>
          </div>
        </div>
        <Html id="comparison" of={comparison} />
        <Html id="probes" of={findings ?? waiting} />
      </section>
    </>
  );
}
