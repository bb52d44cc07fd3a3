// What the mouse, fingers and keys do on a pane.

import { editScene, orbit } from './scene-edits.ts';
import { type PageStore, WHOLE_IMAGE } from './state.ts';
import type { Placement, Point } from './viewport.ts';

const CLICK_SLOP_PX = 4;
const WIPE_GRIP_PX = 12;
const RADIANS_PER_PX = 0.008;
const ARROWS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export interface PaneAccess {
  placement(): Placement | undefined;
  /** What a plain drag does. */
  tool(): 'orbit' | 'pan';
}

function turn(store: PageStore, rightPx: number, downPx: number): void {
  if (store.state.typed) return;
  editScene(store, ({ camera }) =>
    orbit(camera, -rightPx * RADIANS_PER_PX, downPx * RADIANS_PER_PX),
  );
}

function within({ image }: Placement, [x, y]: Point): Point | undefined {
  return x >= 0 && y >= 0 && x < image.width && y < image.height
    ? [Math.floor(x), Math.floor(y)]
    : undefined;
}

function distance(a: Point, b: Point): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

function halfway(a: Point, b: Point): Point {
  return [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
}

function listenToPointers(canvas: HTMLCanvasElement, store: PageStore, pane: PaneAccess): void {
  const pointers = new Map<number, Point>();
  let action: 'click' | 'orbit' | 'pan' | 'wipe' = 'click';

  canvas.addEventListener('pointerdown', (event) => {
    if (event.button === 2) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    const { layout, wipe } = store.state;
    const onWipe =
      layout === 'wipe' && Math.abs(event.offsetX - wipe * canvas.clientWidth) < WIPE_GRIP_PX;
    if (pointers.size > 1 || event.shiftKey || event.button === 1) action = 'pan';
    else action = onWipe ? 'wipe' : 'click';
  });

  canvas.addEventListener('pointermove', (event) => {
    const from = pointers.get(event.pointerId);
    const placement = pane.placement();
    const to: Point = [event.offsetX, event.offsetY];
    if (!from || !placement || (action === 'click' && distance(from, to) < CLICK_SLOP_PX)) return;
    if (action === 'click') action = pane.tool();
    pointers.set(event.pointerId, to);

    const other = [...pointers.values()].find((point) => point !== to);
    if (other) {
      const factor = distance(to, other) / Math.max(1, distance(from, other));
      store.set({ viewport: placement.moved(halfway(from, other), halfway(to, other), factor) });
    } else if (action === 'wipe') {
      store.set({ wipe: Math.max(0, Math.min(1, to[0] / canvas.clientWidth)) });
    } else if (action === 'pan') {
      store.set({ viewport: placement.moved(from, to) });
    } else {
      store.set({ dragging: true });
      turn(store, to[0] - from[0], to[1] - from[1]);
    }
  });

  for (const type of ['pointerup', 'pointercancel'] as const) {
    canvas.addEventListener(type, (event) => {
      const point = pointers.get(event.pointerId);
      const placement = pane.placement();
      pointers.delete(event.pointerId);
      if (point && placement && action === 'click' && type === 'pointerup') {
        store.set({ pixel: within(placement, placement.toImage(point)) });
      }
      store.set({ dragging: false });
    });
  }
}

function onKey(event: KeyboardEvent, store: PageStore, placement: Placement): boolean {
  const { pixel } = store.state;
  const arrow = ARROWS[event.key];
  if (arrow && event.shiftKey) {
    turn(store, 12 * arrow[0], 12 * arrow[1]);
  } else if (arrow) {
    const middle = placement.toImage([placement.pane.width / 2, placement.pane.height / 2]);
    const next = within(placement, pixel ? [pixel[0] + arrow[0], pixel[1] + arrow[1]] : middle);
    if (next) store.set({ pixel: next, viewport: placement.centred(next) });
  } else if (['+', '=', '-'].includes(event.key)) {
    store.set({ viewport: placement.centred(pixel, event.key === '-' ? 0.5 : 2) });
  } else if (event.key === '0') {
    store.set({ viewport: WHOLE_IMAGE });
  } else {
    return false;
  }
  return true;
}

export function listenToGestures(
  canvas: HTMLCanvasElement,
  store: PageStore,
  pane: PaneAccess,
): void {
  listenToPointers(canvas, store, pane);
  canvas.addEventListener('keydown', (event) => {
    const placement = pane.placement();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (placement && onKey(event, store, placement)) event.preventDefault();
  });
  canvas.addEventListener(
    'wheel',
    (event) => {
      const placement = pane.placement();
      // With nothing left to zoom out of, the wheel scrolls the page.
      if (!placement || (event.deltaY > 0 && placement.viewport.zoom === 1)) return;
      event.preventDefault();
      const at: Point = [event.offsetX, event.offsetY];
      store.set({ viewport: placement.moved(at, at, Math.exp(-event.deltaY / 300)) });
    },
    { passive: false },
  );
}
