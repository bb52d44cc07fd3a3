// The panes, with their toolbar and legend.

import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { APIS } from '../core/types.ts';
import { type Content, html } from '../report/markup.ts';
import { swatch } from '../report/sections.ts';
import { API_NAMES, figure } from '../report/words.ts';
import { CHANNELS, type Pictures, VIEWS, type View } from './engine/protocol.ts';
import { Button, Segments, Select, Slider } from './fields.tsx';
import { listenToGestures, type PaneAccess } from './gestures.ts';
import { paintPane } from './pane.ts';
import { activeApi, fresh, isDrawn, type PageStore, type State, WHOLE_IMAGE } from './state.ts';
import { Timeline } from './timeline.tsx';
import { Html, useStore } from './view.tsx';
import { OVERLAY_SCALE, placementOf } from './viewport.ts';

const PLACES = ['First', 'Second', 'Third'];
const CHANNEL_LEGENDS = {
  color: 'Colour is tone-mapped for display; the gates read linear values.',
  id: 'Each object id has its own colour.',
  depth: "Near is bright, over the reference's range.",
  position: "World x, y and z are red, green and blue, over the reference's range.",
};

function isCauseMap(view: View): boolean {
  return view === 'causes' || view === 'ideal-causes';
}

function shownViews({ views, layout }: State): View[] {
  return layout === 'wipe' ? views.slice(0, 2) : views;
}

/** A picture may lag behind a drag. One that compares never stands for another API or verdict. */
function pictureOf(state: State, view: View): Pictures[View] {
  const answer = fresh(state, state.verdict);
  const picture = state.pictures[view];
  if (typeof picture === 'string') return picture;
  if (isCauseMap(view) && typeof answer !== 'object')
    return answer ? 'No frame was judged' : 'Waiting for a verdict';
  const compares = isCauseMap(view) || view === 'difference';
  return compares && state.drawn?.value !== activeApi(state) ? undefined : picture;
}

/** When the only GPU pane left is the other API's, that API is the one to judge and compare. */
function withView(state: State, index: number, view: View): Partial<State> {
  const views = state.views.with(index, view);
  const [api, second] = APIS.filter((each) => shownViews({ ...state, views }).includes(each));
  return api && !second && !state.capture ? { views, api } : { views };
}

function legend(state: State): Content {
  const { glossary, channel, gain } = state;
  const views = shownViews(state);
  const api = activeApi(state);
  const device = api ? API_NAMES[api] : 'GPU';
  const notes = [
    CHANNEL_LEGENDS[channel],
    views.includes('difference') &&
      (channel === 'id'
        ? `Ids that differ between ${device} and the CPU raster are white.`
        : `The difference is |${device} − CPU raster| × ${figure(gain, 9)}; black is none.`),
    views.includes('shadows') && 'Shadows are another lighting model, and are never judged.',
    views.includes('mask') &&
      'Yellow pixels lie within 1 px of an edge, and the interior gate leaves them out.',
    state.edgeBox && 'Dots are sample points, and lines are snapped triangle edges.',
  ];
  return [
    glossary && views.some(isCauseMap) && glossary.causes.map(({ name }) => swatch(glossary, name)),
    html`<span>${notes.filter(Boolean).join(' ')}</span>`,
  ];
}

function Pane(props: { store: PageStore; index: number; access: PaneAccess }): VNode {
  const { store, index, access } = props;
  const state = useStore(store);
  const canvas = useRef<HTMLCanvasElement>(null);
  const wiping = state.layout === 'wipe';
  const hidden = wiping && index > 0;
  const views = wiping ? shownViews(state) : state.views.slice(index, index + 1);
  const found = views.map((view) => pictureOf(state, view));

  useLayoutEffect(() => {
    if (!canvas.current) return;
    listenToGestures(canvas.current, store, access);
    if (index > 0) return;
    const observer = new ResizeObserver(([entry]) => store.set({ paneSize: entry?.contentRect }));
    observer.observe(canvas.current);
    return () => observer.disconnect();
  }, []);

  // The painting is done once for each frame of the screen, on the state as it is by then.
  const latest = useRef(found);
  latest.current = found;
  const due = useRef(false);
  const { viewport, wipe, pixel, paneSize, summary } = state;
  const edges = fresh(state, state.edges);
  useLayoutEffect(() => {
    if (hidden || due.current) return;
    due.current = true;
    requestAnimationFrame(() => {
      due.current = false;
      const bitmaps = latest.current.map((each) => (typeof each === 'string' ? undefined : each));
      if (canvas.current) paintPane(canvas.current, bitmaps, placementOf(store.state), store.state);
    });
  }, [found[0], found[1], wiping, viewport, wipe, pixel, paneSize, summary, edges]);

  const api = activeApi(state);
  const compares = views.some((view) => view === 'difference' || isCauseMap(view));
  const behind = state.cancelled && !isDrawn(state);
  return (
    <div class="pane" hidden={hidden}>
      <canvas
        ref={canvas}
        tabIndex={0}
        role="img"
        class={behind ? 'stale' : undefined}
        aria-label={views.map((view) => VIEWS[view]).join(' and ')}
      />
      {compares && api && <span class="tag">{API_NAMES[api]} vs CPU</span>}
      <p>{found.find((picture) => typeof picture === 'string')}</p>
    </div>
  );
}

export function Viewer({ store }: { store: PageStore }): VNode {
  const state = useStore(store);
  const { summary, viewport } = state;
  const wiping = state.layout === 'wipe';
  const aspect = summary ? Math.max(0.75, Math.min(2, summary.width / summary.height)) : 1;

  // Zoomed in, a drag is most likely meant to pan.
  const [tool, setTool] = useState<'orbit' | 'pan'>('orbit');
  const zoomed = viewport.zoom > 1;
  useLayoutEffect(() => setTool(zoomed ? 'pan' : 'orbit'), [zoomed]);
  const toolNow = useRef(tool);
  toolNow.current = tool;
  const access = { placement: () => placementOf(store.state), tool: () => toolNow.current };

  const placement = placementOf(state);
  const edgeBox =
    placement && placement.scale >= OVERLAY_SCALE ? placement.visibleBox() : undefined;
  useLayoutEffect(() => store.set({ edgeBox }), [edgeBox?.join()]);
  const zoom = (factor: number): void =>
    store.set({ viewport: placement?.centred(state.pixel, factor) ?? WHOLE_IMAGE });

  return (
    <section id="viewer" aria-label="Views">
      <div class="toolbar" id="looks">
        <Segments
          id="channel"
          label="Channel"
          options={CHANNELS}
          value={state.channel}
          onChange={(channel) => store.set({ channel })}
        />
        <Segments
          id="layout"
          label="Layout"
          options={{ side: 'Side by side', wipe: 'Wipe' }}
          value={state.layout}
          onChange={(layout) => store.set({ layout })}
        />
        <Segments<typeof tool>
          id="tool"
          label="Dragging"
          options={{ orbit: 'Orbit', pan: 'Pan' }}
          value={tool}
          onChange={setTool}
        />
        <div class="row">
          <Button id="zoom-out" aria-label="Zoom out" onClick={() => zoom(0.5)}>
            −
          </Button>
          <Button id="zoom-in" aria-label="Zoom in" onClick={() => zoom(2)}>
            +
          </Button>
          <Button id="zoom-fit" onClick={() => store.set({ viewport: WHOLE_IMAGE })}>
            Fit
          </Button>
        </div>
        <div id="gain">
          <Slider
            label="Gain"
            range={{ min: 1, max: 1e9, logarithmic: true, step: 0.25 }}
            value={state.gain}
            onChange={(value) => store.set({ gain: Math.max(1, Math.min(1e30, value)) })}
          />
        </div>
      </div>
      <div id="panes" data-layout={state.layout} style={{ '--aspect': aspect.toFixed(1) }}>
        {PLACES.slice(0, wiping ? 2 : 3).map((place, index) => (
          <Select
            key={place}
            label={`${place} view`}
            options={VIEWS}
            value={state.views[index]}
            onChange={(view) => store.set(withView(store.state, index, view))}
          />
        ))}
        {PLACES.map((place, index) => (
          <Pane key={place} store={store} index={index} access={access} />
        ))}
      </div>
      <div id="wipe" hidden={!wiping}>
        <Slider
          label="Wipe at"
          range={{ min: 0, max: 1 }}
          value={state.wipe}
          onChange={(value) => store.set({ wipe: Math.max(0, Math.min(1, value)) })}
        />
      </div>
      <Html id="legend" of={legend(state)} />
      {!state.capture && <Timeline store={store} />}
    </section>
  );
}
