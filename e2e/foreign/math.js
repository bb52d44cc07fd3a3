// Column-major matrices for a small renderer that shares no code with the product.

export const identity = () => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
export const transposed = (m) => m.map((_, i) => m[(i % 4) * 4 + (i >> 2)]);

/** `round` is applied after every operation. */
export function times(a, b, round = (value) => value) {
  return identity().map((_, i) =>
    [0, 1, 2, 3].reduce(
      (sum, k) => round(sum + round(round(a[4 * k + (i % 4)]) * round(b[(i & 12) + k]))),
      0,
    ),
  );
}

export function placed([x, y, z], turn = 0, tilt = 0, scale = 1) {
  const [c, s, p, q] = [Math.cos(turn), Math.sin(turn), Math.cos(tilt), Math.sin(tilt)];
  const turned = [
    c * scale,
    0,
    -s * scale,
    0,
    0,
    scale,
    0,
    0,
    s * scale,
    0,
    c * scale,
    0,
    x,
    y,
    z,
    1,
  ];
  return times(turned, [1, 0, 0, 0, 0, p, q, 0, 0, -q, p, 0, 0, 0, 0, 1]);
}

export function lookAt(eye, target) {
  const unit = (v) => v.map((value) => value / Math.hypot(...v));
  const z = unit(eye.map((value, i) => value - target[i]));
  const x = unit([z[2], 0, -z[0]]);
  const y = [z[1] * x[2], z[2] * x[0] - z[0] * x[2], -z[1] * x[0]];
  const row = (axis) => [...axis, -axis.reduce((sum, value, i) => sum + value * eye[i], 0)];
  return transposed([...row(x), ...row(y), ...row(z), 0, 0, 0, 1]);
}

/** `zeroToOne` is WebGPU's depth range, and otherwise it is OpenGL's. */
export function projection({ aspect, near, far, halfHeight }, zeroToOne) {
  const span = near - far;
  if (halfHeight) {
    const [a, b] = zeroToOne ? [1 / span, near / span] : [2 / span, (near + far) / span];
    return [1 / (halfHeight * aspect), 0, 0, 0, 0, 1 / halfHeight, 0, 0, 0, 0, a, 0, 0, 0, b, 1];
  }
  const [a, b] = zeroToOne
    ? [far / span, (near * far) / span]
    : [(near + far) / span, (2 * near * far) / span];
  return [2.2 / aspect, 0, 0, 0, 0, 2.2, 0, 0, 0, 0, a, -1, 0, 0, b, 0];
}
