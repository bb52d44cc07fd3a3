// The least that three.js draws with a texture and blending.

import * as THREE from 'three';
import { glow, tiles } from './patterns.js';
import { plant, query } from './regressions/plant.js';
import { THREE_MARKED, THREE_TEXTURED } from './regressions/three.js';

function card(pixels, size, options) {
  const map = new THREE.DataTexture(pixels, 16, 16);
  map.magFilter = map.minFilter = THREE.LinearFilter;
  map.needsUpdate = true;
  const material = new THREE.MeshBasicMaterial({ map, ...options });
  return new THREE.Mesh(new THREE.PlaneGeometry(size, size), material);
}

function addMarker(scene) {
  const material = new THREE.MeshBasicMaterial({ color: 0x506070 });
  const marker = new THREE.Mesh(new THREE.PlaneGeometry(0.07, 0.07), material);
  marker.position.set(-1.8, 1.2, 0);
  scene.add(marker);
  return marker;
}

export function draw(canvas) {
  const [back, front] = [card(tiles(16), 2.4), card(glow(16), 1.6, { transparent: true })];
  back.rotation.set(-0.5, 0.3, 0.1);
  front.position.set(0.4, 0.1, 1);
  const scene = new THREE.Scene().add(back, front);
  scene.background = new THREE.Color(0x203040);
  const camera = new THREE.PerspectiveCamera(45, canvas.width / canvas.height, 0.5, 20);
  camera.position.z = 4;
  if (query().has('marker')) plant(THREE_MARKED, { marker: addMarker(scene) });
  else plant(THREE_TEXTURED, { THREE, scene, back, front });
  new THREE.WebGLRenderer({ canvas }).render(scene, camera);
}
