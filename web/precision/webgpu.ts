import { withErrorScopes, withResources } from '../gpu/webgpu-support.ts';
import { inputTexels, probeWgsl, WORDS_ACROSS } from './shaders.ts';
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

/** Every job is a multiple of 16 pixels wide, so its rows need no padding. */
export function runOnWebGpu(device: GPUDevice, job: Job): Promise<Uint32Array> {
  const size = [job.width, job.height];
  return withResources(device, async (resources) => {
    const readback = await withErrorScopes(device, () => {
      const { texels, rows } = inputTexels(job);
      const inputs = resources.target(
        'inputs',
        [WORDS_ACROSS, rows],
        'r32uint',
        GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
      );
      device.queue.writeTexture({ texture: inputs }, texels, { bytesPerRow: 4 * WORDS_ACROSS }, [
        WORDS_ACROSS,
        rows,
      ]);
      const results = resources.target('results', size, 'rgba32uint');
      const encoder = device.createCommandEncoder({ label: 'probe' });
      const recorder = encoder.beginRenderPass({
        colorAttachments: [{ view: results.createView(), loadOp: 'clear', storeOp: 'store' }],
        depthStencilAttachment: {
          view: resources.target('depth', size, 'depth32float').createView(),
          depthClearValue: 1,
          depthLoadOp: 'clear',
          depthStoreOp: 'discard',
        },
      });
      recorder.setVertexBuffer(
        0,
        resources.upload('vertices', job.vertices, GPUBufferUsage.VERTEX),
      );
      for (const pass of job.passes) {
        const pipeline = pipelineFor(device, job, pass);
        recorder.setPipeline(pipeline);
        recorder.setBindGroup(
          0,
          device.createBindGroup({
            layout: pipeline.getBindGroupLayout(0),
            entries: [{ binding: 0, resource: inputs.createView() }],
          }),
        );
        recorder.draw(job.vertices.length / FLOATS_PER_PROBE_VERTEX);
      }
      recorder.end();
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
