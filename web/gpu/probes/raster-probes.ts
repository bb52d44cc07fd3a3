// Probes of the rasterizer. They are drawn before anything is known of the device, so each has a
// part for every subpixel grid that it may have.

import { type Corner, type Probe, randomNumbers } from './probe.ts';

const SIDE_PX = 64;
const CELL_PX = 4;
const SIDES = [
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
];

/** A triangle on one side of an edge beside a sample. The offsets move the edge's ends inwards. */
interface Cell {
  inward: number[];
  offsetsPx: [number, number];
}

function stepsPx(firstBit: number, lastBit: number): number[] {
  return Array.from({ length: lastBit - firstBit + 1 }, (_, i) => 2 ** -(firstBit + i));
}

function cornersOf(cells: Cell[]): Corner[] {
  const perRow = SIDE_PX / CELL_PX;
  return cells.flatMap(({ inward: [x = 0, y = 0], offsetsPx }, index) => {
    const at = (along: number, inwards: number): Corner => [
      (index % perRow) * CELL_PX + 1.5 - y * along + x * inwards,
      Math.floor(index / perRow) * CELL_PX + 1.5 + x * along + y * inwards,
    ];
    return [at(-0.75, offsetsPx[0]), at(0.75, offsetsPx[1]), at(0, 0.75)];
  });
}

// A fill rule hides whether an edge on one side of a sample was snapped onto it. An edge whose
// second end leans the other way shows that too.
function onEverySide(offsetPx: number, otherWayPx: number): Cell[] {
  return SIDES.flatMap((inward) =>
    [-1, 1].flatMap((sign): Cell[] => [
      { inward, offsetsPx: [sign * offsetPx, sign * offsetPx] },
      { inward, offsetsPx: [sign * offsetPx, -sign * otherWayPx] },
    ]),
  );
}

function snapping(): Corner[] {
  const diagonals = [-1, 1].flatMap((x) => [-1, 1].map((y) => [x, y]));
  return cornersOf([
    ...[...SIDES, ...diagonals].map((inward): Cell => ({ inward, offsetsPx: [0, 0] })),
    ...stepsPx(3, 14).flatMap((step) => onEverySide(1.25 * step, 2 ** -16)),
  ]);
}

function besideTies(offsetsInSteps: number[], lastBit: number): Corner[] {
  return cornersOf(
    stepsPx(4, lastBit).flatMap((step) =>
      offsetsInSteps.flatMap((offset) => onEverySide((0.5 + offset) * step, step)),
    ),
  );
}

// The viewport cuts each edge at 7/8 of its length, which leaves the clipper nothing to round.
// With `forced`, a corner lies behind the near plane and beyond any guard band.
function clipping(forced: boolean): Corner[] {
  return stepsPx(4, 11).flatMap((step, grid) =>
    [2, 4, 5, 6].flatMap((rise, index): Corner[] => {
      const row = 8 * grid + 2 * index + 0.5;
      const end = row + rise * step;
      return [[8, row - step], [72, end], forced ? [-65536, end, -0.5] : [8, row + 0.75]];
    }),
  );
}

// The near plane's cut passes a fraction of a step from a row of samples.
function depthClipping(): Corner[] {
  return stepsPx(4, 12).flatMap((step, grid) => {
    const row = 4 * grid + 2.5;
    const at = (x: number, y: number): Corner => [
      x,
      y,
      (row + step * ((x - 12) / 8 - 0.25) - y) / 4,
    ];
    return [at(8, row - 1), at(24, row - 1), at(16, row + 1)];
  });
}

// Pixel (i, j) has a triangle around the point that is i and j sixteenths into it. The next points
// of that grid are its corners, of which a fill rule may take one: the fit replays that too.
function samplePositions(): Corner[] {
  return Array.from({ length: 256 }, (_, index): Corner[] => {
    const [x, y] = [(index % 16) * (17 / 16), Math.floor(index / 16) * (17 / 16)];
    return [
      [x - 1 / 16, y - 1 / 16],
      [x + 1 / 16, y],
      [x, y + 1 / 16],
    ];
  }).flat();
}

function lines(): Corner[] {
  const numbers = randomNumbers(4 * 16, 2);
  return Array.from({ length: 32 }, (_, i): Corner => {
    const cell = i >> 1;
    const [x = 0, y = 0] = numbers.slice(2 * i).map((number) => Math.floor(number * 48) / 16);
    return [16 * (cell % 4) + 1 + 11 * (i % 2) + x, 16 * (cell >> 2) + 1 + 11 * (i % 2) + y];
  });
}

// Each straddles a border between the tiles that a device may sort its primitives into.
function linesBetweenTiles(): Corner[] {
  return [16, 32, 64].flatMap((border): Corner[] => [
    [border, 2],
    [border, 12],
    [2, border],
    [12, border],
  ]);
}

export function rasterProbes(): Probe[] {
  const coverage = (name: string, corners: Corner[]): Probe => ({
    name,
    corners,
    sidePx: SIDE_PX,
    format: 'rgba8unorm',
    color: 'vec4(1.0)',
  });
  // A third of a pixel is a third of a step from every grid.
  const offGrid = (x: number, y: number): Corner => [x + 1 / 3, y + 1 / 3];
  return [
    coverage('snapping', snapping()),
    coverage('ties', besideTies([0], 12)),
    coverage('near ties', besideTies([-1 / 32, 1 / 32], 11)),
    coverage('clipping', clipping(false)),
    coverage('forced clipping', clipping(true)),
    coverage('depth clipping', depthClipping()),
    { ...coverage('lines', lines()), lines: true },
    {
      ...coverage('multisampled lines', linesBetweenTiles()),
      sidePx: 128,
      lines: true,
      multisampled: true,
    },
    { ...coverage('sample positions', samplePositions()), sidePx: 16, multisampled: true },
    {
      ...coverage('sample depths', [
        [0, 0, 0.41],
        [32, 0, 0.7],
        [0, 32, 0.57],
      ]),
      sidePx: 32,
      multisampled: true,
      depthTested: true,
    },
    {
      name: 'planes',
      sidePx: 8,
      format: 'rgba32float',
      corners: [offGrid(0, 0), offGrid(7, 1), offGrid(2, 7)],
      color: 'v',
    },
  ];
}
