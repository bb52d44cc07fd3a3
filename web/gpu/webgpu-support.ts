// What every user of a WebGPU device needs: errors that are noticed, and resources that are freed.

import { sizeOfLevel } from './plain-pass.ts';

const ERROR_FILTERS: GPUErrorFilter[] = ['validation', 'out-of-memory', 'internal'];

/** Runs `work`, and rejects if it caused a WebGPU error. */
export async function withErrorScopes<T>(device: GPUDevice, work: () => T): Promise<T> {
  for (const filter of ERROR_FILTERS) device.pushErrorScope(filter);
  let result: T;
  let errors: (GPUError | null)[];
  try {
    result = work();
  } finally {
    errors = await Promise.all(ERROR_FILTERS.map(() => device.popErrorScope()));
  }
  const error = errors.find((found) => found !== null);
  if (error instanceof GPUOutOfMemoryError)
    throw new Error(`WebGPU ran out of memory: ${error.message}`);
  if (error) throw new Error(`WebGPU reported an error: ${error.message}`);
  return result;
}

/** Buffers and textures that are to be destroyed together. */
export class Resources {
  private readonly made: { destroy(): void }[] = [];

  constructor(private readonly device: GPUDevice) {}

  keep<Resource extends { destroy(): void }>(resource: Resource): Resource {
    this.made.push(resource);
    return resource;
  }

  buffer(label: string, size: number, usage: GPUBufferUsageFlags): GPUBuffer {
    return this.keep(
      this.device.createBuffer({ label, size, usage: usage | GPUBufferUsage.COPY_DST }),
    );
  }

  upload(label: string, data: ArrayBufferView<ArrayBuffer>, usage: GPUBufferUsageFlags): GPUBuffer {
    const buffer = this.buffer(label, data.byteLength, usage);
    this.device.queue.writeBuffer(buffer, 0, data);
    return buffer;
  }

  target(
    label: string,
    size: GPUExtent3DStrict,
    format: GPUTextureFormat,
    usage: GPUTextureUsageFlags = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
  ): GPUTexture {
    return this.keep(this.device.createTexture({ label, size, format, usage }));
  }

  destroy(): void {
    for (const resource of this.made.splice(0)) resource.destroy();
  }
}

/** Runs `work`. A lost device reports no errors of its own and only fails to map, so this names the loss. */
export async function namingLoss<T>(device: GPUDevice, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const loss = await Promise.race([
      device.lost,
      new Promise<void>((done) => setTimeout(done, 50)),
    ]);
    throw loss ? new Error(`the WebGPU device was lost: ${loss.message || loss.reason}`) : error;
  }
}

export async function withResources<T>(
  device: GPUDevice,
  work: (resources: Resources) => Promise<T>,
): Promise<T> {
  const resources = new Resources(device);
  try {
    return await namingLoss(device, () => work(resources));
  } finally {
    resources.destroy();
  }
}

/** Every layer, such as each face of a cube, gets the same texels. */
export function writeLevels(
  device: GPUDevice,
  texture: GPUTexture,
  levels: ArrayBufferView<ArrayBuffer>[],
): void {
  for (const [mipLevel, texels] of levels.entries()) {
    const size = sizeOfLevel(texture, mipLevel);
    const layout = { bytesPerRow: texels.byteLength / size[1] };
    for (let layer = 0; layer < texture.depthOrArrayLayers; layer++)
      device.queue.writeTexture({ texture, mipLevel, origin: [0, 0, layer] }, texels, layout, size);
  }
}
