// A picture in which one pixel is chosen, by pointer or by keys.

import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Picture } from '../../core/types.ts';
import type { Frame } from './frame.ts';
import { PictureCanvas } from './parts.tsx';

export const MOST_ZOOM = 32;

const MOVES: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  Enter: [0, 0],
};
const ZOOMS: Record<string, number> = { '+': 2, '=': 2, '-': 0.5, '0': 0 };

export function zoomed(zoom: number, factor: number): number {
  return Math.min(MOST_ZOOM, Math.max(1, zoom * factor));
}

interface PaneProps {
  frame: Frame;
  label: string;
  /** The size to keep while there is no picture. */
  size: { width: number; height: number };
  picture: Picture | undefined;
  /** Stands in, greyed, while `picture` is on its way. */
  earlier?: Picture;
}

export function PixelPane({ frame, label, size, picture, earlier }: PaneProps): VNode {
  const { pixel, zoom } = frame.chosen;
  const { width, height } = picture ?? size;
  const inside = pixel && pixel[0] < width && pixel[1] < height ? pixel : undefined;
  const scroller = useRef<HTMLDivElement>(null);

  const pick = (x: number, y: number): void =>
    frame.choose({
      pixel: [Math.max(0, Math.min(width - 1, x)), Math.max(0, Math.min(height - 1, y))],
      fragment: undefined,
    });

  function onKeyDown(event: KeyboardEvent): void {
    const [move, factor] = [MOVES[event.key], ZOOMS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey || (!move && factor === undefined)) return;
    event.preventDefault();
    const stride = event.shiftKey ? 10 : 1;
    if (!move) frame.choose({ zoom: zoomed(zoom, factor ?? 1) });
    else if (inside) pick(inside[0] + stride * move[0], inside[1] + stride * move[1]);
    else pick(width >> 1, height >> 1);
  }

  // A pixel that is out of sight comes to the middle.
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return;
    const [x, y] = inside ?? [width / 2, height / 2];
    const left = ((x + 0.5) / width) * box.scrollWidth;
    const top = ((y + 0.5) / height) * box.scrollHeight;
    const isSeen = (at: number, from: number, length: number): boolean =>
      at > from + 8 && at < from + length - 8;
    if (
      isSeen(left, box.scrollLeft, box.clientWidth) &&
      isSeen(top, box.scrollTop, box.clientHeight)
    )
      return;
    box.scrollTo(left - box.clientWidth / 2, top - box.clientHeight / 2);
  }, [inside?.[0], inside?.[1], zoom, width, height]);

  return (
    <div
      ref={scroller}
      class="pixel-pane"
      role="application"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys
      tabIndex={0}
      aria-label={`${label}. Arrow keys choose a pixel.`}
      aria-busy={!picture}
      onKeyDown={onKeyDown}
      onClick={({ currentTarget, clientX, clientY }) => {
        const box = currentTarget.firstElementChild?.getBoundingClientRect();
        if (!box) return;
        const [across, down] = [(clientX - box.x) / box.width, (clientY - box.y) / box.height];
        pick(Math.floor(across * width), Math.floor(down * height));
      }}
    >
      <div style={{ '--aspect': width / height, '--zoom': zoom }}>
        <PictureCanvas picture={picture ?? earlier} class={picture ? undefined : 'waiting'} />
        {inside && (
          <span
            class="marker"
            style={{
              left: `${(100 * (inside[0] + 0.5)) / width}%`,
              top: `${(100 * (inside[1] + 0.5)) / height}%`,
              width: `${100 / width}%`,
              height: `${100 / height}%`,
            }}
          />
        )}
      </div>
    </div>
  );
}
