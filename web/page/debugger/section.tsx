// The Recordings section: a frame debugger.

import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors.ts';
import { notesList } from '../../report/sections.ts';
import { count, counted } from '../../report/words.ts';
import { Button, Menu } from '../fields.tsx';
import type { PageStore } from '../state.ts';
import { Html, useStore } from '../view.tsx';
import { useAnswer } from './answers.ts';
import type { OpenRecording } from './choices.ts';
import { type Frame, imageOf } from './frame.ts';
import { change, close, library, loadLibrary, show } from './library.ts';
import { Failure } from './parts.tsx';
import { PicturePanel } from './picture-panel.tsx';
import type { Outline } from './protocol.ts';
import { replayer } from './replayer.ts';
import { StepList } from './step-list.tsx';
import { StepPanel } from './step-panel.tsx';
import './debugger.css';

const API_WORDS: Record<string, string> = { webgl: 'WebGL', webgl2: 'WebGL2', webgpu: 'WebGPU' };
/** A replay that ends sooner than this shows no progress, which would only flicker. */
const PROGRESS_DELAY_MS = 300;

function Progress(): VNode | null {
  const { busy, share } = useStore(replayer.activity);
  const [isLate, setIsLate] = useState(false);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setIsLate(busy), busy ? PROGRESS_DELAY_MS : 0);
    return () => clearTimeout(timer);
  }, [busy]);
  if (!busy || !isLate) return null;
  return (
    <div class="replaying">
      <progress key={share === undefined} aria-label="Replaying" value={share} /> Replaying
      <Button onClick={() => replayer.stop()}>Stop</Button>
    </div>
  );
}

function summaryOf(outline: Outline): string {
  const { api, passes, draws, steps, canvas } = outline;
  const { width, height } = imageOf(outline, { image: canvas });
  const dispatches = steps.filter(({ action }) => action === 'dispatch').length;
  return [
    `${API_WORDS[api]} at ${width}×${height}`,
    `${count(passes.length)} ${passes.length === 1 ? 'pass' : 'passes'}`,
    counted(draws, 'draw'),
    ...(dispatches > 0
      ? [`${count(dispatches)} ${dispatches === 1 ? 'dispatch' : 'dispatches'}`]
      : []),
  ].join(', ');
}

function EditedNotice({ frame }: { frame: Frame }): VNode {
  const names = [...new Set(frame.chosen.edits.map(({ name }) => name))];
  return (
    <div class="edited" role="status" hidden={names.length === 0}>
      {names.length > 0 && (
        <>
          <span>
            <b>This is no longer the recorded frame.</b> You have changed {names.join(', ')}.
          </span>
          <Button onClick={() => frame.choose({ edits: [] })}>Restore the recorded frame</Button>
        </>
      )}
    </div>
  );
}

function Recording(props: Omit<Frame, 'outline'> & { others: OpenRecording[] }): VNode {
  const { chosen, choose, others } = props;
  const { value, earlier, error } = useAnswer({ id: chosen.id }, 'outline', (replay) =>
    replay.outline(),
  );
  // Each recording has a component of its own, so an earlier outline is this one's too.
  const outline = value ?? earlier;
  if (error !== undefined) return <Failure error={`${chosen.name}: ${error}`} />;
  if (!outline) return <p class="quiet">Opening {chosen.name}…</p>;
  const frame = { chosen, outline, choose };
  return (
    <>
      <p id="frame-summary">{summaryOf(outline)}</p>
      <Html of={notesList(outline.warnings)} />
      <div class="debugger" data-view={chosen.view}>
        <StepList frame={frame} />
        <PicturePanel frame={frame} others={others} />
        <StepPanel frame={frame} />
      </div>
      <EditedNotice frame={frame} />
    </>
  );
}

export function Recordings(props: {
  store: PageStore;
  onPick(files: FileList): void;
}): VNode | null {
  const { store, onPick } = props;
  const { section } = useStore(store);
  const { open, loaded, unkept } = useStore(library);
  const picker = useRef<HTMLInputElement>(null);
  if (section !== 'recordings') return null;
  void loadLibrary();
  if (!loaded) return null;

  const others = open.toSorted((a, b) => a.shownAt - b.shownAt);
  const chosen = others.pop();
  return (
    <>
      <div class="toolbar">
        {chosen && (
          <Menu
            label="Recording"
            value={chosen.id}
            options={Object.fromEntries(open.map(({ id, name }) => [id, name]))}
            onChange={show}
          />
        )}
        <div class="row">
          <Button class={chosen ? undefined : 'primary'} onClick={() => picker.current?.click()}>
            Open recordings
          </Button>
          {chosen && <Button onClick={() => close(chosen.id)}>Close</Button>}
        </div>
        <input
          ref={picker}
          id="recording-files"
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            if (currentTarget.files?.length) onPick(currentTarget.files);
            currentTarget.value = '';
          }}
        />
      </div>
      <Progress />
      {unkept !== undefined && (
        <p class="error" role="alert">
          This browser does not let the page keep your recordings ({messageOf(unkept)}), so a reload
          will lose them.
        </p>
      )}
      {chosen ? (
        <Recording
          key={chosen.id}
          chosen={chosen}
          choose={(patch) => change(chosen.id, patch)}
          others={others}
        />
      ) : (
        <section aria-label="About recordings">
          <h2>Why is this pixel that colour?</h2>
          <p>
            Drop a <code>.rprec</code> file here to step through its draws, follow one pixel, and
            read a shader's values line by line. Drop two to see what changed between them.
          </p>
          <p class="quiet">
            Make one with <code>recordFrame</code> in a Playwright test. It is replayed in this
            browser, and goes nowhere else.
          </p>
        </section>
      )}
    </>
  );
}
