// PixiJS on either API: sprites, antialiased shapes, blend modes, both kinds of mask, and filters.

import * as PIXI from '/node_modules/pixi.js/dist/pixi.min.mjs';
import { glow, tiles } from './patterns.js';
import { PIXI_STAGE } from './regressions/pixi.js';
import { plant } from './regressions/plant.js';

function textureOf(resource, size) {
  const source = { resource, width: size, height: size, format: 'rgba8unorm' };
  return new PIXI.Texture({ source: new PIXI.BufferImageSource(source) });
}

function premultiplied(pixels) {
  return pixels.map((value, i) => (i % 4 === 3 ? value : (value * pixels[i | 3]) / 255));
}

/** In the order in which they are drawn. */
function objectsOf() {
  const [tile, disc] = [textureOf(tiles(32), 32), textureOf(premultiplied(glow(32)), 32)];
  const sprite = (texture, x, y, scale, options) =>
    new PIXI.Sprite({ texture, x, y, scale, anchor: 0.5, ...options });

  const shapes = new PIXI.Graphics()
    .roundRect(14, 150, 130, 70, 16)
    .fill({ color: 0x30a070, alpha: 0.8 })
    .stroke({ color: 0xffffff, width: 3 });
  // A shape masks through the stencil, and a sprite through a filter.
  const star = new PIXI.Graphics().star(240, 66, 5, 58, 28).fill(0xffffff);
  const fade = sprite(disc, 250, 180, 3.2);
  const blur = new PIXI.BlurFilter({ strength: 3, quality: 1 });
  const hue = new PIXI.ColorMatrixFilter();
  hue.hue(120, false);

  return {
    tilted: sprite(tile, 76, 72, 3, { rotation: 0.3 }),
    shapes,
    light: sprite(disc, 110, 130, 3, { blendMode: 'add' }),
    star,
    starred: sprite(tile, 240, 66, 4, { mask: star, tint: 0xffd080 }),
    fade,
    faded: sprite(tile, 250, 180, 3.2, { mask: fade }),
    filtered: sprite(tile, 165, 120, 1.4, { filters: [hue, blur], alpha: 0.85 }),
  };
}

export async function draw(canvas, api) {
  const renderer = api === 'webgl' ? new PIXI.WebGLRenderer() : new PIXI.WebGPURenderer();
  const { width, height } = canvas;
  await renderer.init({ canvas, width, height, antialias: true, background: 0x203040 });
  const objects = objectsOf();
  const stage = new PIXI.Container({ children: Object.values(objects) });
  plant(PIXI_STAGE, { renderer, stage, ...objects });
  renderer.render(stage);
}
