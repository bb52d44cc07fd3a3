import { type Buffers, type Draw, FLOATS_PER_VERTEX } from '../core/types.ts';
import {
  type AdapterReport,
  ApiUnavailable,
  type Backend,
  type DrawPlan,
  namesSoftware,
} from './backend.ts';
import { withFlatColorsOnEveryCorner } from './flat-colors.ts';
import type { PlainPass } from './plain-pass.ts';
import { Recent } from './recent.ts';
import { wgslFor } from './shaders.ts';
import { MATERIAL_BYTES, packMaterials, packView } from './uniforms.ts';
import { drawPlainPass } from './webgpu-plain.ts';
import { type Resources, withErrorScopes, withResources } from './webgpu-support.ts';
import { FloatTargets } from './webgpu-targets.ts';

/** Asked for where the adapter has them. The lab and the micropolygon pipeline use them. */
const OPTIONAL_FEATURES: GPUFeatureName[] = ['shader-f16', 'subgroups', 'timestamp-query'];

function describeAdapter(info: GPUAdapterInfo): AdapterReport {
  const { vendor, architecture, device, description, isFallbackAdapter } = info;
  return {
    software: isFallbackAdapter || namesSoftware(vendor, architecture, device, description),
    vendor,
    architecture,
    device,
    description,
    isFallbackAdapter,
    subgroupMinSize: info.subgroupMinSize ?? null,
    subgroupMaxSize: info.subgroupMaxSize ?? null,
  };
}

/** It touches no DOM, so it also runs in a worker or under Node. */
export class WebGpuBackend implements Backend {
  readonly api = 'webgpu';
  readonly adapter: AdapterReport;
  lost = false;
  private readonly compatibility: boolean;
  private readonly bindings: GPUBindGroupLayout;
  private readonly pipelines = new Recent<GPURenderPipeline>(32);

  constructor(readonly device: GPUDevice) {
    this.adapter = describeAdapter(device.adapterInfo);
    this.compatibility = !device.features.has('core-features-and-limits');
    void device.lost.then(() => {
      this.lost = true;
    });
    const visibility = GPUShaderStage.VERTEX | GPUShaderStage.FRAGMENT;
    this.bindings = device.createBindGroupLayout({
      label: 'view and material',
      entries: [
        { binding: 0, visibility, buffer: {} },
        { binding: 1, visibility, buffer: { hasDynamicOffset: true } },
      ],
    });
  }

  static async open(gpu: GPU | undefined): Promise<WebGpuBackend> {
    if (!gpu) throw new ApiUnavailable('this browser has no WebGPU');
    const powerPreference = 'high-performance';
    // A GPU that has only OpenGL ES 3.1 or Direct3D 11 may offer nothing but compatibility mode.
    const adapter =
      (await gpu.requestAdapter({ powerPreference })) ??
      (await gpu.requestAdapter({ powerPreference, featureLevel: 'compatibility' }));
    if (!adapter) throw new ApiUnavailable('WebGPU offers no adapter');
    const { maxBufferSize, maxStorageBufferBindingSize, maxStorageBuffersPerShaderStage } =
      adapter.limits;
    return new WebGpuBackend(
      await adapter.requestDevice({
        requiredLimits: {
          maxBufferSize,
          maxStorageBufferBindingSize,
          maxStorageBuffersPerShaderStage,
        },
        requiredFeatures: OPTIONAL_FEATURES.filter((feature) => adapter.features.has(feature)),
      }),
    );
  }

  draw(plan: DrawPlan): Promise<Buffers> {
    return withResources(this.device, async (resources) => {
      const targets = await withErrorScopes(this.device, () => this.submit(plan, resources));
      return targets.read(this.device, plan);
    });
  }

  drawPlain(pass: PlainPass): Promise<Uint8Array<ArrayBuffer>> {
    return drawPlainPass(this.device, pass, this.pipelines);
  }

  destroy(): void {
    this.device.destroy();
  }

  private submit(plan: DrawPlan, resources: Resources): FloatTargets {
    const targets = new FloatTargets(resources, plan.frame);
    const encoder = this.device.createCommandEncoder({ label: 'frame' });
    const pass = targets.beginPass(encoder);
    this.recordDraws(pass, plan, resources);
    pass.end();
    this.device.queue.submit([encoder.finish()]);
    return targets;
  }

  private recordDraws(pass: GPURenderPassEncoder, plan: DrawPlan, resources: Resources): void {
    // A scene of lines or points alone has no material, and an empty buffer cannot be bound.
    if (plan.frame.draws.length === 0) return;
    const frame =
      this.compatibility && !plan.nativeFlat ? withFlatColorsOnEveryCorner(plan.frame) : plan.frame;
    const stride = Math.max(MATERIAL_BYTES, this.device.limits.minUniformBufferOffsetAlignment);
    const view = resources.upload('view', packView(frame), GPUBufferUsage.UNIFORM);
    const materials = resources.upload(
      'materials',
      packMaterials(frame.draws, stride),
      GPUBufferUsage.UNIFORM,
    );
    const group = this.device.createBindGroup({
      layout: this.bindings,
      entries: [
        { binding: 0, resource: { buffer: view } },
        { binding: 1, resource: { buffer: materials, size: MATERIAL_BYTES } },
      ],
    });
    pass.setVertexBuffer(0, resources.upload('vertices', frame.vertices, GPUBufferUsage.VERTEX));
    pass.setIndexBuffer(resources.upload('indices', frame.indices, GPUBufferUsage.INDEX), 'uint32');

    let cull: Draw['cull'] | undefined;
    frame.draws.forEach((draw, index) => {
      if (draw.triangleCount === 0) return;
      if (draw.cull !== cull) pass.setPipeline(this.pipelineFor(plan, draw.cull));
      cull = draw.cull;
      pass.setBindGroup(0, group, [index * stride]);
      pass.drawIndexed(3 * draw.triangleCount, 1, 3 * draw.firstTriangle);
    });
  }

  private pipelineFor(plan: DrawPlan, cullMode: GPUCullMode): GPURenderPipeline {
    const code = wgslFor(plan, this.compatibility);
    const frontFace = plan.clockwiseFront ? 'cw' : 'ccw';
    const depthCompare = plan.noDepthTest ? 'always' : 'less';
    return this.pipelines.get([cullMode, frontFace, depthCompare, code].join(), () => {
      const module = this.device.createShaderModule({ label: 'scene.wgsl', code });
      const attributes = [0, 1, 2].map(
        (shaderLocation): GPUVertexAttribute => ({
          shaderLocation,
          offset: 12 * shaderLocation,
          format: 'float32x3',
        }),
      );
      return this.device.createRenderPipeline({
        label: 'scene',
        layout: this.device.createPipelineLayout({ bindGroupLayouts: [this.bindings] }),
        vertex: { module, buffers: [{ arrayStride: 4 * FLOATS_PER_VERTEX, attributes }] },
        fragment: { module, targets: [{ format: 'rgba32float' }, { format: 'rgba32float' }] },
        primitive: { cullMode, frontFace },
        depthStencil: { format: 'depth32float', depthWriteEnabled: true, depthCompare },
      });
    });
  }
}
