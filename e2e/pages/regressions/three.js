// The WebGPU renderer numbers most of its uniforms and textures, so those are known by their values.

import { onBoth } from './plant.js';

export const THREE_SCENE = {
  exposure: {
    edit: ({ renderer }) => Object.assign(renderer, { toneMappingExposure: 1.02 }),
    webgl: { kind: 'uniform', name: /toneMappingExposure/ },
    webgpu: { kind: 'uniform', after: /\b1\.02\b/ },
  },
  'field-of-view': {
    edit: ({ camera }) => Object.assign(camera, { fov: 40.1 }).updateProjectionMatrix(),
    ...onBoth({ kind: 'uniform', name: /projectionMatrix/i }),
  },
  roughness: {
    edit: ({ ball }) => Object.assign(ball.material, { roughness: 0.5 }),
    webgl: { kind: 'uniform', name: /^roughness$/ },
    webgpu: { kind: 'uniform', before: /\b0\.45\b/, after: /\b0\.5\b/ },
  },
  'shadow-bias': {
    edit: ({ sun }) => Object.assign(sun.shadow, { bias: -0.02 }),
    webgl: { kind: 'uniform', name: /shadowBias/ },
    webgpu: { kind: 'uniform', before: /-0\.004\b/, after: /-0\.02\b/ },
  },
  'colour-space': {
    edit: ({ THREE, floor }) =>
      Object.assign(floor.material.map, { colorSpace: THREE.NoColorSpace }),
    webgpu: { kind: 'texture', before: /srgb/i },
  },
  'missing-pane': {
    edit: ({ pane }) => pane.removeFromParent(),
    webgpu: { kind: 'draw-removed' },
  },
  'texture-filter': {
    edit: ({ THREE, floor }) =>
      Object.assign(floor.material.map, { magFilter: THREE.NearestFilter }),
    webgl: { kind: 'sampler', name: /^map$/ },
  },
  'elbow-angle': {
    edit: ({ arm }) => arm.skeleton.bones[1].rotateZ(0.02),
    webgl: { kind: 'texture', name: /boneTexture/ },
  },
};

export const THREE_TEXTURED = {
  'colour-space': {
    edit: ({ THREE, front }) =>
      Object.assign(front.material.map, { colorSpace: THREE.SRGBColorSpace }),
    webgl: { kind: 'texture', name: /^map$/ },
  },
  'texture-wrap': {
    edit: ({ THREE, back }) => Object.assign(back.material.map, { wrapS: THREE.RepeatWrapping }),
    webgl: { kind: 'sampler', name: /^map$/ },
  },
  'one-texel': {
    edit: ({ back }) => back.material.map.image.data.fill(128, 4 * 34, 4 * 34 + 3),
    webgl: { kind: 'texture', name: /^map$/ },
  },
  'moved-vertex': {
    edit: ({ back }) => back.geometry.attributes.position.setX(0, -1.22),
    webgl: { kind: 'geometry', name: /^position$/ },
  },
  'additive-blending': {
    edit: ({ THREE, front }) => Object.assign(front.material, { blending: THREE.AdditiveBlending }),
    webgl: { kind: 'blend' },
  },
  dithering: {
    edit: ({ back }) => Object.assign(back.material, { dithering: true }),
    webgl: { kind: 'shader', after: /dither/i },
  },
  'drawn-twice': {
    edit: ({ scene, front }) => scene.add(front.clone()),
    webgl: { kind: 'draw-added' },
  },
};

/** For the same page with `?marker`, which adds a square a few pixels wide. */
export const THREE_MARKED = {
  'missing-marker': {
    edit: ({ marker }) => marker.removeFromParent(),
    webgl: { kind: 'draw-removed' },
  },
};
