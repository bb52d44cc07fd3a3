import { InputError } from '../../core/errors.ts';
import { type Resources, withErrorScopes, withResources } from '../../gpu/webgpu-support.ts';
import { groupWidth, inputTexels, probeWgsl, WORDS_ACROSS } from './shaders.ts';
import { FLOATS_PER_PROBE_VERTEX, type Job, type Pass } from './types.ts';

function pipelineFor(device: GPUDevice, job: Job, pass: Pass): GPURenderPipeline {
  const module = device.createShaderModule({ label: 'probe.wgsl', code: probeWgsl(job, pass) });
  const attributes = [0, 1].map(
    (shaderLocation): GPUVertexAttribute => ({
      shaderLocation,
      offset: 16 * shaderLocation,
      format: 'float32x4',
    }),
  );
  return device.createRenderPipeline({
    label: 'probe',
    layout: 'auto',
    vertex: { module, buffers: [{ arrayStride: 4 * FLOATS_PER_PROBE_VERTEX, attributes }] },
    fragment: { module, targets: [{ format: 'rgba32uint' }] },
    depthStencil: {
      format: 'depth32float',
      depthWriteEnabled: true,
      depthCompare: pass.depthEqual ? 'equal' : 'less',
    },
  });
}

interface Recording {
  device: GPUDevice;
  encoder: GPUCommandEncoder;
  resources: Resources;
  inputs: GPUTextureView;
  results: GPUTextureView;
}

function bindings(
  device: GPUDevice,
  pipeline: GPUPipelineBase,
  views: GPUTextureView[],
): GPUBindGroup {
  return device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: views.map((resource, binding) => ({ binding, resource })),
  });
}

function recordDraws({ device, encoder, resources, inputs, results }: Recording, job: Job): void {
  const depth = resources.target('depth', [job.width, job.height], 'depth32float');
  const recorder = encoder.beginRenderPass({
    colorAttachments: [{ view: results, loadOp: 'clear', storeOp: 'store' }],
    depthStencilAttachment: {
      view: depth.createView(),
      depthClearValue: 1,
      depthLoadOp: 'clear',
      depthStoreOp: 'discard',
    },
  });
  recorder.setVertexBuffer(0, resources.upload('vertices', job.vertices, GPUBufferUsage.VERTEX));
  for (const pass of job.passes) {
    const pipeline = pipelineFor(device, job, pass);
    recorder.setPipeline(pipeline);
    recorder.setBindGroup(0, bindings(device, pipeline, [inputs]));
    recorder.draw(job.vertices.length / FLOATS_PER_PROBE_VERTEX);
  }
  recorder.end();
}

function recordDispatches({ device, encoder, inputs, results }: Recording, job: Job): void {
  const recorder = encoder.beginComputePass();
  for (const pass of job.passes) {
    const module = device.createShaderModule({ label: 'probe.wgsl', code: probeWgsl(job, pass) });
    const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
    recorder.setPipeline(pipeline);
    recorder.setBindGroup(0, bindings(device, pipeline, [inputs, results]));
    recorder.dispatchWorkgroups(job.width / groupWidth(job), job.height / job.sampleSidePx);
  }
  recorder.end();
}

/** The browser's compiler checks more of a person's text than the lab's front end does. */
async function requireAccepted(device: GPUDevice, code: string): Promise<void> {
  device.pushErrorScope('validation');
  const module = device.createShaderModule({ code });
  await device.popErrorScope();
  const error = (await module.getCompilationInfo()).messages.find(({ type }) => type === 'error');
  if (error)
    throw new InputError(
      `The browser refuses it as WGSL, at line ${error.lineNum}: ${error.message.trim().split('\n')[0]}`,
    );
}

/** Every job is a multiple of 64 pixels wide, so its rows need no padding. */
export async function runOnWebGpu(device: GPUDevice, job: Job): Promise<Uint32Array> {
  if (job.declarations)
    for (const pass of job.passes) await requireAccepted(device, probeWgsl(job, pass));
  const size = [job.width, job.height];
  const { TEXTURE_BINDING, STORAGE_BINDING, RENDER_ATTACHMENT, COPY_DST, COPY_SRC } =
    GPUTextureUsage;
  return withResources(device, async (resources) => {
    const readback = await withErrorScopes(device, () => {
      const { texels, rows } = inputTexels(job);
      const inputs = resources.target(
        'inputs',
        [WORDS_ACROSS, rows],
        'r32uint',
        TEXTURE_BINDING | COPY_DST,
      );
      device.queue.writeTexture({ texture: inputs }, texels, { bytesPerRow: 4 * WORDS_ACROSS }, [
        WORDS_ACROSS,
        rows,
      ]);
      const results = resources.target(
        'results',
        size,
        'rgba32uint',
        STORAGE_BINDING | RENDER_ATTACHMENT | COPY_SRC,
      );
      const encoder = device.createCommandEncoder({ label: 'probe' });
      const record = job.compute ? recordDispatches : recordDraws;
      record(
        { device, encoder, resources, inputs: inputs.createView(), results: results.createView() },
        job,
      );
      const buffer = resources.buffer(
        'readback',
        16 * job.width * job.height,
        GPUBufferUsage.MAP_READ,
      );
      encoder.copyTextureToBuffer(
        { texture: results },
        { buffer, bytesPerRow: 16 * job.width },
        size,
      );
      device.queue.submit([encoder.finish()]);
      return buffer;
    });
    await readback.mapAsync(GPUMapMode.READ);
    return new Uint32Array(readback.getMappedRange()).slice();
  });
}
