// The neighbourhood of a sample: the subpixel grid, and each competing triangle's edges.

import { type Content, html, type Markup } from '../report/markup.ts';
import type { PixelReport } from '../report/types.ts';
import type { Point } from './viewport.ts';

const SIDE = 240;
const COLORS = ['#2f8fdd', '#e69f00', '#cc79a7', '#009e73'];
const CLOSE_UP_STEPS = 5;

/** The part of an edge that lies near the origin, since a dashed line has to be short. */
function nearOrigin([ax, ay]: Point, [bx, by]: Point): string {
  const length = Math.hypot(bx - ax, by - ay);
  const nearest = -(ax * (bx - ax) + ay * (by - ay)) / length;
  const [from, to] = [Math.max(0, nearest - SIDE), Math.min(length, nearest + SIDE)];
  const at = (along: number): string =>
    `${(ax + ((bx - ax) * along) / length).toFixed(2)} ${(ay + ((by - ay) * along) / length).toFixed(2)}`;
  return from < to ? `M${at(from)}L${at(to)}` : '';
}

function drawing(pixel: PixelReport, reachPx: number, caption: string): Markup {
  const scale = SIDE / 2 / reachPx;
  const outline = (corners: Point[]): string[] => {
    const points = corners.map(
      ([x, y]): Point => [(x - pixel.x - 0.5) * scale, (y - pixel.y - 0.5) * scale],
    );
    return points.map((point, index) => nearOrigin(points.at(index - 1) ?? point, point));
  };

  // The grid passes through the pixel's corner. Lines too close to tell apart are thinned out.
  const stepPx = Math.max(2 ** -pixel.subpixelBits, 2 ** Math.ceil(Math.log2(6 / scale)));
  const lines: string[] = [];
  for (let at = Math.ceil((0.5 - reachPx) / stepPx) * stepPx; at <= 0.5 + reachPx; at += stepPx) {
    const offset = (at - 0.5) * scale;
    lines.push(`M${offset} ${-SIDE}V${SIDE}M${-SIDE} ${offset}H${SIDE}`);
  }
  const edges = pixel.triangles.slice(0, COLORS.length).map(
    ({ snappedPx, unsnappedPx }, index) => html`<g stroke="${COLORS[index]}" stroke-width="1.5">
      <path class="snapped" d="${outline(snappedPx)}"/><path class="unsnapped" d="${outline(unsnappedPx)}" stroke-dasharray="5 4"/></g>`,
  );
  const label = `${caption}, grid of 1/${1 / stepPx} px`;
  return html`<figure><svg viewBox="${-SIDE / 2} ${-SIDE / 2} ${SIDE} ${SIDE}" role="img" aria-label="${label}" fill="none">
    <path d="${lines}" stroke="currentColor" opacity="0.15"/>
    <rect x="${-scale / 2}" y="${-scale / 2}" width="${scale}" height="${scale}" stroke="currentColor" opacity="0.6"/>
    ${edges}<circle r="3.5" fill="currentColor"/></svg><figcaption>${label}</figcaption></figure>`;
}

export function subpixelDrawings(pixel: PixelReport): Content {
  const key = pixel.triangles
    .slice(0, COLORS.length)
    .map(
      ({ triangle }, index) =>
        html`<span class="cause"><span class="swatch" style="background:${COLORS[index]}"></span>triangle ${triangle}</span> `,
    );
  return html`<div class="grids">${drawing(pixel, 0.8, 'The pixel')}
    ${drawing(pixel, CLOSE_UP_STEPS / 2 ** pixel.subpixelBits, 'Around the sample')}</div>
    <p class="quiet">${key}<br>Solid edges are snapped, dashed ones are not, and the dot is the sample.</p>`;
}
