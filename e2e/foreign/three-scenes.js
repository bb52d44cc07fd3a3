// Runs in a page: three.js scenes, checked through the built library.

import { explain } from 'rasterproof';
import { checkThree } from 'rasterproof/three';
import * as THREE from 'three';

async function rendererOf(kind) {
  const reversedDepthBuffer = kind.endsWith('reversed');
  const renderer = kind.startsWith('classic')
    ? new THREE.WebGLRenderer({ reversedDepthBuffer })
    : new (await import('three/webgpu')).WebGPURenderer({
        forceWebGL: kind === 'node-webgl2',
        reversedDepthBuffer,
      });
  await renderer.init?.();
  renderer.setSize(250, 180);
  return renderer;
}

function build(Group) {
  const scene = new THREE.Scene();
  const add = (object, name, x, y, z = 0) => {
    scene.add(Object.assign(object, { name }));
    object.position.set(x, y, z);
    object.rotation.set(0.5, 0.7, 0.1);
    return object;
  };
  const paint = (side = THREE.FrontSide) => new THREE.MeshStandardMaterial({ side });
  const bowl = () => new THREE.SphereGeometry(0.6, 12, 8, 0, 4);

  const many = add(
    new THREE.InstancedMesh(new THREE.TorusGeometry(0.25, 0.1, 6, 10), paint(), 6),
    'instances',
    -2.2,
    1,
  );
  for (let i = 0; i < 6; i++)
    many.setMatrixAt(i, new THREE.Matrix4().makeRotationY(i).setPosition(0.4 * i, 0, 0));
  many.count = 5;
  const sides = [THREE.FrontSide, THREE.BackSide, THREE.DoubleSide];
  add(
    new THREE.Mesh(new THREE.BoxGeometry(), [...sides, ...sides].map(paint)),
    'groups',
    1.8,
    1,
  ).material[2].visible = false;
  add(
    new THREE.Mesh(bowl().toNonIndexed(), paint(THREE.DoubleSide)),
    'range',
    0,
    -1,
  ).geometry.setDrawRange(90, 301);
  add(new THREE.Mesh(bowl(), paint(THREE.BackSide)), 'back', -2, -1);
  add(new THREE.Mesh(bowl(), paint()), 'mirrored', 2, -1).scale.set(-1, 1.2, 1);
  add(new THREE.Mesh(bowl(), paint()), 'invisible', 0, 0).visible = false;
  const lines = add(
    new THREE.LineSegments(bowl(), new THREE.LineBasicMaterial()),
    'lines',
    0.3,
    0.3,
  );
  lines.add(
    Object.assign(new THREE.Mesh(new THREE.BoxGeometry(0.4, 0.4, 0.4), paint()), { name: 'child' }),
  );
  add(new THREE.Mesh(bowl(), new THREE.MeshBasicMaterial({ wireframe: true })), 'wires', 0, 1.4);
  add(
    new THREE.Mesh(bowl(), new THREE.MeshBasicMaterial({ depthFunc: THREE.NeverDepth })),
    'never',
    0,
    0,
  );
  const small = () => new THREE.Mesh(new THREE.BoxGeometry(0.3, 0.3, 0.3), paint());
  add(small(), 'called', -1, 0).onBeforeRender = () => {};
  const cut = add(small(), 'cut', -2, 0);
  add(small(), 'counted', 2, 0).count = 3;
  scene.add(new Group().add(add(small(), 'bundled', 1.2, -0.1)));
  scene.background = new THREE.Color('teal');
  scene.fog = new THREE.Fog('white', 1, 9);

  const camera = new THREE.PerspectiveCamera(45, 250 / 180, 0.5, 30);
  camera.position.set(0.4, 0.8, 6);
  camera.lookAt(0, 0, 0);
  return { scene, camera, cut };
}

export async function checkWith(kind) {
  const renderer = await rendererOf(kind);
  const { BundleGroup = THREE.Group } = kind.startsWith('node') ? await import('three/webgpu') : {};
  const { scene, camera, cut } = build(BundleGroup);
  cut.material.alphaTestNode = {};
  const target = new THREE.WebGLRenderTarget(8, 8);
  renderer.setRenderTarget(target);
  renderer.setClearColor('orange', 0.5);
  renderer.autoClear = false;
  const state = () =>
    JSON.stringify([
      renderer.getRenderTarget() === target,
      renderer.getClearColor(new THREE.Color()),
      renderer.getClearAlpha(),
      renderer.autoClear,
      scene.background,
      scene.fog,
      scene.children.map(({ material, layers }) => [
        [material ?? []].flat().map(({ uuid }) => uuid),
        layers.mask,
      ]),
    ]);
  const before = state();
  const { verdict, reason, diagnosis, api, skipped, objects, capture } = await checkThree(
    renderer,
    scene,
    camera,
  );
  const restored = state() === before;
  const narrow = await checkThree(renderer, scene, camera, { width: 13, height: 20 });

  const notFinite = [];
  for (const [holder, key] of [
    [scene.getObjectByName('mirrored').position, 'x'],
    [scene.getObjectByName('instances').instanceMatrix.array, 2 * 16],
  ]) {
    const before = holder[key];
    holder[key] = Number.NaN;
    notFinite.push(explain(await checkThree(renderer, scene, camera)));
    holder[key] = before;
  }

  // Moved without a new bounding sphere, three.js culls it although it is in view.
  const stale = scene.getObjectByName('back');
  stale.geometry.boundingSphere = new THREE.Sphere(new THREE.Vector3(500, 0, 0), 1);
  const culled = await checkThree(renderer, scene, camera);
  const seen = [...new Set([...capture.frame.ids].filter(Boolean).map((id) => objects[id]))].sort();
  return {
    verdict,
    reason,
    diagnosis,
    api,
    skipped,
    seen,
    restored,
    narrow: narrow.verdict,
    notFinite,
    culled: explain(culled),
  };
}
