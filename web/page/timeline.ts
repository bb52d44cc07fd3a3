// Play, pause, step and scrub, and the plots of the spring.

import { type SpringCurves, TICKS_PER_SECOND } from '../core/types.ts';
import { type Content, html } from '../report/markup.ts';
import { lineChart, type Series } from '../report/plot.ts';
import { slider } from './controls.ts';
import { byId, fill, onClick } from './dom.ts';
import type { PageStore, State } from './state.ts';

const SPAN_TICKS = 10 * TICKS_PER_SECOND;
const MAX_TICK = 1_000_000;
const PLOTTED_POINTS = 600;

/** Playback and the plots run this far. */
export function lastTickOf({ tick }: State): number {
  return Math.min(MAX_TICK, Math.max(1, Math.ceil(tick / SPAN_TICKS)) * SPAN_TICKS);
}

function springPlots(curves: SpringCurves | undefined, tick: number): Content {
  if (!curves)
    return html`<p class="quiet">This object rides no spring. Give it a displacement.</p>`;
  const series = (name: string, values: Float64Array): Series => {
    const stride = Math.ceil(values.length / PLOTTED_POINTS);
    const points = Array.from(
      { length: Math.ceil(values.length / stride) },
      (_, i): [number, number] => [(i * stride) / TICKS_PER_SECOND, values[i * stride] ?? 0],
    );
    return { name, points };
  };
  const plot = (title: string, stepped: Float64Array, exact: Float64Array): Content =>
    lineChart({
      title,
      xLabel: 'seconds',
      series: [series('120 steps a second', stepped), series('closed form', exact)],
      marker: { x: tick / TICKS_PER_SECOND, label: `tick ${tick}` },
    });
  return [
    plot('Displacement', curves.displacement, curves.exactDisplacement),
    plot('Energy', curves.energy, curves.exactEnergy),
  ];
}

export function mountTimeline(store: PageStore): void {
  const goTo = (tick: number): void =>
    store.set({ playing: false, tick: Math.max(0, Math.min(MAX_TICK, Math.floor(tick))) });
  const scrub = slider(
    'Tick',
    { min: 0, max: SPAN_TICKS, step: 1 },
    { change: goTo, hold: (dragging) => store.set({ dragging }) },
  );
  byId('scrub').append(scrub.element);
  onClick('step-back', () => goTo(store.state.tick - 1));
  onClick('step-on', () => goTo(store.state.tick + 1));
  onClick('play', () =>
    store.state.playing ? goTo(store.state.tick) : store.set({ playing: true }),
  );

  let frame = 0;
  store.watch(['playing'], ({ playing }) => {
    fill(byId('play'), playing ? 'Pause' : 'Play');
    cancelAnimationFrame(frame);
    if (!playing) {
      store.set({ tick: Math.floor(store.state.tick) });
      return;
    }
    const end = lastTickOf(store.state);
    let before: number | undefined;
    frame = requestAnimationFrame(function advance(now) {
      frame = requestAnimationFrame(advance);
      store.set({
        tick: (store.state.tick + ((now - (before ?? now)) / 1000) * TICKS_PER_SECOND) % end,
      });
      before = now;
    });
  });

  const details = byId<HTMLDetailsElement>('spring-details');
  const plot = (): void => {
    if (details.open)
      fill(byId('spring'), springPlots(store.state.spring, Math.floor(store.state.tick)));
  };
  details.addEventListener('toggle', plot);
  store.watch(['tick', 'spring'], ({ tick }) => {
    scrub.show(Math.floor(tick));
    plot();
  });
}
