// Small SVG charts that stand alone as files and take the text colour of a page.

import { type Content, html, type Markup } from './markup.ts';
import { figure } from './words.ts';

/** About a phone's width in CSS pixels, since the text shrinks with the chart. */
const WIDTH = 360;
const HEIGHT = 230;
const DIGIT_WIDTH = 8;
const COLORS = ['#2f8fdd', '#e69f00', '#cc79a7'];
const DASHES = ['none', '6 4', '2 3'];

export interface Series {
  name: string;
  points: [number, number][];
  dots?: boolean;
}

export interface LineChart {
  title: string;
  xLabel: string;
  series: Series[];
  marker?: { x: number; label: string };
}

/** Round values that span `low` to `high`. */
function axisTicks(low: number, high: number): number[] {
  const span = high - low || Math.abs(high) || 1;
  const power = 10 ** Math.floor(Math.log10(span / 5));
  const step = power * ([1, 2, 5].find((factor) => span / (power * factor) <= 8) ?? 10);
  const first = Math.floor(low / step);
  const last = Math.max(first + 1, Math.ceil(high / step));
  return Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
}

function scale(ticks: number[], from: number, to: number): (value: number) => number {
  const [low = 0] = ticks;
  const high = ticks.at(-1) ?? 1;
  return (value) => Number((from + ((value - low) / (high - low)) * (to - from)).toFixed(1));
}

/** Room for the longest of some numbers, and a gap. */
function widthOf(labels: string[]): number {
  return DIGIT_WIDTH * (1 + Math.max(...labels.map(({ length }) => length)));
}

function chart(title: string, height: number, body: Content): Markup {
  return html`<svg xmlns="http://www.w3.org/2000/svg" class="plot" viewBox="0 0 ${WIDTH} ${height}" role="img" aria-label="${title}" font-family="system-ui, sans-serif" font-size="12" fill="currentColor">
<text x="0" y="14" font-weight="600">${title}</text>${body}</svg>`;
}

export function lineChart({ title, xLabel, series, marker }: LineChart): Markup {
  const points = series.flatMap((line) => line.points);
  const ticksOf = (axis: 0 | 1, ...more: number[]): number[] => {
    const values = [...points.map((point) => point[axis]), ...more];
    return axisTicks(Math.min(...values), Math.max(...values));
  };
  const xTicks = ticksOf(0);
  const yTicks = ticksOf(1, 0);
  const labelWidth = widthOf(xTicks.map((tick) => figure(tick, 6)));
  const left = Math.max(labelWidth / 2, widthOf(yTicks.map((tick) => figure(tick))));
  const [right, top, bottom] = [WIDTH - labelWidth / 2, 46, HEIGHT - 40];
  const x = scale(xTicks, left, right);
  const y = scale(yTicks, bottom, top);
  const labelEvery = Math.ceil((labelWidth * (xTicks.length - 1)) / (right - left));

  return chart(title, HEIGHT, [
    yTicks.map(
      (tick) => html`<path d="M${left} ${y(tick)}H${right}" stroke="currentColor" opacity="0.15"/>
<text x="${left - 6}" y="${y(tick) + 4}" text-anchor="end">${figure(tick)}</text>`,
    ),
    xTicks.map(
      (tick, index) =>
        index % labelEvery === 0 &&
        html`<text x="${x(tick)}" y="${bottom + 16}" text-anchor="middle">${figure(tick, 6)}</text>`,
    ),
    html`<text x="${(left + right) / 2}" y="${HEIGHT - 6}" text-anchor="middle">${xLabel}</text>`,
    marker &&
      html`<path d="M${x(marker.x)} ${top}V${bottom}" stroke="currentColor" stroke-dasharray="3 3"/>
<text x="${x(marker.x) + (x(marker.x) > WIDTH * 0.6 ? -5 : 5)}" y="${top + 12}" text-anchor="${x(marker.x) > WIDTH * 0.6 ? 'end' : 'start'}">${marker.label}</text>`,
    series.map((line, index) => {
      const stroke = html`fill="none" stroke="${COLORS[index]}" stroke-width="2" stroke-dasharray="${DASHES[index]}"`;
      const legendX = left + index * 150;
      return html`<polyline points="${line.points.map(([a, b]) => `${x(a)},${y(b)} `)}" ${stroke}/>
${line.dots && line.points.map(([a, b]) => html`<circle cx="${x(a)}" cy="${y(b)}" r="3" fill="${COLORS[index]}"/>`)}
<path d="M${legendX} 30h20" ${stroke}/><text x="${legendX + 26}" y="34">${line.name}</text>`;
    }),
  ]);
}

export function barChart(title: string, bars: [string, number][]): Markup {
  const rowHeight = 34;
  const largest = Math.max(...bars.map(([, value]) => value)) || 1;
  const x = scale([0, largest], 0, WIDTH - 10 * DIGIT_WIDTH);
  return chart(
    title,
    28 + bars.length * rowHeight,
    bars.map(([name, value], index) => {
      const top = 28 + index * rowHeight;
      return html`<text x="0" y="${top + 11}">${name}</text>
<rect x="0" y="${top + 16}" width="${Math.max(1, x(value))}" height="11" fill="${COLORS[0]}"/>
<text x="${6 + x(value)}" y="${top + 26}">${figure(value, Number.isInteger(value) ? 7 : 3)}</text>`;
    }),
  );
}
