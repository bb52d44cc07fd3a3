// Writes down the bytes that the page hands to the device.

import { texelsPart } from './commands.ts';
import { deviceOfQueue } from './devices.ts';
import { beneath, watch, wrap } from './hooks.ts';
import { copyChecker, cropped } from './images.ts';
import { notModelled, tracked } from './made.ts';
import { portableCopier } from './portable.ts';
import { compute, readLayer, texelBytes } from './readback.ts';
import { TrackedBuffer, TrackedTexture, TrackedView } from './resources.ts';
import {
  as,
  extent,
  int,
  object,
  parameters,
  rowsShape,
  type Shape,
  type Triple,
  texelsShape,
} from './shapes.ts';
import { leaveOut, spanBytes, upload, uploadRead, Work } from './work.ts';

/** Keeps the colours of a video that lie between 8-bit values, and can still be filtered. */
const VIDEO_FORMAT = 'rgba16float';
const LOAD_VIDEO = `
  @group(0) @binding(0) var video: texture_external;
  @group(0) @binding(1) var pixels: texture_storage_2d<${VIDEO_FORMAT}, write>;
  @compute @workgroup_size(8, 8)
  fn main(@builtin(global_invocation_id) id: vec3u) {
    if (all(id.xy < textureDimensions(pixels))) {
      textureStore(pixels, id.xy, textureLoad(video, id.xy));
    }
  }`;

function copyOf(data: unknown, start: number, length: number): Uint8Array {
  const isView = ArrayBuffer.isView(data);
  if (!(data as ArrayBuffer | undefined)?.byteLength) return new Uint8Array();
  const all = isView
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data as ArrayBuffer);
  return all.slice(start, start + length);
}

function readWriteBuffer([buffer, offset, data, start = 0, count]: unknown[]) {
  const unit = (data as Partial<Uint8Array> | undefined)?.BYTES_PER_ELEMENT ?? 1;
  const bytes = copyOf(data, int(start) * unit, count === undefined ? Infinity : int(count) * unit);
  return { buffer: as(TrackedBuffer, object(buffer)), offset: int(offset), bytes };
}

function readWriteTexture([to, data, layout, copySize]: unknown[]) {
  const [{ offset = 0, ...rows }, size] = [rowsShape(layout), extent(copySize)];
  return { to: texelsShape(to), bytes: copyOf(data, offset, spanBytes(rows, size)), rows, size };
}

function uploadBytes(call: string, buffer: TrackedBuffer, offset: number, bytes: Uint8Array): void {
  const work = new Work().step(call, buffer, offset, bytes);
  upload(work.write(buffer.part(offset, bytes.length), 'copy'), bytes.length);
}

/** What `fill` puts into a texture of the recorder's own. */
function readFilled(
  device: GPUDevice,
  { size, format, usage }: GPUTextureDescriptor,
  fill: (scratch: GPUTexture) => void,
): Promise<Uint8Array> {
  const descriptor = { size, format, usage: usage | GPUTextureUsage.COPY_SRC };
  const scratch = beneath(device).createTexture(descriptor);
  fill(scratch);
  const read = readLayer(device, scratch);
  beneath(scratch).destroy();
  return read;
}

/**
 * Writes down pixels that only the browser can decode as if the page had uploaded their bytes.
 * `addPortable` takes those for the canonical device, where they are not the device's own.
 */
function uploadDecoded(
  device: GPUDevice,
  to: Shape<typeof texelsShape>,
  size: Triple,
  decode: (
    format: GPUTextureFormat,
    addPortable: (texels: Uint8Array) => void,
  ) => Promise<Uint8Array>,
): void {
  const format = as(TrackedTexture, to.texture)?.descriptor.format as GPUTextureFormat | undefined;
  if (!format || size.includes(0)) return;
  const bytesPerRow = size[0] * texelBytes(format);
  const bytes = new Uint8Array(bytesPerRow * size[1]);
  const work = new Work().step('writeTexture', to, bytes, { bytesPerRow }, size);
  const addPortable = (texels: Uint8Array) => work.steps[0]?.push(texels);
  uploadRead(device, work.write(texelsPart(to, size), 'copy'), bytes, () =>
    decode(format, addPortable),
  );
}

/** The device only decodes. The recorder applies the origin and the flip that the page asked for. */
function watchImageCopies(): void {
  const usage = GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT;
  wrap(GPUQueue.prototype, 'copyExternalImageToTexture', (queue, args, proceed) => {
    const [to, size] = [texelsShape(args[1]), extent(args[2])];
    const { source, origin, flipY } = (args[0] ?? {}) as GPUCopyExternalImageSourceInfo;
    const [left, top] = texelsShape({ origin }).origin ?? [0, 0];
    const { colorSpace, premultipliedAlpha } = (args[1] ?? {}) as GPUCopyExternalImageDestInfo;
    proceed();
    const device = deviceOfQueue.get(queue);
    const allowed = as(TrackedTexture, to.texture)?.descriptor.usage ?? 0;
    if (!device) {
      notModelled.add('an image copy on a device older than the recorder');
    } else if ((allowed & usage) !== usage) {
      const work = new Work().write(texelsPart(to, size), 'copy');
      leaveOut([work], 'an image is copied to a texture without the usage for that');
    } else {
      uploadDecoded(device, to, size, (format, addPortable) => {
        const corner: Triple = [left + size[0], top + size[1], 1];
        const check = copyChecker(source, corner, { format, colorSpace, premultipliedAlpha });
        const portableOf = portableCopier(source, corner, { format, premultipliedAlpha });
        const placed = (pixels: Uint8Array) => cropped(pixels, { left, top, size }, Boolean(flipY));
        return readFilled(device, { size: corner, format, usage }, (texture) => {
          proceed([{ source }, { texture, colorSpace, premultipliedAlpha }, corner]);
        }).then((pixels) => {
          check(pixels);
          const portable = portableOf(pixels);
          if (portable) addPortable(placed(portable));
          return placed(pixels);
        });
      });
    }
  });
}

function watchExternalTextures(): void {
  watch(
    GPUDevice.prototype,
    'importExternalTexture',
    ([descriptor]) => descriptor as GPUExternalTextureDescriptor,
    (device, { source }, video) => {
      // The browser may hand out the same object until the video moves on.
      if (tracked.has(video)) return;
      const size: Triple =
        'videoWidth' in source
          ? [source.videoWidth, source.videoHeight, 1]
          : [source.displayWidth, source.displayHeight, 1];
      const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
      const texture = new TrackedTexture({ label: 'video', size, format: VIDEO_FORMAT, usage });
      tracked.set(video, new TrackedView(texture));
      uploadDecoded(device, { texture }, size, (format) =>
        readFilled(device, { size, format, usage: GPUTextureUsage.STORAGE_BINDING }, (scratch) => {
          const resources = [video as GPUExternalTexture, beneath(scratch).createView()];
          compute(device, LOAD_VIDEO, resources, [Math.ceil(size[0] / 8), Math.ceil(size[1] / 8)]);
        }),
      );
    },
  );
}

function watchMapping(): void {
  const bufferOf = (real: GPUBuffer) => as(TrackedBuffer, object(real));
  wrap<GPUBuffer, Promise<void>>(GPUBuffer.prototype, 'mapAsync', (real, [mode], proceed) => {
    const buffer = bufferOf(real);
    if (!buffer || buffer.mapped) return proceed();
    const mapping = proceed();
    buffer.mapped = true;
    if (int(mode) & GPUMapMode.WRITE) buffer.mappedRanges = [];
    return mapping.catch((error: unknown) => {
      buffer.mapped = real.mapState !== 'unmapped';
      throw error;
    });
  });
  watch(GPUBuffer.prototype, 'getMappedRange', parameters(int), (real, [offset = 0], memory) => {
    bufferOf(real)?.mappedRanges?.push({ offset, memory: memory as ArrayBuffer });
  });
  wrap(GPUBuffer.prototype, 'unmap', (real, _, proceed) => {
    const buffer = bufferOf(real);
    if (buffer) {
      const ranges = buffer.mappedRanges ?? [];
      buffer.mapped = false;
      buffer.mappedRanges = undefined;
      for (const { offset, memory } of ranges) {
        uploadBytes('writeMapped', buffer, offset, copyOf(memory, 0, Infinity));
      }
    }
    return proceed();
  });
}

export function watchUploads(): void {
  watch(GPUQueue.prototype, 'writeBuffer', readWriteBuffer, (_, { buffer, offset, bytes }) => {
    if (buffer) uploadBytes('writeBuffer', buffer, offset, bytes);
  });
  watch(GPUQueue.prototype, 'writeTexture', readWriteTexture, (_, { to, bytes, rows, size }) => {
    const work = new Work().step('writeTexture', to, bytes, rows, size);
    upload(work.write(texelsPart(to, size), 'copy'), bytes.length);
  });
  watchImageCopies();
  watchExternalTextures();
  watchMapping();
}
