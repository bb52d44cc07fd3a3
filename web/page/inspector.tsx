import type { VNode } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { html } from '../report/markup.ts';
import { competitorsTable, pixelCauses, pixelValuesTable } from '../report/sections.ts';
import { Button } from './fields.tsx';
import { fresh, type PageStore, type State } from './state.ts';
import { subpixelDrawings } from './subpixel-drawing.ts';
import { Html, Steady, useStore } from './view.tsx';
import { OVERLAY_SCALE, type Point, placementOf } from './viewport.ts';

function worstOf(state: State): Point[] {
  const answer = fresh(state, state.verdict);
  return typeof answer === 'object' ? answer.worst : [];
}

function rankOf(state: State, pixel: Point | undefined): number {
  return worstOf(state).findIndex((each) => each.join() === pixel?.join());
}

/** Inspects the next or the previous of the worst pixels, zoomed in far enough to see its edges. */
function jump(store: PageStore, by: 1 | -1): void {
  const { state } = store;
  const worst = worstOf(state);
  const rank = rankOf(state, state.pixel);
  const pixel = worst.at(rank < 0 ? 0 : (rank + by) % worst.length);
  const now = placementOf(state);
  if (pixel && now)
    store.set({
      pixel,
      viewport: now.centred(pixel, Math.max(1, (2 * OVERLAY_SCALE) / now.scale)),
    });
}

function onKey(event: KeyboardEvent, store: PageStore): void {
  const { target, key, ctrlKey, metaKey, altKey, shiftKey } = event;
  if (key?.toLowerCase() !== 'n' || ctrlKey || metaKey || altKey) return;
  const typing = 'textarea, [contenteditable], [type=text], [type=number]';
  if (store.state.section !== 'verify' || (target instanceof Element && target.closest(typing)))
    return;
  // A menu that has the focus would take the key for the start of an option's name.
  event.preventDefault();
  jump(store, shiftKey ? -1 : 1);
}

export function Inspector({ store }: { store: PageStore }): VNode {
  const state = useStore(store);
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event, store);
    document.addEventListener('keydown', listener);
    return () => document.removeEventListener('keydown', listener);
  }, [store]);

  const { pixel, glossary } = state;
  const shown = pixel && fresh(state, state.inspected);
  const worst = worstOf(state).length;
  const rank = shown ? rankOf(state, [shown.x, shown.y]) : -1;
  const findings = useMemo(
    () =>
      shown && glossary
        ? html`${pixelCauses(shown, glossary)}<div class="columns"><div>${subpixelDrawings(shown)}</div>
            <div>${pixelValuesTable(shown)}</div></div>${competitorsTable(shown)}`
        : html`<p class="quiet">Once this frame has been judged, click a pixel to see both values, the bound and the cause.</p>`,
    [shown, glossary],
  );
  const failed = typeof fresh(state, state.verdict) === 'string';
  return (
    <section id="inspector" aria-label="Pixel inspector">
      <div class="heading">
        <h2 id="pixel-title">
          {shown ? `Pixel ${shown.x}, ${shown.y}` : 'Pixel inspector'}
          {rank >= 0 && <span class="quiet">{` ${rank + 1} of the ${worst} worst`}</span>}
        </h2>
        <Button
          id="next-worst"
          aria-keyshortcuts="n"
          disabled={worst === 0}
          onClick={() => jump(store, 1)}
        >
          Next worst pixel <kbd>N</kbd>
        </Button>
      </div>
      <Steady waiting={Boolean(pixel) && !shown && !failed}>
        <Html id="pixel" of={findings} />
      </Steady>
    </section>
  );
}
