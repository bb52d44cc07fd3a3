// Draws the probes with WebGPU.

import {
  clipPositions,
  type Probe,
  type ProbeTexture,
  passLabel,
  randomTexture,
} from '../../gpu/probes/probe.ts';
import { wgslOf } from '../../gpu/probes/shaders.ts';
import { writeLevels } from '../../gpu/webgpu-support.ts';

const SHOW_SHADER = `
@group(0) @binding(0) var shown: texture_2d<f32>;
@vertex fn vertex() -> @builtin(position) vec4f { return vec4f(0, 0, 0, 1); }
@fragment fn fragment() -> @location(0) vec4f { return textureLoad(shown, vec2i(0), 0); }`;

const DEPTH_FORMAT = 'depth32float';

const BY_SOURCE_ALPHA: GPUBlendComponent = {
  srcFactor: 'src-alpha',
  dstFactor: 'one-minus-src-alpha',
};

function upload(device: GPUDevice, source: ProbeTexture): GPUTextureView {
  const faces = source.cube ? 6 : 1;
  const texture = device.createTexture({
    format: source.format,
    size: [source.width, source.height, faces],
    mipLevelCount: source.levels.length,
    usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
  });
  writeLevels(device, texture, source.levels);
  return texture.createView({ dimension: source.cube ? 'cube' : '2d' });
}

function pipelineOf(device: GPUDevice, probe: Probe): GPURenderPipeline {
  const module = device.createShaderModule({ code: wgslOf(probe, [0, 1, 2]) });
  const attributes: GPUVertexAttribute[] = [{ shaderLocation: 0, offset: 0, format: 'float32x3' }];
  const blend = probe.blends ? { blend: { color: BY_SOURCE_ALPHA, alpha: BY_SOURCE_ALPHA } } : {};
  return device.createRenderPipeline({
    layout: 'auto',
    vertex: { module, buffers: [{ arrayStride: 12, attributes }] },
    fragment: { module, targets: [{ format: probe.format, ...blend }] },
    primitive: { topology: probe.lines ? 'line-list' : 'triangle-list' },
    ...(probe.depthTested && {
      depthStencil: { format: DEPTH_FORMAT, depthCompare: 'less', depthWriteEnabled: false },
    }),
    multisample: { count: probe.multisampled ? 4 : 1 },
  });
}

function bindGroupOf(
  device: GPUDevice,
  pipeline: GPURenderPipeline,
  resources: GPUBindingResource[],
): GPUBindGroup {
  const entries = resources.map((resource, binding) => ({ binding, resource }));
  return device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
}

function textureBindings(device: GPUDevice, texture: ProbeTexture): GPUBindingResource[] {
  const sampler = device.createSampler({
    magFilter: texture.filter,
    minFilter: texture.filter,
    mipmapFilter: texture.filter,
    addressModeU: 'repeat',
    addressModeV: 'repeat',
    maxAnisotropy: texture.anisotropy ?? 1,
  });
  return [upload(device, texture), sampler];
}

/** Gives the probe's target. */
function draw(
  device: GPUDevice,
  encoder: GPUCommandEncoder,
  probe: Probe,
  randoms: GPUTextureView,
): GPUTextureView {
  const targetWith = (
    sampleCount: number,
    format: GPUTextureFormat = probe.format,
  ): GPUTextureView =>
    device
      .createTexture({
        format,
        size: [probe.sidePx, probe.sidePx],
        sampleCount,
        usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING,
      })
      .createView();
  const positions = clipPositions(probe, 'webgpu');
  const usage = GPUBufferUsage.VERTEX | GPUBufferUsage.COPY_DST;
  const vertices = device.createBuffer({ size: positions.byteLength, usage });
  device.queue.writeBuffer(vertices, 0, positions);
  const pipeline = pipelineOf(device, probe);
  const resources = [randoms, ...(probe.texture ? textureBindings(device, probe.texture) : [])];

  const target = targetWith(1);
  const views = probe.multisampled
    ? { view: targetWith(4), resolveTarget: target }
    : { view: target };
  const pass = encoder.beginRenderPass({
    label: passLabel(probe),
    colorAttachments: [{ ...views, loadOp: 'clear', storeOp: 'store' }],
    ...(probe.depthTested && {
      depthStencilAttachment: {
        view: targetWith(probe.multisampled ? 4 : 1, DEPTH_FORMAT),
        depthClearValue: 0.5,
        depthLoadOp: 'clear',
        depthStoreOp: 'discard',
      },
    }),
  });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, bindGroupOf(device, pipeline, resources));
  pass.setVertexBuffer(0, vertices);
  pass.draw(probe.corners.length);
  pass.end();
  return target;
}

// A recording keeps only what the canvas depends on, so the canvas reads every target.
function show(
  device: GPUDevice,
  encoder: GPUCommandEncoder,
  canvas: GPUTexture,
  targets: GPUTextureView[],
): void {
  const module = device.createShaderModule({ code: SHOW_SHADER });
  const pipeline = device.createRenderPipeline({
    layout: 'auto',
    vertex: { module },
    fragment: { module, targets: [{ format: canvas.format }] },
    primitive: { topology: 'point-list' },
  });
  const pass = encoder.beginRenderPass({
    label: 'canvas',
    colorAttachments: [{ view: canvas.createView(), loadOp: 'clear', storeOp: 'store' }],
  });
  pass.setPipeline(pipeline);
  for (const target of targets) {
    pass.setBindGroup(0, bindGroupOf(device, pipeline, [target]));
    pass.draw(1);
  }
  pass.end();
}

export async function drawWebGpuProbes(context: GPUCanvasContext, probes: Probe[]): Promise<void> {
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new Error('the browser gave no WebGPU adapter for the calibration probes');
  const device = await adapter.requestDevice();
  device.pushErrorScope('validation');
  // Firefox 153 crashes when it presents the other 8-bit format.
  context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
  const randoms = upload(device, randomTexture());
  const encoder = device.createCommandEncoder();
  const targets = probes
    .filter((probe) => !probe.onlyWebGl)
    .map((probe) => draw(device, encoder, probe, randoms));
  show(device, encoder, context.getCurrentTexture(), targets);
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw new Error(`the device refused the calibration probes: ${error.message}`);
}
