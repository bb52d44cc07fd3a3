// Play, pause, step and scrub, and the plots of the spring.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { type SpringCurves, TICKS_PER_SECOND } from '../core/types.ts';
import { type Content, html } from '../report/markup.ts';
import { lineChart, type Series } from '../report/plot.ts';
import { Button, Slider } from './fields.tsx';
import { lastTickOf, MAX_TICK, type PageStore, SPAN_TICKS } from './state.ts';
import { Html, useStore } from './view.tsx';

const PLOTTED_POINTS = 600;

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

/** Moves the tick on while the scene plays. */
export function keepTime(store: PageStore): void {
  let frame = 0;
  store.watch(['playing'], ({ playing }) => {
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
}

export function Timeline({ store }: { store: PageStore }): VNode {
  const { tick, playing } = useStore(store);
  const goTo = (to: number): void =>
    store.set({ playing: false, tick: Math.max(0, Math.min(MAX_TICK, Math.floor(to))) });
  return (
    <div class="toolbar" id="time">
      <div class="row">
        <Button id="play" onClick={() => store.set({ playing: !playing })}>
          {playing ? 'Pause' : 'Play'}
        </Button>
        <Button id="step-back" onClick={() => goTo(tick - 1)}>
          Step back
        </Button>
        <Button id="step-on" onClick={() => goTo(tick + 1)}>
          Step on
        </Button>
      </div>
      <div id="scrub">
        <Slider
          label="Tick"
          range={{ min: 0, max: SPAN_TICKS, step: 1 }}
          value={Math.floor(tick)}
          onChange={goTo}
          onHold={(dragging) => store.set({ dragging })}
        />
      </div>
    </div>
  );
}

export function SpringPlots({ store }: { store: PageStore }): VNode {
  const { spring, tick, sceneError, capture } = useStore(store);
  const [open, setOpen] = useState(false);
  const plots = sceneError
    ? html`<p class="quiet">The scene has a mistake.</p>`
    : open && springPlots(spring, Math.floor(tick));
  return (
    <details
      id="spring-details"
      hidden={Boolean(capture)}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>Spring and energy</summary>
      <Html id="spring" class="columns" of={plots} />
    </details>
  );
}
