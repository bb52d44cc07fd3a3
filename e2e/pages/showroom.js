// The benchmarks' frame: textured physical materials under an environment map and a shadow map,
// antialiased, with over 100,000 triangles. `?turn=DEGREES` moves the camera, `?copies=N` multiplies
// the objects, and `?texels=N` is the side of each texture.

import * as THREE from 'three';
import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import { pixelsOf, tiles } from './patterns.js';

const query = new URLSearchParams(location.search);
const option = (name, usual) => Number(query.get(name) ?? usual);

const wave = (at, period) => Math.abs((((4 * 48 * at) / period) % (4 * 48)) - 2 * 48) - 48;
const bumps = (size) =>
  pixelsOf(size, (x, y) => [128 + wave(x, size / 8), 128 + wave(y, size / 8), 240, 255]);
const stripes = (size) => pixelsOf(size, (x, y) => [255, 170 + wave(x + y, size / 4), 255, 255]);

function textureOf(pattern, repeats, colorSpace = THREE.NoColorSpace) {
  const size = option('texels', 512);
  const texture = new THREE.DataTexture(pattern(size), size, size);
  texture.repeat.set(repeats, repeats);
  return Object.assign(texture, {
    colorSpace,
    wrapS: THREE.RepeatWrapping,
    wrapT: THREE.RepeatWrapping,
    generateMipmaps: true,
    magFilter: THREE.LinearFilter,
    minFilter: THREE.LinearMipmapLinearFilter,
    needsUpdate: true,
  });
}

function floor() {
  const material = new THREE.MeshStandardMaterial({
    map: textureOf(tiles, 6, THREE.SRGBColorSpace),
    roughnessMap: textureOf(stripes, 6),
  });
  const mesh = new THREE.Mesh(new THREE.PlaneGeometry(24, 24), material);
  mesh.rotation.x = -Math.PI / 2;
  mesh.receiveShadow = true;
  return mesh;
}

function exhibits() {
  const shapes = [
    new THREE.TorusKnotGeometry(0.5, 0.19, 200, 32),
    new THREE.SphereGeometry(0.75, 96, 56),
  ];
  const materials = [
    { color: 0xd08030, metalness: 0.9, roughness: 0.3, normalMap: textureOf(bumps, 2) },
    { color: 0xb02030, roughness: 0.6, clearcoat: 0.8, clearcoatRoughness: 0.2 },
    { map: textureOf(tiles, 2, THREE.SRGBColorSpace), roughness: 0.4 },
  ].map((properties) => new THREE.MeshPhysicalMaterial(properties));
  const copies = option('copies', 1);
  return Array.from({ length: 9 * copies }, (_, index) => {
    const [column, row, layer] = [index % 3, Math.floor(index / 3) % 3, Math.floor(index / 9)];
    const mesh = new THREE.Mesh(shapes[index % 2], materials[(column + row) % 3]);
    mesh.position.set(2.4 * (column - 1), 0.9 + layer / copies, 2.2 * (row - 1));
    return Object.assign(mesh, { castShadow: true, receiveShadow: true });
  });
}

/** Gives a function that draws the frame again, and waits until the GPU has finished it. */
export function start(canvas) {
  const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
  renderer.setSize(innerWidth, innerHeight);
  renderer.shadowMap.enabled = true;
  renderer.toneMapping = THREE.ACESFilmicToneMapping;

  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(4, 8, 3);
  sun.castShadow = true;
  sun.shadow.mapSize.set(1024, 1024);
  sun.shadow.bias = -0.002;
  Object.assign(sun.shadow.camera, { left: -6, right: 6, top: 6, bottom: -6, near: 2, far: 18 });

  const scene = new THREE.Scene().add(sun, floor(), ...exhibits());
  scene.background = new THREE.Color(0x304058);
  scene.environment = new THREE.PMREMGenerator(renderer).fromScene(new RoomEnvironment()).texture;
  scene.environmentIntensity = 0.6;
  const camera = new THREE.PerspectiveCamera(35, innerWidth / innerHeight, 1, 40);
  camera.position.setFromCylindricalCoords(9, THREE.MathUtils.degToRad(option('turn', 20)), 4.5);
  camera.lookAt(0, 0.6, 0);

  const gl = renderer.getContext();
  return () => {
    renderer.render(scene, camera);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  };
}
