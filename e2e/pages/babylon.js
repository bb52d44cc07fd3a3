// Babylon.js on either API: physical materials under a generated environment map, a shadow, a
// skinned arm, a transparent pane, and image processing after an antialiased pass.

import { pixelsOf, tiles } from './patterns.js';
import { BABYLON_SCENE } from './regressions/babylon.js';
import { plant } from './regressions/plant.js';

const B = window.BABYLON;

async function engineFor(canvas, api) {
  if (api === 'webgl') return new B.Engine(canvas, false, { audioEngine: false });
  const engine = new B.WebGPUEngine(canvas, { antialias: false, audioEngine: false });
  await engine.initAsync();
  return engine;
}

function environmentOf(scene) {
  const face = ([red, green, blue]) =>
    pixelsOf(16, (x, y) => [red + 2 * x, green - 3 * y, blue - 2 * y, 255]);
  const faces = [
    [200, 170, 130],
    [70, 140, 200],
    [210, 230, 250],
    [60, 100, 80],
    [130, 160, 200],
    [150, 150, 170],
  ].map(face);
  const { TEXTUREFORMAT_RGBA, TEXTURETYPE_UNSIGNED_BYTE } = B.Constants;
  const cube = new B.RawCubeTexture(
    scene,
    faces,
    16,
    TEXTUREFORMAT_RGBA,
    TEXTURETYPE_UNSIGNED_BYTE,
    true,
  );
  cube.anisotropicFilteringLevel = 1;
  cube.sphericalPolynomial = new B.SphericalPolynomial();
  cube.sphericalPolynomial.addAmbient(new B.Color3(0.25, 0.3, 0.38));
  return cube;
}

function dressed(mesh, position, properties) {
  mesh.position.set(...position);
  mesh.material = Object.assign(new B.PBRMaterial(mesh.name), { metallic: 0, ...properties });
  return mesh;
}

function floor(scene) {
  const albedoTexture = B.RawTexture.CreateRGBATexture(tiles(32), 32, 32, scene);
  albedoTexture.anisotropicFilteringLevel = 1;
  const mesh = B.MeshBuilder.CreateGround('floor', { width: 4.4, height: 4.4 });
  mesh.receiveShadows = true;
  return dressed(mesh, [0, 0, 0], { albedoTexture, roughness: 0.9 });
}

function arm(scene) {
  const shape = { height: 1.8, diameterTop: 0.4, diameterBottom: 0.56, subdivisions: 6 };
  const mesh = B.MeshBuilder.CreateCylinder('arm', { ...shape, tessellation: 10 });
  const shares = [...mesh.getVerticesData('position')]
    .filter((_, index) => index % 3 === 1)
    .map((y) => Math.min(1, Math.max(0, y + 0.5)));
  const [joints, weights] = [() => [0, 1, 0, 0], (share) => [1 - share, share, 0, 0]];
  mesh.setVerticesData('matricesIndices', shares.flatMap(joints));
  mesh.setVerticesData('matricesWeights', shares.flatMap(weights));

  mesh.skeleton = new B.Skeleton('arm', 'arm', scene);
  const shoulder = new B.Bone('shoulder', mesh.skeleton, null, B.Matrix.Identity());
  const elbow = new B.Bone('elbow', mesh.skeleton, shoulder, B.Matrix.Identity());
  elbow.rotation = new B.Vector3(0, 0, 0.8);
  return dressed(mesh, [1.1, 0.9, 0.3], {
    albedoColor: new B.Color3(0.06, 0.35, 0.12),
    roughness: 0.6,
  });
}

function addObjects(scene) {
  floor(scene);
  const sphere = B.MeshBuilder.CreateSphere('ball', { diameter: 1.4, segments: 8 });
  const ball = dressed(sphere, [-0.8, 0.7, 0], {
    albedoColor: new B.Color3(0.7, 0.25, 0.05),
    metallic: 0.7,
    roughness: 0.45,
  });
  dressed(B.MeshBuilder.CreatePlane('pane', { width: 1.3, height: 0.9 }), [0.3, 0.5, -1.2], {
    albedoColor: new B.Color3(0.1, 0.2, 1),
    roughness: 0.8,
    alpha: 0.45,
  });

  const sun = new B.DirectionalLight('sun', new B.Vector3(-2, -5, 3).normalize(), scene);
  Object.assign(sun, { intensity: 2.5, shadowMinZ: 1, shadowMaxZ: 12, shadowFrustumSize: 6 });
  sun.position.set(2, 5, -3);
  const shadows = new B.ShadowGenerator(128, sun);
  shadows.usePercentageCloserFiltering = true;
  shadows.filteringQuality = B.ShadowGenerator.QUALITY_LOW;
  shadows.addShadowCaster(ball).addShadowCaster(arm(scene));
}

export async function draw(canvas, api) {
  const engine = await engineFor(canvas, api);
  const scene = new B.Scene(engine);
  scene.clearColor = new B.Color4(0.04, 0.06, 0.1, 1);
  scene.environmentTexture = environmentOf(scene);
  const camera = new B.TargetCamera('camera', new B.Vector3(0.9, 2.6, -5.4), scene);
  Object.assign(camera, { fov: 0.7, minZ: 1, maxZ: 20 }).setTarget(new B.Vector3(0, 0.5, 0));
  addObjects(scene);
  const pipeline = new B.DefaultRenderingPipeline('post', true, scene, [camera]);
  pipeline.samples = 4;
  Object.assign(pipeline.imageProcessing, { toneMappingEnabled: true, vignetteEnabled: true });
  plant(BABYLON_SCENE, { B, scene, camera, pipeline });

  // Shaders are compiled as frames ask for them, so the first frames are not whole.
  let wholeFrames = 0;
  while (wholeFrames < 2) {
    await scene.whenReadyAsync(true);
    await new Promise(requestAnimationFrame);
    engine.beginFrame();
    scene.render();
    engine.endFrame();
    wholeFrames = scene.isReady(true) && engine.areAllEffectsReady() ? wholeFrames + 1 : 0;
  }
}
