// Draws a plain pass with WebGPU.

import {
  BLEND_MODES,
  once,
  type PlainDraw,
  type PlainImage,
  type PlainPass,
  type PlainTexture,
  packUniforms,
  TEXEL_BYTES,
  vertexLayoutOf,
} from './plain-pass.ts';
import { paddedRowPixels } from './readback.ts';
import type { Recent } from './recent.ts';
import { type Resources, withErrorScopes, withResources, writeLevels } from './webgpu-support.ts';

const DEPTH_FORMAT = 'depth32float';

const dimensionOf = ({ cube }: PlainImage): GPUTextureViewDimension => (cube ? 'cube' : '2d');

function upload(device: GPUDevice, image: PlainImage): GPUTexture {
  const faces = image.cube ? 6 : 1;
  const texture = device.createTexture({
    format: image.format,
    size: [image.width, image.height, faces],
    mipLevelCount: image.levels.length,
    textureBindingViewDimension: dimensionOf(image),
    usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
  });
  writeLevels(device, texture, image.levels);
  return texture;
}

function samplerOf(device: GPUDevice, texture: PlainTexture): GPUSampler {
  return device.createSampler({
    magFilter: texture.magFilter,
    minFilter: texture.minFilter,
    mipmapFilter: texture.mipFilter === 'none' ? 'nearest' : texture.mipFilter,
    addressModeU: texture.wrapU,
    addressModeV: texture.wrapV,
    maxAnisotropy: texture.anisotropy,
  });
}

function bindingsOf({ textures }: PlainDraw): GPUBindGroupLayoutEntry[] {
  const visibility = GPUShaderStage.FRAGMENT;
  return [
    { binding: 0, visibility: visibility | GPUShaderStage.VERTEX, buffer: {} },
    ...textures.flatMap(({ image }, slot): GPUBindGroupLayoutEntry[] => {
      const filters = image.format !== 'rgba32float';
      const sampleType = filters ? 'float' : 'unfilterable-float';
      const type = filters ? 'filtering' : 'non-filtering';
      return [
        {
          binding: 1 + 2 * slot,
          visibility,
          texture: { sampleType, viewDimension: dimensionOf(image) },
        },
        { binding: 2 + 2 * slot, visibility, sampler: { type } },
      ];
    }),
  ];
}

function pipelineOf(device: GPUDevice, pass: PlainPass, draw: PlainDraw): GPURenderPipeline {
  const module = device.createShaderModule({ label: pass.label, code: pass.vertexShader });
  const layout = vertexLayoutOf(pass);
  const attributes = layout.attributes.map(({ size, offset }, shaderLocation) => ({
    shaderLocation,
    offset,
    format: `float32x${size}` as GPUVertexFormat,
  }));
  const equation = draw.blend === 'none' ? undefined : BLEND_MODES[draw.blend];
  const blend = equation && { color: equation, alpha: equation };
  const bindGroupLayouts = [device.createBindGroupLayout({ entries: bindingsOf(draw) })];
  return device.createRenderPipeline({
    label: pass.label,
    layout: device.createPipelineLayout({ bindGroupLayouts }),
    vertex: { module, buffers: [{ arrayStride: layout.stride, attributes }] },
    fragment: { module, targets: [{ format: pass.format, blend }] },
    primitive: {
      topology: draw.topology,
      stripIndexFormat: draw.topology === 'line-strip' ? 'uint32' : undefined,
      cullMode: draw.cull,
    },
    depthStencil:
      pass.clearDepth === undefined
        ? undefined
        : { format: DEPTH_FORMAT, depthCompare: 'less', depthWriteEnabled: draw.writesDepth },
    multisample: { count: pass.samples },
  });
}

/** Everything that `pipelineOf` reads. */
function keyOf(pass: PlainPass, draw: PlainDraw): string {
  const { format, samples, clearDepth, attributeSizes, vertexShader } = pass;
  const state = [draw.topology, draw.cull, draw.blend, draw.writesDepth, bindingsOf(draw)];
  return JSON.stringify([format, samples, clearDepth, attributeSizes, state]) + vertexShader;
}

class PassRecorder {
  constructor(
    private readonly device: GPUDevice,
    private readonly pass: PlainPass,
    private readonly resources: Resources,
    private readonly pipelines: Recent<GPURenderPipeline>,
  ) {}

  /** Gives the buffer that the result is copied to. */
  submit(bytesPerRow: number): GPUBuffer {
    const { device, pass, resources } = this;
    const size = [pass.width, pass.height];
    const attachment = (format: GPUTextureFormat): GPUTextureView => {
      const usage = GPUTextureUsage.RENDER_ATTACHMENT;
      const texture = device.createTexture({ size, format, usage, sampleCount: pass.samples });
      return resources.keep(texture).createView();
    };
    const target = resources.target(pass.label, size, pass.format);
    const views =
      pass.samples > 1
        ? { view: attachment(pass.format), resolveTarget: target.createView() }
        : { view: target.createView() };

    const encoder = device.createCommandEncoder({ label: pass.label });
    const drawing = encoder.beginRenderPass({
      colorAttachments: [{ ...views, loadOp: 'clear', storeOp: 'store' }],
      depthStencilAttachment:
        pass.clearDepth === undefined
          ? undefined
          : {
              view: attachment(DEPTH_FORMAT),
              depthClearValue: pass.clearDepth,
              depthLoadOp: 'clear',
              depthStoreOp: 'discard',
            },
    });
    this.recordDraws(drawing);
    drawing.end();
    const buffer = resources.buffer('readback', bytesPerRow * pass.height, GPUBufferUsage.MAP_READ);
    encoder.copyTextureToBuffer({ texture: target }, { buffer, bytesPerRow }, size);
    device.queue.submit([encoder.finish()]);
    return buffer;
  }

  private recordDraws(drawing: GPURenderPassEncoder): void {
    const { device, pass, resources } = this;
    const { data, stride } = packUniforms(pass, device.limits.minUniformBufferOffsetAlignment);
    const buffer = resources.upload('uniforms', data, GPUBufferUsage.UNIFORM);
    drawing.setVertexBuffer(0, resources.upload('vertices', pass.vertices, GPUBufferUsage.VERTEX));
    drawing.setIndexBuffer(
      resources.upload('indices', pass.indices, GPUBufferUsage.INDEX),
      'uint32',
    );
    const uploaded = once((image: PlainImage) => resources.keep(upload(device, image)));

    for (const [index, draw] of pass.draws.entries()) {
      if (draw.indexCount === 0) continue;
      const pipeline = this.pipelines.get(keyOf(pass, draw), () => pipelineOf(device, pass, draw));
      const bound: GPUBindingResource[] = [
        { buffer, offset: index * stride, size: stride },
        ...draw.textures.flatMap((texture) => [
          uploaded(texture.image).createView({
            dimension: dimensionOf(texture.image),
            mipLevelCount: texture.mipFilter === 'none' ? 1 : undefined,
          }),
          samplerOf(device, texture),
        ]),
      ];
      const entries = bound.map((resource, binding) => ({ binding, resource }));
      drawing.setPipeline(pipeline);
      drawing.setBindGroup(
        0,
        device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
      );
      drawing.drawIndexed(draw.indexCount, 1, draw.firstIndex);
    }
  }
}

export function drawPlainPass(
  device: GPUDevice,
  pass: PlainPass,
  pipelines: Recent<GPURenderPipeline>,
): Promise<Uint8Array<ArrayBuffer>> {
  return withResources(device, async (resources) => {
    const texelBytes = TEXEL_BYTES[pass.format];
    const rowBytes = pass.width * texelBytes;
    const bytesPerRow = paddedRowPixels(pass.width, texelBytes) * texelBytes;
    const recorder = new PassRecorder(device, pass, resources, pipelines);
    const buffer = await withErrorScopes(device, () => recorder.submit(bytesPerRow));
    await buffer.mapAsync(GPUMapMode.READ);
    const rows = new Uint8Array(buffer.getMappedRange());
    const packed = new Uint8Array(rowBytes * pass.height);
    for (let row = 0; row < pass.height; row++)
      packed.set(rows.subarray(row * bytesPerRow, row * bytesPerRow + rowBytes), row * rowBytes);
    return packed;
  });
}
