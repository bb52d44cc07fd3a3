// A small renderer that shares no code with the product, with bugs of the kinds that trackers hold.

import { identity, lookAt, projection, times, transposed } from './math.js';
import { SCENES } from './scenes.js';
import * as webgl2 from './webgl2.js';
import * as webgpu from './webgpu.js';

/** Each changes what a draw hands to the GPU, or sets a switch of the back end. */
const BUGS = {
  // A render-to-texture flip carried over from WebGL, with the winding flipped to match.
  'flipped-y': (draw) => ({
    projection: draw.projection.map((value, i) => (i % 4 === 1 ? -value : value)),
    clockwise: true,
  }),
  'pixel-offset': (draw, { width, height }) => {
    const halfPixel = Object.assign(identity(), { 12: -1 / width, 13: 1 / height });
    return { projection: times(halfPixel, times(halfPixel, draw.projection)) };
  },
  'transposed-matrix': (draw, { view }) => ({ modelView: times(view, transposed(draw.model)) }),
  'depth-range': (_, { lens, api }) => ({ projection: projection(lens, api !== 'webgpu') }),
  'srgb-encoded': () => ({ encodeTwice: true }),
  'row-padding': () => ({ readPacked: true }),
  'provoking-vertex': ({ indices }, { api }) => ({
    indices: indices.map((_, i) => indices[i - (i % 3) + ((i + (api === 'webgpu' ? 2 : 1)) % 3)]),
  }),
  'far-from-origin': (draw, { view }) => ({ modelView: times(view, draw.model, Math.fround) }),
  'scaled-color': ({ colors }) => ({ colors: colors.map((value) => 0.9 * value) }),
  'swapped-channels': ({ colors }) => ({
    colors: colors.map((_, i) => colors[i + 2 - 2 * (i % 3)]),
  }),
  'reversed-culling': () => ({ clockwise: true }),
  'no-depth-test': () => ({ noDepthTest: true }),
  'missing-geometry': ({ indices }) => ({
    indices: indices.slice(0, 3 * Math.floor(0.33 * indices.length)),
  }),
};

/** What is asked for, and what the back end is given. `scene` is a scene, or the name of one. */
export function prepare(api, scene, fault) {
  const described = typeof scene === 'string' ? SCENES[scene]() : scene;
  const { eye, target, halfHeight, width, height, draws: meshes } = described;
  const lens = { aspect: width / height, near: 0.5, far: 40, halfHeight };
  const view = lookAt(eye, target);
  const draws = meshes.map((mesh, index) => ({ id: index + 1, ...mesh }));
  const bug = {};
  const uploads = draws.map(({ model = identity(), ...draw }) => {
    const indices =
      draw.indices ?? Uint16Array.from({ length: draw.positions.length / 3 }, (_, i) => i);
    const right = {
      ...draw,
      model,
      indices,
      projection: projection(lens, api === 'webgpu'),
      modelView: times(view, model),
    };
    const wrong = BUGS[fault]?.(right, { api, lens, view, width, height });
    Object.assign(bug, wrong);
    return { ...right, ...wrong };
  });
  const viewProjection = times(projection(lens, api === 'webgpu'), view);
  const depthFormat = api === 'webgpu' ? 'float32' : 'unorm24';
  return {
    asked: { api, width, height, viewProjection, draws, depthFormat, colorEncoding: 'srgb' },
    scene: { width, height, draws: uploads },
    bug,
  };
}

export async function capture(api, described, fault) {
  const { asked, scene, bug } = prepare(api, described, fault);
  return { ...asked, frame: await { webgpu, webgl2 }[api].draw(scene, bug) };
}
