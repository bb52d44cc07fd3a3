// 50 overlapping spheres that cover most of the frame, with no culling and one point light.

/** A sphere of [n, m] segments has 2 n (m - 1) triangles. */
const SEGMENTS = { '10k': [10, 11], '1m': [100, 101], '10m': [400, 251] };

export function spheres(triangles, size = [1920, 1080]) {
  const objects = Array.from({ length: 50 }, (_, i) => ({
    shape: { type: 'sphere', radius: 1.12, segments: SEGMENTS[triangles] },
    position: [1.55 * ((i % 10) - 4.5), 1.65 * (Math.floor(i / 10) - 2), Math.sin(2.4 * i)],
    rotationDegrees: [17 * i, 29 * i, 0],
    albedo: [0, 2, 4].map((phase) => 0.5 + 0.35 * Math.sin(i + phase)),
  }));
  const camera = {
    type: 'perspective',
    eye: [0, 0, 14],
    target: [0, 0, 0],
    fovYDegrees: 35,
    near: 5,
    far: 30,
  };
  return JSON.stringify({
    formatVersion: 1,
    size,
    camera,
    lights: [{ position: [-6, 8, 14], intensity: 900 }],
    objects,
  });
}

/** Thin boxes that each fill a small view, drawn from back to front. */
export function slabs(count) {
  const objects = Array.from({ length: count }, (_, i) => ({
    shape: { type: 'box', size: [40, 40, 2 / count] },
    position: [0, 0, 5 * (i / count - 1)],
    albedo: [i / count, 0.5, 0.2],
  }));
  return JSON.stringify({
    formatVersion: 1,
    size: [64, 48],
    camera: {
      type: 'perspective',
      eye: [0.3, 0.2, 5],
      target: [0, 0, 0],
      fovYDegrees: 45,
      near: 1,
      far: 20,
    },
    lights: [{ position: [1, 2, 5], intensity: 100 }],
    objects,
  });
}
