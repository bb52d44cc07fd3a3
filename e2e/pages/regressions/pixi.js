// PixiJS batches its sprites, so a sprite's place and colour are vertex attributes.

import { onBoth } from './plant.js';

export const PIXI_STAGE = {
  'draw-order': {
    edit: ({ stage, light }) => stage.setChildIndex(light, 0),
    ...onBoth({ kind: 'draw-order' }),
  },
  'missing-sprite': {
    edit: ({ filtered }) => filtered.removeFromParent(),
    ...onBoth({ kind: 'draw-removed' }),
  },
  'texture-filter': {
    edit: ({ light }) => Object.assign(light.texture.source, { scaleMode: 'nearest' }),
    webgl: { kind: 'sampler', after: /nearest/ },
  },
  'half-pixel': {
    edit: ({ tilted }) => Object.assign(tilted, { x: 76.5 }),
    webgl: { kind: 'geometry', name: /aPosition/ },
  },
  tint: {
    edit: ({ starred }) => Object.assign(starred, { tint: 0xffd488 }),
    webgpu: { kind: 'geometry', name: /aColor/ },
  },
  'blend-mode': {
    edit: ({ light }) => Object.assign(light, { blendMode: 'screen' }),
    webgpu: { kind: 'blend' },
  },
  hue: {
    edit: ({ filtered }) => filtered.filters[0].hue(125, false),
    webgl: { kind: 'uniform', name: /uColorMatrix/ },
  },
  background: {
    edit: ({ renderer }) => Object.assign(renderer.background, { color: 0x203042 }),
    webgpu: { kind: 'clear' },
  },
};
