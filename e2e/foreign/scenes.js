import { placed } from './math.js';

function random(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

function surface(columns, rows, pointAt, hue) {
  const [positions, colors, indices] = [[], [], []];
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++) {
      const [u, v] = [column / columns, row / rows];
      positions.push(...pointAt(u, v));
      colors.push(
        ...[0, 2, 4].map((phase) => 0.4 + 0.3 * Math.sin(hue + phase + 3 * u + 2 * v * phase)),
      );
      const at = row * (columns + 1) + column;
      if (row < rows && column < columns)
        indices.push(at, at + columns + 1, at + 1, at + 1, at + columns + 1, at + columns + 2);
    }
  }
  return {
    positions: new Float32Array(positions),
    colors: new Float32Array(colors),
    indices: new Uint16Array(indices),
  };
}

const TAU = 2 * Math.PI;
export const ring = (n, hue) =>
  surface(
    2 * n,
    n,
    (u, v) => {
      const reach = 1 + 0.35 * Math.cos(TAU * v);
      return [reach * Math.cos(TAU * u), 0.35 * Math.sin(TAU * v), reach * Math.sin(TAU * u)];
    },
    hue,
  );
export const hills = (n, side, height) =>
  surface(
    n,
    n,
    (u, v) => [side * (u - 0.5), height * Math.sin(9 * u) * Math.cos(7 * v), side * (v - 0.5)],
    1,
  );

function confetti(count, size, seed) {
  const next = random(seed);
  const positions = Array.from({ length: count }, () => {
    const centre = [4 * next() - 2, 2.4 * next() - 0.6, 3 * next() - 1.5];
    return [...centre, ...centre, ...centre].map((value) => value + size * (next() - 0.5));
  });
  return {
    positions: new Float32Array(positions.flat()),
    colors: Float32Array.from({ length: 9 * count }, next),
  };
}

const still = (offset = [0, 0, 0], extra = {}) => {
  const at = (...point) => point.map((value, i) => value + offset[i]);
  return {
    eye: at(1.3, 2.1, 4.6),
    target: at(0.1, 0.4, 0),
    draws: [
      { ...ring(12, 0), model: placed(at(-0.8, 0.9, 0.5), 0.4, 1.0, 0.8), cull: 'back', ...extra },
      { ...ring(7, 3), model: placed(at(1, 0.5, -0.4), -0.7, 0.3, 0.7), cull: 'back', ...extra },
      { ...hills(3, 4.5, 0.1), model: placed(at(0, -0.2, 0), 0.3), ...extra },
    ],
  };
};

/** None is as wide as a multiple of 16, so that padding always shows. */
export const SCENES = {
  rings: () => ({ ...still(), width: 250, height: 190 }),
  flat: () => ({ ...still(undefined, { flat: true }), width: 200, height: 150 }),
  far: () => ({ ...still([1e8 + 0.3, 1.7, -1e8 - 2.9]), width: 250, height: 190 }),
  orthographic: () => ({ ...still(), halfHeight: 2, width: 180, height: 180 }),
  dense: () => ({
    ...still(),
    draws: [{ ...ring(90, 2), model: placed([0, 0.5, 0], 0.2, 0.6, 1.3), cull: 'back' }],
    width: 300,
    height: 220,
  }),
  terrain: () => ({
    eye: [0.5, 1.2, 5],
    target: [0, 0, -3],
    draws: [{ ...hills(40, 24, 0.8) }],
    width: 310,
    height: 170,
  }),
  confetti: () => ({
    ...still(),
    draws: [1, 2, 3].map((seed) => confetti(300, 0.5, seed)),
    width: 210,
    height: 160,
  }),
  specks: () => ({
    ...still(),
    draws: [...still().draws, confetti(1500, 0.06, 9)],
    width: 260,
    height: 200,
  }),
};
