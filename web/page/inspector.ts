import { html } from '../report/markup.ts';
import { competitorsTable, pixelCauses, pixelValuesTable } from '../report/sections.ts';
import { byId, fill, onClick } from './dom.ts';
import { fresh, freshRun, type PageStore, type State } from './state.ts';
import { subpixelDrawings } from './subpixel-drawing.ts';
import type { Viewer } from './viewer.ts';
import type { Point } from './viewport.ts';

function worstOf(state: State): Point[] {
  const answer = fresh(state, state.verdict);
  return typeof answer === 'object' ? answer.worst : [];
}

function isTyping({ target }: Event): boolean {
  const typed = 'select, textarea, [contenteditable], [type=text], [type=number]';
  return target instanceof Element && target.closest(typed) !== null;
}

export function mountInspector(store: PageStore, viewer: Viewer): void {
  const rankOf = (state: State): number =>
    worstOf(state).findIndex((pixel) => pixel.join() === state.pixel?.join());
  const jump = (by: 1 | -1): void => {
    const worst = worstOf(store.state);
    const rank = rankOf(store.state);
    const pixel = worst.at(rank < 0 ? 0 : (rank + by) % worst.length);
    if (pixel) viewer.goTo(pixel);
  };
  onClick('next-worst', () => jump(1));
  document.addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event)) return;
    if (event.key.toLowerCase() === 'n') jump(event.shiftKey ? -1 : 1);
  });

  store.watch(['pixel', 'inspected', 'verdict', 'revision', 'glossary'], (state) => {
    const { pixel, inspected, glossary } = state;
    const shown = pixel && inspected;
    const rank = rankOf(state);
    byId<HTMLButtonElement>('next-worst').disabled = worstOf(state).length === 0;
    fill(byId('pixel-title'), [
      shown ? `Pixel ${shown.x}, ${shown.y}` : 'Pixel inspector',
      shown &&
        rank >= 0 &&
        html` <span class="quiet">${rank + 1} of the ${worstOf(state).length} worst</span>`,
    ]);
    byId('pixel').classList.toggle('stale', !freshRun(state));
    fill(
      byId('pixel'),
      shown && glossary
        ? html`${pixelCauses(shown, glossary)}<div class="columns"><div>${subpixelDrawings(shown)}</div>
            <div>${pixelValuesTable(shown)}</div></div>${competitorsTable(shown)}`
        : html`<p class="quiet">Once a frame has been judged, click a pixel to see both values, the bound and the cause.</p>`,
    );
  });
}
