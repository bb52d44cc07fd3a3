// What surrounds every section: the navigation, the progress display and notices.

import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { EngineClient } from './engine/client.ts';
import { Button } from './fields.tsx';
import type { Opener } from './opening.ts';
import { type PageStore, SECTIONS } from './state.ts';
import { useStore } from './view.tsx';

/** Work that ends sooner than this shows no progress, which would only flicker. */
const PROGRESS_DELAY_MS = 300;

export function Navigation({ store }: { store: PageStore }): VNode[] {
  const state = useStore(store);
  return SECTIONS.map((section) => (
    <Button
      key={section}
      aria-current={state.section === section}
      onClick={() => store.set({ section, playing: false })}
    >
      {section === 'verify' ? 'Workbench' : section.charAt(0).toUpperCase() + section.slice(1)}
    </Button>
  ));
}

export function Progress({ store, client }: { store: PageStore; client: EngineClient }): VNode {
  const { progress, opening, dragging, playing, pictures } = useStore(store);
  const step = opening ? `Opening ${opening}` : progress;
  const [slow, setSlow] = useState(false);
  // While the scene moves, each new picture shows that the work goes on.
  const lastSign = (dragging || playing) && pictures;
  useEffect(() => {
    setSlow(false);
    const timer = step && setTimeout(() => setSlow(true), PROGRESS_DELAY_MS);
    return () => clearTimeout(timer);
  }, [Boolean(step), lastSign]);

  function cancel(): void {
    client.cancel();
    // The judged frame went with the worker.
    store.set({ revision: store.state.revision + 1, playing: false });
    store.set({ cancelled: true });
  }
  return (
    <div id="progress" hidden={!step || !slow}>
      <progress aria-label="Working" />
      <span id="progress-step">{step}</span>
      <Button id="cancel" onClick={cancel}>
        Cancel
      </Button>
    </div>
  );
}

export function Notices({ store, opener }: { store: PageStore; opener: Opener }): VNode {
  const { notice, mendable, hint, unkept, earlierEdits, source, section } = useStore(store);
  return (
    <>
      <div id="notice" class="notice" role="alert" hidden={!notice}>
        <span id="notice-text">{notice}</span>
        {notice && notice === mendable && (
          <Button onClick={() => opener.mend()}>Show in the editor</Button>
        )}
        <Button id="dismiss" onClick={() => store.set({ notice: undefined })}>
          Dismiss
        </Button>
      </div>
      <div id="unkept" class="notice" role="alert" hidden={!unkept}>
        <span>{unkept}</span>
        <Button onClick={() => store.set({ unkept: undefined })}>Dismiss</Button>
      </div>
      <div id="hint" class="notice" role="status" hidden={!hint}>
        <span>{hint}</span>
        <Button onClick={() => store.set({ hint: undefined })}>OK</Button>
      </div>
      <div id="earlier" class="notice" role="status" hidden={!earlierEdits || section !== 'verify'}>
        <span>{earlierEdits && `You have other edits to ${source.entry} from earlier.`}</span>
        <Button onClick={() => opener.bringBackEarlierEdits()}>Bring them back</Button>
        <Button onClick={() => opener.dropEarlierEdits()}>Drop them</Button>
      </div>
    </>
  );
}
