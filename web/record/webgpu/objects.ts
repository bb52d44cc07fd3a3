// Writes down how the page makes its objects.

import { messageOf } from '../../core/errors.ts';
import { devices } from './devices.ts';
import { watch, wrap } from './hooks.ts';
import { Tracked, tracked } from './made.ts';
import { type Part, TrackedBuffer, TrackedTexture, TrackedView, viewedPart } from './resources.ts';
import { type BindingUse, ShaderUses } from './shader-uses.ts';
import {
  as,
  bufferShape,
  groupLayoutShape,
  groupShape,
  int,
  moduleShape,
  object,
  pipelineLayoutShape,
  pipelineShape,
  type Shape,
  samplerShape,
  textureShape,
  viewShape,
} from './shapes.ts';

class TrackedModule extends Tracked {
  readonly uses: ShaderUses;

  constructor(descriptor: Shape<typeof moduleShape>, real: object) {
    super('createShaderModule', [descriptor], real);
    this.uses = new ShaderUses(descriptor.code ?? '');
  }
}

class TrackedGroupLayout extends Tracked {
  /** In the order in which they take their offsets. */
  readonly dynamicBindings: number[];

  constructor(descriptor: Shape<typeof groupLayoutShape>, real: object) {
    super('createBindGroupLayout', [descriptor], real);
    this.dynamicBindings = (descriptor.entries ?? [])
      .filter((entry) => entry.buffer?.hasDynamicOffset)
      .map((entry) => entry.binding ?? 0)
      .sort((a, b) => a - b);
  }
}

export class TrackedGroup extends Tracked {
  readonly parts = new Map<number, Part>();
  readonly dynamicBindings: number[];

  constructor(descriptor: Shape<typeof groupShape>) {
    super('createBindGroup', [descriptor]);
    this.dynamicBindings = as(TrackedGroupLayout, descriptor.layout)?.dynamicBindings ?? [];
    for (const { binding = 0, resource } of descriptor.entries ?? []) {
      const part =
        resource instanceof Tracked
          ? (viewedPart(resource) ?? as(TrackedBuffer, resource)?.part())
          : as(TrackedBuffer, resource?.buffer)?.part(resource?.offset, resource?.size);
      if (part) this.parts.set(binding, part);
    }
  }
}

export type DepthStencilUse = `${'tests' | 'writes'} ${'depth' | 'stencil'}`;

function depthStencilUses(state: Shape<typeof pipelineShape>['depthStencil']): DepthStencilUse[] {
  const uses: DepthStencilUse[] = [];
  if (state?.depthWriteEnabled) uses.push('writes depth');
  if ((state?.depthCompare ?? 'always') !== 'always') uses.push('tests depth');
  for (const { compare = 'always', ...ops } of [
    state?.stencilFront ?? {},
    state?.stencilBack ?? {},
  ]) {
    if (compare !== 'always') uses.push('tests stencil');
    const changes = Object.values(ops).some((op) => op !== 'keep');
    if (changes && state?.stencilWriteMask !== 0) uses.push('writes stencil');
  }
  return uses;
}

function isOpaque({ fragment }: Shape<typeof pipelineShape>): boolean {
  const { ALL } = GPUColorWrite;
  return (fragment?.targets ?? []).every(
    (target) => !target?.blend && (target?.writeMask ?? ALL) === ALL,
  );
}

function mayDropSamples({ fragment, multisample }: Shape<typeof pipelineShape>) {
  return Boolean(
    multisample?.alphaToCoverageEnabled ||
      as(TrackedModule, fragment?.module)?.uses.mayDropSamples(fragment?.entryPoint),
  );
}

const groupLayoutsOf = new WeakMap<Tracked, (Tracked | null)[]>();

export class TrackedPipeline extends Tracked {
  readonly bindings: BindingUse[];
  readonly depthStencil: DepthStencilUse[];
  /** The colour that it writes has nothing to do with the one that was there. */
  readonly isOpaque: boolean;
  /** Its fragment shader has a say in which samples it writes. */
  readonly mayDropSamples: boolean;
  readonly passesOnOwnDepth: boolean;
  /** Empty for an automatic layout. */
  readonly groupLayouts: (Tracked | null)[];

  constructor(call: string, { layout, ...descriptor }: Shape<typeof pipelineShape>, real: object) {
    super(call, [descriptor], real);
    this.bindings = (['vertex', 'fragment', 'compute'] as const).flatMap((name) => {
      const stage = descriptor[name];
      return as(TrackedModule, stage?.module)?.uses.of(name, stage?.entryPoint) ?? [];
    });
    this.depthStencil = depthStencilUses(descriptor.depthStencil);
    this.isOpaque = isOpaque(descriptor);
    this.mayDropSamples = mayDropSamples(descriptor);
    this.passesOnOwnDepth = /^(less|greater)-equal$/.test(
      descriptor.depthStencil?.depthCompare ?? '',
    );
    this.groupLayouts = (layout && groupLayoutsOf.get(layout)) ?? [];
  }
}

function watchCreation<Descriptor>(
  name: string,
  read: (descriptor: unknown) => Descriptor,
  track: (descriptor: Descriptor, real: object, device: GPUDevice) => Tracked,
): void {
  watch(
    GPUDevice.prototype,
    name,
    ([descriptor]) => read(descriptor),
    (device, descriptor, real) => tracked.set(real, track(descriptor, real, device)),
  );
}

function watchPipelines(call: string, prototype: GPUPipelineBase): void {
  watchCreation(call, pipelineShape, (shape, real) => new TrackedPipeline(call, shape, real));
  wrap<GPUDevice, Promise<object>>(GPUDevice.prototype, `${call}Async`, (device, args, proceed) => {
    const shape = pipelineShape(args[0]);
    return proceed().then(
      (real) => {
        tracked.set(real, new TrackedPipeline(call, shape, real));
        return real;
      },
      (error: unknown) => {
        devices.get(device)?.errors.add(messageOf(error));
        throw error;
      },
    );
  });
  watch(
    prototype,
    'getBindGroupLayout',
    ([index]) => int(index),
    (pipeline, index, real) => {
      // An automatic layout has no dynamic offsets, which is all that is read of a layout.
      const given = as(TrackedPipeline, object(pipeline))?.groupLayouts[index];
      tracked.set(real, given ?? new TrackedGroupLayout({ entries: [] }, real));
    },
  );
}

export function watchObjects(): void {
  watchCreation('createBuffer', bufferShape, (shape, real) => {
    const buffer = new TrackedBuffer(shape, real as GPUBuffer);
    buffer.mapped = buffer.real.mapState === 'mapped';
    if (buffer.mapped) buffer.mappedRanges = [];
    return buffer;
  });
  watchCreation(
    'createTexture',
    textureShape,
    (shape, real) => new TrackedTexture(shape, real as GPUTexture),
  );
  watchCreation(
    'createQuerySet',
    () => ({}),
    () => new Tracked('createQuerySet', []),
  );
  watchCreation('createSampler', samplerShape, (shape, real) => {
    return new Tracked('createSampler', [shape], real);
  });
  watchCreation('createShaderModule', moduleShape, (shape, real, device) => {
    devices.get(device)?.errors.compiled(real as GPUShaderModule, shape.code ?? '');
    return new TrackedModule(shape, real);
  });
  watchCreation('createBindGroupLayout', groupLayoutShape, (shape, real) => {
    return new TrackedGroupLayout(shape, real);
  });
  watchCreation('createPipelineLayout', pipelineLayoutShape, (shape) => {
    const layout = new Tracked('createPipelineLayout', []);
    groupLayoutsOf.set(layout, shape.bindGroupLayouts ?? []);
    return layout;
  });
  watchCreation('createBindGroup', groupShape, (shape) => new TrackedGroup(shape));
  watchPipelines('createRenderPipeline', GPURenderPipeline.prototype);
  watchPipelines('createComputePipeline', GPUComputePipeline.prototype);

  watch(
    GPUTexture.prototype,
    'createView',
    ([descriptor]) => viewShape(descriptor),
    (self, shape, real) => {
      const texture = as(TrackedTexture, object(self));
      if (texture) tracked.set(real, new TrackedView(texture, shape));
    },
  );
  for (const prototype of [GPUBuffer.prototype, GPUTexture.prototype]) {
    wrap(prototype, 'destroy', (self, _, proceed) => {
      (as(TrackedBuffer, object(self)) ?? as(TrackedTexture, object(self)))?.destroy();
      return proceed();
    });
  }
}
