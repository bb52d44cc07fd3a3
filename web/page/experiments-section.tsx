import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { experimentSections, experimentsSummary } from '../labs/experiments/write-up.ts';
import { json } from '../report/files.ts';
import { html } from '../report/markup.ts';
import type { ExperimentsAnswer } from './engine/protocol.ts';
import { Button } from './fields.tsx';
import { saveFile } from './save-file.ts';
import { fresh, type PageStore } from './state.ts';
import { Html, useStore } from './view.tsx';

function Results({ answer: { report, pngs } }: { answer: ExperimentsAnswer }): VNode {
  const urls = useMemo(
    () => new Map(Object.entries(pngs).map(([name, png]) => [name, URL.createObjectURL(png)])),
    [pngs],
  );
  useEffect(
    () => () => {
      for (const url of urls.values()) URL.revokeObjectURL(url);
    },
    [urls],
  );
  const sections = useMemo(
    () =>
      experimentSections(
        report,
        (name) =>
          urls.has(name) &&
          html`<figure><img alt="" src="${urls.get(name)}"><figcaption>${name}</figcaption></figure>`,
      ),
    [report, urls],
  );
  return (
    <>
      <section>
        <div class="heading">
          <h2>One variable at a time</h2>
          <Button onClick={() => saveFile('experiments.json', new Blob([json(report)]))}>
            Download JSON
          </Button>
        </div>
        <p>
          Each experiment changes one rule of drawing, and counts the pixels that change with it.
        </p>
        <Html of={experimentsSummary(report)} />
      </section>
      <Html class="stack" of={sections} />
    </>
  );
}

export function ExperimentsSection({ store }: { store: PageStore }): VNode | null {
  const state = useStore(store);
  if (state.section !== 'experiments') return null;
  const answer = fresh(state, state.experiments);
  if (typeof answer === 'object') return <Results answer={answer} />;
  const waiting = state.cancelled
    ? 'Cancelled. Choose a scene to run them again.'
    : 'Running the experiments.';
  return (
    <section>
      <p>{answer === undefined ? waiting : `The experiments could not run: ${answer}`}</p>
    </section>
  );
}
