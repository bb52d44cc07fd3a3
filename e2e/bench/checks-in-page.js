// Runs in a page: frames for `check()`, from the renderer that shares no code with the product.

import { encodeCapture } from 'rasterproof';
import { placed } from '../foreign/math.js';
import { capture } from '../foreign/renderer.js';
import { hills, ring } from '../foreign/scenes.js';

/** 12 rings over hills that reach behind the eye: about 100,000 triangles. */
const yard = () => ({
  width: 1920,
  height: 1080,
  eye: [1.3, 2.6, 6],
  target: [0, 0.4, 0],
  draws: [
    { ...hills(60, 24, 0.3), model: placed([0, -0.6, 0], 0.3) },
    ...Array.from({ length: 12 }, (_, i) => ({
      ...ring(44, i),
      model: placed([1.9 * (i % 4) - 2.8, 0.6, 1.9 * Math.floor(i / 4) - 2.2], i, 0.4 * i, 0.65),
      cull: 'back',
    })),
  ],
});

/** The bytes of a capture file, as Base64. */
export async function drawn(fault) {
  return encodeCapture(await capture('webgl2', yard(), fault)).toBase64();
}
