import { onBoth } from './plant.js';

export const BABYLON_SCENE = {
  exposure: {
    // At an exposure of 1 the shader leaves the multiplication out.
    edit: ({ pipeline }) => Object.assign(pipeline.imageProcessing, { exposure: 1.02 }),
    webgl: { kind: 'shader', after: /exposure/i },
  },
  'field-of-view': {
    edit: ({ camera }) => Object.assign(camera, { fov: camera.fov + (0.1 * Math.PI) / 180 }),
    webgpu: { kind: 'uniform', name: /viewProjection/ },
  },
  roughness: {
    edit: ({ scene }) => Object.assign(scene.getMaterialByName('ball'), { roughness: 0.5 }),
    ...onBoth({ kind: 'uniform', name: /vReflectivityColor/ }),
  },
  'shadow-bias': {
    edit: ({ scene }) =>
      Object.assign(scene.getLightByName('sun').getShadowGenerator(), { bias: 0.03 }),
    webgl: { kind: 'uniform', name: /biasAndScale/ },
  },
  'light-intensity': {
    edit: ({ scene }) => Object.assign(scene.getLightByName('sun'), { intensity: 2.55 }),
    webgpu: { kind: 'uniform', name: /vLightDiffuse/ },
  },
  'draw-order': {
    // The ball comes after the transparent pane, which writes no depth.
    edit: ({ scene }) => {
      scene.getMeshByName('ball').renderingGroupId = 1;
      scene.setRenderingAutoClearDepthStencil(1, false);
    },
    ...onBoth({ kind: 'draw-order' }),
  },
  'texture-filter': {
    edit: ({ B, scene }) =>
      scene
        .getMaterialByName('floor')
        .albedoTexture.updateSamplingMode(B.Texture.NEAREST_LINEAR_MIPLINEAR),
    webgpu: { kind: 'sampler', name: /albedo/ },
  },
  'missing-pane': {
    edit: ({ scene }) => scene.getMeshByName('pane').setEnabled(false),
    webgl: { kind: 'draw-removed' },
  },
  'no-antialiasing': {
    edit: ({ pipeline }) => Object.assign(pipeline, { samples: 1 }),
    webgpu: { kind: 'target' },
  },
};
