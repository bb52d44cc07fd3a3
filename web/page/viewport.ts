// Between a pane's CSS pixels and the image's.

import type { Size } from '../core/types.ts';
import type { State, Viewport } from './state.ts';

export type Point = [number, number];

/** From this many CSS pixels to a pixel, edges and sample points are drawn. */
export const OVERLAY_SCALE = 12;
const LARGEST_SCALE = 320;

export class Placement {
  /** CSS pixels to a pixel of the image. */
  readonly scale: number;
  private readonly fittingScale: number;

  constructor(
    readonly viewport: Viewport,
    readonly image: Size,
    readonly pane: Size,
  ) {
    this.fittingScale = Math.min(pane.width / image.width, pane.height / image.height);
    this.scale = this.fittingScale * viewport.zoom;
  }

  toPane([x, y]: Point): Point {
    const { pane, image, viewport, scale } = this;
    return [
      pane.width / 2 + (x - viewport.x * image.width) * scale,
      pane.height / 2 + (y - viewport.y * image.height) * scale,
    ];
  }

  toImage([x, y]: Point): Point {
    const [left, top] = this.toPane([0, 0]);
    return [(x - left) / this.scale, (y - top) / this.scale];
  }

  /** The pixels in view, both corners included. */
  visibleBox(): [number, number, number, number] {
    const [left, top] = this.toImage([0, 0]);
    const [right, bottom] = this.toImage([this.pane.width, this.pane.height]);
    return [
      Math.max(0, Math.floor(left)),
      Math.max(0, Math.floor(top)),
      Math.min(this.image.width - 1, Math.floor(right)),
      Math.min(this.image.height - 1, Math.floor(bottom)),
    ];
  }

  /** Zoomed by `factor`, with what was at `from` in the pane now at `to`. */
  moved(from: Point, to: Point, factor = 1): Viewport {
    const largest = Math.max(1, LARGEST_SCALE / this.fittingScale);
    const zoom = Math.max(1, Math.min(largest, this.viewport.zoom * factor));
    const scale = this.fittingScale * zoom;
    const [x, y] = this.toImage(from);
    const within = (share: number): number => (zoom === 1 ? 0.5 : Math.max(0, Math.min(1, share)));
    return {
      zoom,
      x: within((x - (to[0] - this.pane.width / 2) / scale) / this.image.width),
      y: within((y - (to[1] - this.pane.height / 2) / scale) / this.image.height),
    };
  }

  /** Zoomed by `factor`, with a pixel in the middle; without one, about the middle. */
  centred(pixel: Point | undefined, factor = 1): Viewport {
    const middle: Point = [this.pane.width / 2, this.pane.height / 2];
    return this.moved(
      pixel ? this.toPane([pixel[0] + 0.5, pixel[1] + 0.5]) : middle,
      middle,
      factor,
    );
  }
}

/** Nothing until there is an image, and a pane on the screen to hold it. */
export function placementOf({ viewport, summary, paneSize }: State): Placement | undefined {
  return summary && paneSize?.width ? new Placement(viewport, summary, paneSize) : undefined;
}
