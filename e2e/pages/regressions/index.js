// Every engine page, with the regressions that are planted in it.

import { BABYLON_SCENE } from './babylon.js';
import { PIXI_STAGE } from './pixi.js';
import { THREE_MARKED, THREE_SCENE, THREE_TEXTURED } from './three.js';

function enginePage(name, api, table, path = `${name}.html?`) {
  const key = api === 'webgl2' ? 'webgl' : api;
  const regressions = Object.entries(table)
    .filter(([, entry]) => entry[key])
    .map(([name, entry]) => ({ name, path: `${path}&regression=${name}`, first: entry[key] }));
  return { name, api, path, regressions };
}

export const ENGINE_PAGES = [
  enginePage('three-textured', 'webgl2', THREE_TEXTURED),
  enginePage('three-marked', 'webgl2', THREE_MARKED, 'three-textured.html?marker'),
  enginePage('pixi-webgl', 'webgl2', PIXI_STAGE),
  enginePage('pixi-webgpu', 'webgpu', PIXI_STAGE),
  enginePage('babylon-webgl', 'webgl2', BABYLON_SCENE),
  enginePage('babylon-webgpu', 'webgpu', BABYLON_SCENE),
  enginePage('three-webgl', 'webgl2', THREE_SCENE),
  enginePage('three-webgpu', 'webgpu', THREE_SCENE),
];
