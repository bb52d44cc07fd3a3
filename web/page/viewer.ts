// The panes, with their toolbar and legend.

import { type Content, html } from '../report/markup.ts';
import { swatch } from '../report/sections.ts';
import { figure } from '../report/words.ts';
import { options, segments, slider } from './controls.ts';
import { byId, create, fill, find, onClick } from './dom.ts';
import { CHANNELS, VIEWS, type View } from './engine/protocol.ts';
import { listenToGestures } from './gestures.ts';
import { paintPane } from './pane.ts';
import { freshRun, type PageStore, type State, WHOLE_IMAGE } from './state.ts';
import { OVERLAY_SCALE, Placement, type Point } from './viewport.ts';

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

function legend(state: State): Content {
  const { glossary, channel, gain } = state;
  const views = shownViews(state);
  const notes = [
    CHANNEL_LEGENDS[channel],
    views.includes('difference') &&
      (channel === 'id'
        ? 'Ids that differ are white.'
        : `The difference is |GPU − CPU raster| × ${figure(gain, 9)}; black is none.`),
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

export interface Viewer {
  /** Inspects a pixel, zoomed in far enough to see its edges. */
  goTo(pixel: Point): void;
}

export function mountViewer(store: PageStore): Viewer {
  const holder = byId('panes');
  const menus = PLACES.map((place, index) => {
    const select = create(
      html`<select aria-label="${place} view">${options(VIEWS)}</select>`,
    ) as HTMLSelectElement;
    select.addEventListener('change', () =>
      store.set({ views: store.state.views.with(index, select.value as View) }),
    );
    return select;
  });
  const panes = PLACES.map(() =>
    create(html`<div class="pane"><canvas tabindex="0" role="img"></canvas><p></p></div>`),
  );
  holder.append(...menus, ...panes);

  let paneSize = { width: 0, height: 0 };
  const placement = (): Placement | undefined => {
    const { summary, viewport } = store.state;
    return summary && paneSize.width > 0 ? new Placement(viewport, summary, paneSize) : undefined;
  };

  function paint(): void {
    const { state } = store;
    const now = placement();
    const views = shownViews(state);
    panes.forEach((pane, index) => {
      const own = state.layout === 'wipe' ? views : views.slice(index, index + 1);
      const found = own.map((view) => state.pictures[view]);
      const canvas = find<HTMLCanvasElement>(pane, 'canvas');
      const stale = own.some(isCauseMap) && !freshRun(state);
      canvas.ariaLabel = own.map((view) => VIEWS[view]).join(' and ');
      canvas.classList.toggle('stale', stale);
      fill(
        find(pane, 'p'),
        found.find((picture) => typeof picture === 'string') ?? (stale && 'Waiting for a verdict'),
      );
      const bitmaps = found.map((picture) => (typeof picture === 'string' ? undefined : picture));
      if (now && !pane.hidden) paintPane(canvas, bitmaps, now, state);
    });
    const edgeBox = now && now.scale >= OVERLAY_SCALE ? now.visibleBox() : undefined;
    if (edgeBox?.join() !== state.edgeBox?.join()) store.set({ edgeBox });
  }

  let due = false;
  const paintSoon = (): void => {
    if (due) return;
    due = true;
    requestAnimationFrame(() => {
      due = false;
      paint();
    });
  };
  new ResizeObserver(([entry]) => {
    paneSize = entry?.contentRect ?? paneSize;
    paint();
  }).observe(find(holder, '.pane'));

  let tool: 'orbit' | 'pan' = 'orbit';
  const tools = segments(byId('tool'), { orbit: 'Orbit', pan: 'Pan' }, (chosen) => {
    tool = chosen;
  });
  // Zoomed in, a drag is most likely meant to pan.
  let zoomed: boolean | undefined;
  store.watch(['viewport'], ({ viewport }) => {
    if (zoomed === viewport.zoom > 1) return;
    zoomed = viewport.zoom > 1;
    tool = zoomed ? 'pan' : 'orbit';
    tools.show(tool);
  });
  for (const canvas of holder.querySelectorAll('canvas'))
    listenToGestures(canvas, store, { placement, tool: () => tool });

  const zoom = (factor: number): void =>
    store.set({ viewport: placement()?.centred(store.state.pixel, factor) ?? WHOLE_IMAGE });
  onClick('zoom-in', () => zoom(2));
  onClick('zoom-out', () => zoom(0.5));
  onClick('zoom-fit', () => store.set({ viewport: WHOLE_IMAGE }));

  const channels = segments(byId('channel'), CHANNELS, (channel) => store.set({ channel }));
  const layouts = segments(byId('layout'), { side: 'Side by side', wipe: 'Wipe' }, (layout) =>
    store.set({ layout }),
  );
  const gain = slider(
    'Gain',
    { min: 1, max: 1e9, logarithmic: true, step: 0.25 },
    { change: (value) => store.set({ gain: Math.max(1, value) }) },
  );
  const wipe = slider(
    'Wipe at',
    { min: 0, max: 1 },
    { change: (value) => store.set({ wipe: Math.max(0, Math.min(1, value)) }) },
  );
  byId('gain').append(gain.element);
  byId('wipe').append(wipe.element);

  store.watch(['views', 'layout', 'channel', 'gain', 'wipe', 'glossary', 'edgeBox'], (state) => {
    const wiping = state.layout === 'wipe';
    channels.show(state.channel);
    layouts.show(state.layout);
    gain.show(state.gain);
    wipe.show(state.wipe);
    holder.dataset.layout = state.layout;
    byId('wipe').hidden = !wiping;
    for (const [index, select] of menus.entries()) {
      select.value = state.views[index] ?? '';
      select.hidden = wiping && index > 1;
    }
    for (const pane of panes.slice(1)) pane.hidden = wiping;
    fill(byId('legend'), legend(state));
  });
  store.watch(['summary'], ({ summary }) => {
    const aspect = summary ? Math.max(0.75, Math.min(2, summary.width / summary.height)) : 1;
    holder.style.setProperty('--aspect', aspect.toFixed(1));
  });
  store.watch(
    ['pictures', 'views', 'layout', 'wipe', 'viewport', 'pixel', 'edges', 'revision', 'verdict'],
    paintSoon,
  );

  return {
    goTo(pixel) {
      const now = placement();
      const viewport = now?.centred(pixel, Math.max(1, (2 * OVERLAY_SCALE) / now.scale));
      store.set({ pixel, viewport: viewport ?? WHOLE_IMAGE });
    },
  };
}
