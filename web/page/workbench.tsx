// The section in which a scene is edited and verified.

import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { messageOf } from '../core/errors.ts';
import { Downloads } from './downloads.tsx';
import type { Editor } from './editor.ts';
import type { EngineClient } from './engine/client.ts';
import { Button, Segments } from './fields.tsx';
import { Inspector } from './inspector.tsx';
import type { Opener } from './opening.ts';
import { Sliders } from './sliders.tsx';
import { type PageStore, sceneErrorOf } from './state.ts';
import { SpringPlots } from './timeline.tsx';
import { Gates, Verdict } from './verdict.tsx';
import { Steady, useStore } from './view.tsx';
import { Viewer } from './viewer.tsx';

interface Props {
  store: PageStore;
  client: EngineClient;
  opener: Opener;
}

function EditPanel({ store, opener }: Props): VNode {
  const state = useStore(store);
  const { editWith, capture } = state;
  const error = sceneErrorOf(state);
  const line = error?.span && error.json.slice(0, error.span.from).split(/\r\n?|\n/).length;

  // The editor is large, so it is fetched when it is first needed.
  const holder = useRef<HTMLDivElement>(null);
  const editor = useRef<Promise<Editor | undefined> | undefined>(undefined);
  const load = (): Promise<Editor | undefined> => {
    editor.current ??= import('./editor.ts').then(
      ({ mountEditor }) => (holder.current ? mountEditor(holder.current, store) : undefined),
      (failure: unknown) => {
        editor.current = undefined;
        store.set({ notice: `The editor could not be loaded: ${messageOf(failure)}` });
        return undefined;
      },
    );
    return editor.current;
  };
  useEffect(() => {
    if (editWith === 'json') void load();
  }, [editWith]);
  async function goToError(): Promise<void> {
    store.set({ editWith: 'json' });
    const loaded = await load();
    requestAnimationFrame(() => loaded?.goToError());
  }

  return (
    <section id="edit" aria-label="Edit the scene" hidden={Boolean(capture)}>
      <div class="heading">
        <Segments
          id="edit-with"
          label="Edit with"
          options={{ sliders: 'Sliders', json: 'JSON' }}
          value={editWith}
          onChange={(chosen) => store.set({ editWith: chosen })}
        />
        <Button id="reset" onClick={() => opener.reset()}>
          Reset
        </Button>
      </div>
      <Steady waiting={state.dragging || (state.sceneError !== undefined && !error)}>
        <p id="scene-error" class="fail" role="alert" hidden={!error || state.dragging}>
          {error?.message} {line && <Button onClick={goToError}>Go to line {line}</Button>}
        </p>
      </Steady>
      <div id="sliders" hidden={editWith !== 'sliders'}>
        <Sliders store={store} />
      </div>
      <div id="editor" ref={holder} hidden={editWith !== 'json'} />
    </section>
  );
}

export function Workbench(props: Props): VNode {
  const { store, client, opener } = props;
  const forget = (): void => {
    if (confirm('Delete every file and edit that this page has kept in this browser?'))
      opener.forget();
  };
  return (
    <>
      <div class="stack">
        <Verdict store={store} />
        <Viewer store={store} />
        <Inspector store={store} />
        <section aria-label="Details">
          <details>
            <summary>Gates, causes and controls</summary>
            <Gates store={store} />
          </details>
          <SpringPlots store={store} />
          <details>
            <summary>Keys</summary>
            <p>
              On an image: arrows move the inspected pixel, <kbd>Shift</kbd> with arrows orbits,{' '}
              <kbd>+</kbd> and <kbd>−</kbd> zoom, <kbd>0</kbd> fits. Anywhere: <kbd>N</kbd> jumps to
              the next worst pixel, and <kbd>Shift</kbd> <kbd>N</kbd> back.
            </p>
          </details>
          <details>
            <summary>Your files</summary>
            <p>Your files and edits are kept in this browser, and nothing is uploaded.</p>
            <p>
              <Button onClick={forget}>Forget my files and edits</Button>
            </p>
          </details>
          <Downloads store={store} client={client} />
        </section>
      </div>
      <EditPanel {...props} />
    </>
  );
}
