// Runs in a page. Every frame turns the camera a little further.

import { GpuDicer } from '/dist/node/dicing.js';
import { packMaterials, packView } from '/dist/node/uniforms.js';
import { core, THREADS } from './core.js';
import { median } from './timing.js';

const SIZE = [1280, 720];
const MB = 1e6;
const FRAMES = 3;
const poseAt = (frame, distance = 1) => ({ yawDegrees: 0.05 * frame, pitchDegrees: 0, distance });

const adapter = await navigator.gpu.requestAdapter();
const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
const device = await adapter.requestDevice({
  requiredLimits: { maxBufferSize, maxStorageBufferBindingSize },
  requiredFeatures: ['timestamp-query'],
});

function dicerOf(scene, choices) {
  const surfaces = core.generatedSurfaces(scene);
  const dicer = new core.Dicer(
    surfaces,
    JSON.stringify({ size: SIZE, raster: false, ...choices }),
    maxStorageBufferBindingSize,
  );
  surfaces.delete();
  return dicer;
}

function simulate(dicer, pose) {
  dicer.beginFrame(pose);
  dicer.simulate();
  dicer.endFrame(undefined);
  return JSON.parse(dicer.report());
}

/** The median of each figure, after one frame to warm up. */
async function overFrames(measure) {
  const frames = [];
  for (let frame = 0; frame <= FRAMES; frame++) frames.push(await measure(frame));
  return Object.fromEntries(
    Object.keys(frames[0]).map((key) => [key, median(frames.slice(1).map((each) => each[key]))]),
  );
}

export async function pipeline(scene, choices) {
  core.setThreadCount(THREADS);
  const dicer = dicerOf(scene, choices);
  const gpu = await GpuDicer.open(device, dicer.setup(), dicer.view(poseAt(0), 0));
  const measured = await overFrames(async (frame) => {
    const start = performance.now();
    const schedule = dicer.beginFrame(poseAt(frame));
    const scheduleMs = performance.now() - start;
    const { counters, gpuMs } = await gpu.frame(schedule, dicer.view(poseAt(frame), 0));
    const frameMs = performance.now() - start;
    dicer.simulate();
    dicer.endFrame(counters);
    const { descriptors, drawn, diced, bytes } = JSON.parse(dicer.report());
    if (counters[0] !== 6 * drawn)
      throw new Error('the device and the simulator drew different counts');
    const stages = ['plan', 'reuse', 'dice', 'project', 'bin', 'sort', 'draw'].map((stage) => [
      `${stage}Ms`,
      gpuMs[stage] ?? 0,
    ]);
    return {
      frameMs,
      scheduleMs,
      ...Object.fromEntries(stages),
      count: descriptors,
      diced,
      sourceMb: bytes.source / MB,
      transientMb: bytes.transient / MB,
      uploadedMb: bytes.uploaded / MB,
    };
  });
  gpu.destroy();
  dicer.delete();
  return measured;
}

/** Every stage must equal the simulator's, and no workgroup may start for a task that is kept. */
export async function audited(scene, choices) {
  const dicer = dicerOf(scene, choices);
  const gpu = await GpuDicer.open(device, dicer.setup(), dicer.view(poseAt(0), 0));
  dicer.beginAudit(false);
  const measured = await overFrames(async (frame) => {
    const pose = poseAt(10 * frame);
    const result = await gpu.frame(dicer.beginFrame(pose), dicer.view(pose, 0));
    dicer.simulate();
    dicer.endFrame(result.counters);
    const stages = await gpu.readStages(result);
    dicer.auditStages(stages);
    const { failedStage, descriptors, diced } = JSON.parse(dicer.report());
    if (failedStage) throw new Error(`the stage ${failedStage} differs from the simulator`);
    const [, , , cellGroups, , , taskGroups] = stages.diceGroups;
    if (cellGroups > Math.ceil(diced / 256) || taskGroups > diced)
      throw new Error('more was dispatched than changed');
    return { diceMs: result.gpuMs.dice, count: descriptors, diced };
  });
  gpu.destroy();
  dicer.delete();
  return measured;
}

/** Dicing is from the schedule to finished descriptors. */
export async function simulator(scene) {
  const found = {};
  for (const [name, threads] of [
    ['oneThread', 1],
    ['allThreads', THREADS],
  ]) {
    core.setThreadCount(threads);
    const dicer = dicerOf(scene, { reuse: false, raster: true });
    const { perSecond, wholeMs, overdraw } = await overFrames((frame) => {
      const report = simulate(dicer, poseAt(frame));
      const ms = report.simulatorMs;
      return {
        perSecond: report.descriptors / 1e3 / (ms.plan + ms.dice),
        wholeMs: Object.values(ms).reduce((a, b) => a + b),
        overdraw: report.overdraw,
      };
    });
    Object.assign(found, {
      overdraw,
      [`${name}MillionsPerS`]: perSecond,
      [`${name}WholeFrameMs`]: wholeMs,
    });
    dicer.delete();
  }
  return found;
}

/** With the same error and normal tolerance, made for 1, 2 and 4 times the distance. */
function levelsOfDetail(scene) {
  return [1, 2, 4].map((distance) => {
    const dicer = dicerOf(scene, {
      targetPixel: 1e9,
      cull: false,
      coarse: false,
      merge: false,
      raster: distance === 1,
    });
    const { overdraw } = simulate(dicer, poseAt(0, distance));
    const frame = dicer.asTriangles(poseAt(0));
    dicer.delete();
    return { ...frame, overdraw };
  });
}

/** One indexed draw of the finest level, which this distance needs, with the product's shader. */
export async function triangles(scene) {
  const levels = levelsOfDetail(scene);
  const [frame] = levels;
  const code = `const LIGHT_SLOTS = 1;\n${await (await fetch('/shaders/scene.wgsl')).text()}`;
  const module = device.createShaderModule({ code });
  const attributes = [0, 1, 2].map((shaderLocation) => ({
    shaderLocation,
    offset: 12 * shaderLocation,
    format: 'float32x3',
  }));
  const drawing = device.createRenderPipeline({
    layout: 'auto',
    vertex: { module, buffers: [{ arrayStride: 36, attributes }] },
    fragment: { module, targets: [{ format: 'rgba32float' }, { format: 'rgba32float' }] },
    primitive: { cullMode: frame.draws[0].cull },
    depthStencil: { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'less' },
  });
  const upload = (data, usage) => {
    const buffer = device.createBuffer({
      size: data.byteLength,
      usage: usage | GPUBufferUsage.COPY_DST,
    });
    device.queue.writeBuffer(buffer, 0, data);
    return buffer;
  };
  const uniforms = [packView(frame), packMaterials(frame.draws, 32)];
  const entries = uniforms.map((data, binding) => ({
    binding,
    resource: { buffer: upload(data, GPUBufferUsage.UNIFORM) },
  }));
  const group = device.createBindGroup({ layout: drawing.getBindGroupLayout(0), entries });
  const [vertices, indices] = [
    upload(frame.vertices, GPUBufferUsage.VERTEX),
    upload(frame.indices, GPUBufferUsage.INDEX),
  ];
  const target = (format) =>
    device
      .createTexture({ size: SIZE, format, usage: GPUTextureUsage.RENDER_ATTACHMENT })
      .createView();
  const attachments = {
    colorAttachments: [0, 1].map(() => ({
      view: target('rgba32float'),
      loadOp: 'clear',
      storeOp: 'store',
    })),
    depthStencilAttachment: {
      view: target('depth32float'),
      depthClearValue: 1,
      depthLoadOp: 'clear',
      depthStoreOp: 'discard',
    },
  };

  device.pushErrorScope('validation');
  const { frameMs } = await overFrames(async () => {
    const start = performance.now();
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass(attachments);
    pass.setPipeline(drawing);
    pass.setBindGroup(0, group);
    pass.setVertexBuffer(0, vertices);
    pass.setIndexBuffer(indices, 'uint32');
    pass.drawIndexed(frame.indices.length);
    pass.end();
    device.queue.submit([encoder.finish()]);
    await device.queue.onSubmittedWorkDone();
    return { frameMs: performance.now() - start };
  });
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  // Positions and normals; these scenes need no vertex colours.
  const bytes = levels.reduce(
    (sum, level) => sum + (2 / 3) * level.vertices.byteLength + level.indices.byteLength,
    0,
  );
  return {
    frameMs,
    count: frame.indices.length / 3,
    overdrawUnculled: frame.overdraw,
    sourceMb: bytes / MB,
    transientMb: 0,
    uploadedMb: uniforms[0].byteLength / MB,
  };
}
