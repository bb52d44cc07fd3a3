// One scene for both of three.js's renderers: physical materials under a generated environment
// map, a shadow, a skinned arm and a transparent pane.

import * as THREE from 'three';
import { tiles } from './patterns.js';
import { plant } from './regressions/plant.js';
import { THREE_SCENE } from './regressions/three.js';

function environmentOf(renderer) {
  const room = new THREE.Scene();
  room.background = new THREE.Color(0.25, 0.32, 0.45);
  for (const [color, position] of [
    [new THREE.Color(3, 2.6, 2), [3, 4, 2]],
    [new THREE.Color(0.4, 1, 1.6), [-4, 1, 1]],
  ]) {
    const lamp = new THREE.Mesh(
      new THREE.BoxGeometry(3, 3, 3),
      new THREE.MeshBasicMaterial({ color }),
    );
    lamp.position.set(...position);
    room.add(lamp);
  }
  return new THREE.PMREMGenerator(renderer).fromScene(room, 0, 0.1, 20, { size: 16 }).texture;
}

function floor() {
  const map = new THREE.DataTexture(tiles(32), 32, 32);
  Object.assign(map, {
    colorSpace: THREE.SRGBColorSpace,
    generateMipmaps: true,
    magFilter: THREE.LinearFilter,
    minFilter: THREE.LinearMipmapLinearFilter,
    needsUpdate: true,
  });
  const material = new THREE.MeshStandardMaterial({ map, roughness: 0.9 });
  const mesh = new THREE.Mesh(new THREE.PlaneGeometry(4.4, 4.4), material);
  mesh.rotation.x = -Math.PI / 2;
  mesh.receiveShadow = true;
  return mesh;
}

function ball() {
  const material = new THREE.MeshPhysicalMaterial({
    color: 0xd08030,
    metalness: 0.7,
    roughness: 0.45,
    clearcoat: 0.6,
    clearcoatRoughness: 0.3,
  });
  const mesh = new THREE.Mesh(new THREE.SphereGeometry(0.7, 20, 12), material);
  mesh.position.set(-0.8, 0.7, 0);
  mesh.castShadow = true;
  return mesh;
}

function arm() {
  const geometry = new THREE.CylinderGeometry(0.2, 0.28, 1.8, 10, 6).translate(0, 0.9, 0);
  const { position } = geometry.attributes;
  const shares = Array.from({ length: position.count }, (_, i) =>
    THREE.MathUtils.clamp(position.getY(i) - 0.4, 0, 1),
  );
  const [joints, weights] = [() => [0, 1, 0, 0], (share) => [1 - share, share, 0, 0]];
  geometry.setAttribute('skinIndex', new THREE.Uint16BufferAttribute(shares.flatMap(joints), 4));
  geometry.setAttribute('skinWeight', new THREE.Float32BufferAttribute(shares.flatMap(weights), 4));

  const [shoulder, elbow] = [new THREE.Bone(), new THREE.Bone()];
  elbow.position.y = 0.9;
  const material = new THREE.MeshStandardMaterial({ color: 0x40a060, roughness: 0.6 });
  const mesh = new THREE.SkinnedMesh(geometry, material).add(shoulder.add(elbow));
  mesh.bind(new THREE.Skeleton([shoulder, elbow]));
  elbow.rotation.z = 0.8;
  mesh.position.set(1.1, 0, -0.3);
  mesh.castShadow = true;
  return mesh;
}

function pane() {
  const material = new THREE.MeshStandardMaterial({
    color: 0x5080ff,
    transparent: true,
    opacity: 0.45,
  });
  const mesh = new THREE.Mesh(new THREE.PlaneGeometry(1.3, 0.9), material);
  mesh.position.set(0.3, 0.5, 1.2);
  mesh.rotation.y = -0.3;
  return mesh;
}

export function sceneFor(renderer) {
  renderer.shadowMap.enabled = true;
  renderer.toneMapping = THREE.ACESFilmicToneMapping;
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(2, 5, 3);
  sun.castShadow = true;
  sun.shadow.mapSize.set(128, 128);
  sun.shadow.bias = -0.004;
  Object.assign(sun.shadow.camera, { left: -3, right: 3, top: 3, bottom: -3, near: 1, far: 12 });

  const objects = { sun, floor: floor(), ball: ball(), arm: arm(), pane: pane() };
  const scene = new THREE.Scene().add(...Object.values(objects));
  scene.background = new THREE.Color(0x304058);
  scene.environment = environmentOf(renderer);
  const camera = new THREE.PerspectiveCamera(40, 4 / 3, 1, 20);
  camera.position.set(0.9, 2.6, 5.4);
  camera.lookAt(0, 0.5, 0);
  plant(THREE_SCENE, { THREE, renderer, camera, ...objects });
  return { scene, camera };
}
