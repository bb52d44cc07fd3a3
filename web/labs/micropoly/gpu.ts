// The pipeline's GPU side. It gets a schedule and a view, and never the simulator's results.

import type { Buffers, Frame } from '../../core/types.ts';
import { lightSlots, packView } from '../../gpu/uniforms.ts';
import { namingLoss, Resources, withErrorScopes, withResources } from '../../gpu/webgpu-support.ts';
import { FloatTargets } from '../../gpu/webgpu-targets.ts';
import { type Dispatch, dispatchesOf } from './passes.ts';
import { bindingsOf, diceShaders } from './shaders.ts';
import type { DiceSetup, Schedule } from './types.ts';

/** The words in each record of shaders/dice/layout.wgsl and buffers.wgsl. */
const WORDS = {
  frame: 36,
  views: 12,
  tasks: 5,
  counters: 24,
  plans: 10,
  vertices: 3,
  descriptors: 9,
  screen: 3,
  tiles: 6,
  lists: 2,
  visible: 2,
  changed: 3,
  diceGroups: 3,
};
const COUNTER = { drawnVertices: 0, cells: 21, vertices: 22 };
const DRAW_BUFFERS = ['view', 'lists', 'descriptors', 'vertices', 'layers'];
/** Each frame writes one of a pair, and reads what it reuses from the other. */
const PAIRS = { plans: 'lastPlans', vertices: 'lastVertices', descriptors: 'lastDescriptors' };

export interface FrameResult {
  counters: Uint32Array;
  gpuMs: Record<string, number> | null;
}

export class GpuDicer {
  private readonly resources: Resources;
  private readonly buffers = new Map<string, GPUBuffer>();
  private readonly stages: [string, (Dispatch & { pipeline: GPUComputePipeline })[]][];
  private readonly drawing: GPURenderPipeline;
  private readonly bindings: Record<'compute' | 'draw', Map<string, number>>;
  private readonly targets: FloatTargets;
  private readonly timestamps: GPUQuerySet | undefined;
  private taskCount = 0;

  private constructor(
    private readonly device: GPUDevice,
    private readonly setup: DiceSetup,
    view: Frame,
    fault: string | undefined,
    resources: Resources,
  ) {
    this.resources = resources;
    const code = diceShaders(setup, lightSlots(view), device.features.has('shader-f16'), fault);
    this.bindings = { compute: bindingsOf(code.compute), draw: bindingsOf(code.draw) };
    const compute = device.createShaderModule({ label: 'dicing', code: code.compute });
    this.stages = Object.entries(dispatchesOf(setup)).map(([stage, dispatches]) => [
      stage,
      dispatches.map((dispatch) => ({
        ...dispatch,
        pipeline: device.createComputePipeline({
          label: dispatch.entryPoint,
          layout: 'auto',
          compute: { module: compute, entryPoint: dispatch.entryPoint },
        }),
      })),
    ]);
    const module = device.createShaderModule({ label: 'drawing micropolygons', code: code.draw });
    this.drawing = device.createRenderPipeline({
      label: 'micropolygons',
      layout: 'auto',
      vertex: { module, entryPoint: 'pull' },
      fragment: {
        module,
        entryPoint: 'light',
        targets: [{ format: 'rgba32float' }, { format: 'rgba32float' }],
      },
      depthStencil: { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'less' },
    });
    this.targets = new FloatTargets(resources, setup);
    const count = 2 * (this.stages.length + 1);
    this.timestamps = device.features.has('timestamp-query')
      ? resources.keep(device.createQuerySet({ type: 'timestamp', count }))
      : undefined;
    this.makeBuffers(view, 8 * count);
  }

  /** All memory is taken here. No frame takes more. */
  static async open(
    device: GPUDevice,
    setup: DiceSetup,
    view: Frame,
    fault?: string,
  ): Promise<GpuDicer> {
    const resources = new Resources(device);
    try {
      return await withErrorScopes(
        device,
        () => new GpuDicer(device, setup, view, fault, resources),
      );
    } catch (error) {
      resources.destroy();
      throw error;
    }
  }

  /** One submission and one readback. Without a schedule it only draws the last frame again. */
  frame(schedule: Schedule | undefined, view: Frame): Promise<FrameResult> {
    return namingLoss(this.device, async () => {
      await withErrorScopes(this.device, () => this.submit(schedule, view));
      const readback = this.buffer('readback');
      await readback.mapAsync(GPUMapMode.READ);
      const bytes = readback.getMappedRange().slice(0);
      readback.unmap();
      const times = new BigInt64Array(bytes, 4 * WORDS.counters);
      const names = [...this.stages.map(([stage]) => stage), 'draw'];
      const elapsed = names.map((name, i) => [
        name,
        Number((times[2 * i + 1] ?? 0n) - (times[2 * i] ?? 0n)) / 1e6,
      ]);
      return {
        counters: new Uint32Array(bytes, 0, WORDS.counters),
        gpuMs: this.timestamps ? Object.fromEntries(elapsed) : null,
      };
    });
  }

  /** For an audit: what each stage left, as far as the device's own counters say it wrote. */
  readStages({ counters }: FrameResult): Promise<Record<string, Uint32Array>> {
    const { setup } = this;
    const counted = (name: keyof typeof COUNTER): number => counters[COUNTER[name]] ?? 0;
    const records = {
      plans: this.taskCount,
      vertices: counted('vertices'),
      descriptors: counted('cells'),
      screen: counted('vertices'),
      tiles: setup.screenTiles + 1,
      lists: Math.floor(counted('drawnVertices') / 6),
      visible: setup.width * setup.height,
      diceGroups: 3,
    };
    return withResources(this.device, async (resources) => {
      const found: Record<string, Uint32Array> = { counters };
      for (const [name, count] of Object.entries(records)) {
        const bytes = Math.min(
          this.buffer(name).size,
          4 * count * WORDS[name as keyof typeof records],
        );
        const copy = await withErrorScopes(this.device, () => {
          const encoder = this.device.createCommandEncoder();
          const made = resources.buffer(
            `${name}, read back`,
            Math.max(bytes, 8),
            GPUBufferUsage.MAP_READ,
          );
          encoder.copyBufferToBuffer(this.buffer(name), 0, made, 0, bytes);
          this.device.queue.submit([encoder.finish()]);
          return made;
        });
        await copy.mapAsync(GPUMapMode.READ);
        found[name] = new Uint32Array(copy.getMappedRange().slice(0, bytes));
      }
      return found;
    });
  }

  readImage(view: Frame): Promise<Buffers> {
    return this.targets.read(this.device, { frame: view });
  }

  destroy(): void {
    this.resources.destroy();
  }

  private buffer(name: string): GPUBuffer {
    const buffer = this.buffers.get(name);
    if (!buffer) throw new Error(`there is no buffer called ${name}`);
    return buffer;
  }

  private makeBuffers(view: Frame, timestampBytes: number): void {
    const { STORAGE, UNIFORM, INDIRECT, COPY_SRC, MAP_READ, QUERY_RESOLVE } = GPUBufferUsage;
    const { setup, resources } = this;
    const add = (name: string, bytes: number, usage: number): void =>
      void this.buffers.set(name, resources.buffer(name, bytes, usage));
    for (const name of ['patches', 'edges', 'controls', 'layers'] as const)
      this.buffers.set(name, resources.upload(name, setup[name], STORAGE));
    const records = {
      views: setup.worldTiles,
      tasks: setup.tasks,
      plans: setup.tasks,
      vertices: setup.vertices,
      descriptors: setup.cells,
      screen: setup.vertices,
      tiles: setup.screenTiles + 1,
      lists: setup.cells,
      visible: setup.width * setup.height,
    };
    for (const [name, count] of Object.entries(records))
      add(name, 4 * count * WORDS[name as keyof typeof records], STORAGE | COPY_SRC);
    for (const [name, last] of Object.entries(PAIRS))
      add(last, this.buffer(name).size, STORAGE | COPY_SRC);
    // The list's own counts take as much room as one entry.
    add('changed', 4 * (setup.tasks + 1) * WORDS.changed, STORAGE);
    add('diceGroups', 4 * 3 * WORDS.diceGroups, STORAGE | COPY_SRC | INDIRECT);
    add('counters', 4 * WORDS.counters, STORAGE | COPY_SRC | INDIRECT);
    add('frame', 4 * WORDS.frame, UNIFORM);
    add('view', packView(view).byteLength, UNIFORM);
    add('timestamps', timestampBytes, QUERY_RESOLVE | COPY_SRC);
    add('readback', 4 * WORDS.counters + timestampBytes, MAP_READ);
  }

  private bind(
    pipeline: GPUPipelineBase,
    module: 'compute' | 'draw',
    names: string[],
  ): GPUBindGroup {
    const entries = names.map((name) => ({
      binding: this.bindings[module].get(name) ?? -1,
      resource: { buffer: this.buffer(name) },
    }));
    return this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  }

  private timed(index: number): GPUComputePassTimestampWrites | undefined {
    return (
      this.timestamps && {
        querySet: this.timestamps,
        beginningOfPassWriteIndex: 2 * index,
        endOfPassWriteIndex: 2 * index + 1,
      }
    );
  }

  private recordDicing(encoder: GPUCommandEncoder, schedule: Schedule): void {
    for (const [name, last] of Object.entries(PAIRS)) {
      const written = this.buffer(name);
      this.buffers.set(name, this.buffer(last)).set(last, written);
    }
    this.taskCount = schedule.taskCount;
    this.device.queue.writeBuffer(this.buffer('frame'), 0, schedule.uniforms);
    for (const name of ['views', 'tasks'] as const)
      this.device.queue.writeBuffer(this.buffer(name), 0, schedule[name]);
    for (const name of ['counters', 'tiles']) encoder.clearBuffer(this.buffer(name));
    for (const [index, [label, dispatches]] of this.stages.entries()) {
      const pass = encoder.beginComputePass({ label, timestampWrites: this.timed(index) });
      for (const { pipeline, uses, groups } of dispatches) {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, this.bind(pipeline, 'compute', uses));
        if (typeof groups === 'number')
          pass.dispatchWorkgroupsIndirect(this.buffer('diceGroups'), 4 * WORDS.diceGroups * groups);
        else pass.dispatchWorkgroups(...groups(schedule.taskCount));
      }
      pass.end();
    }
  }

  private submit(schedule: Schedule | undefined, view: Frame): void {
    const encoder = this.device.createCommandEncoder({ label: 'micropolygons' });
    if (schedule) this.recordDicing(encoder, schedule);
    this.device.queue.writeBuffer(this.buffer('view'), 0, packView(view));
    const pass = this.targets.beginPass(encoder, this.timed(this.stages.length));
    pass.setPipeline(this.drawing);
    pass.setBindGroup(0, this.bind(this.drawing, 'draw', DRAW_BUFFERS));
    pass.drawIndirect(this.buffer('counters'), 0);
    pass.end();

    const [counters, timestamps, readback] = [
      this.buffer('counters'),
      this.buffer('timestamps'),
      this.buffer('readback'),
    ];
    if (this.timestamps)
      encoder.resolveQuerySet(this.timestamps, 0, this.timestamps.count, timestamps, 0);
    encoder.copyBufferToBuffer(counters, 0, readback, 0, counters.size);
    encoder.copyBufferToBuffer(timestamps, 0, readback, counters.size, timestamps.size);
    this.device.queue.submit([encoder.finish()]);
  }
}
