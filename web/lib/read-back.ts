// Reads a caller's attachments as the `frame` of a capture: packed, and in the API's row order.

import { InputError } from '../core/errors.ts';
import type { Size } from '../core/types.ts';
import { withDefaultPacking } from '../gpu/gl-state.ts';
import { paddedRowPixels } from '../gpu/readback.ts';
import { withErrorScopes } from '../gpu/webgpu-support.ts';
import type { CaptureFrame } from '../pipeline/capture.ts';
import { checkOptions, type Rule, wholeFrom } from './options.ts';

type Role = keyof CaptureFrame;
type Texels = Float32Array | Uint32Array | Uint16Array | Uint8Array;

interface Layout {
  Array: { new (buffer: ArrayBuffer): Texels; BYTES_PER_ELEMENT: number };
  channels: number;
}

const FORMATS: Partial<Record<GPUTextureFormat, Layout>> = {
  r32uint: { Array: Uint32Array, channels: 1 },
  r16uint: { Array: Uint16Array, channels: 1 },
  rgba32uint: { Array: Uint32Array, channels: 4 },
  r32float: { Array: Float32Array, channels: 1 },
  rgba32float: { Array: Float32Array, channels: 4 },
  depth32float: { Array: Float32Array, channels: 1 },
  'depth32float-stencil8': { Array: Float32Array, channels: 1 },
  depth16unorm: { Array: Uint16Array, channels: 1 },
  rgba8unorm: { Array: Uint8Array, channels: 4 },
  'rgba8unorm-srgb': { Array: Uint8Array, channels: 4 },
  bgra8unorm: { Array: Uint8Array, channels: 4 },
  'bgra8unorm-srgb': { Array: Uint8Array, channels: 4 },
};

/** A float that is not a whole number gets an id that no draw is likely to have. */
export function idOf(value: number): number {
  return Number.isInteger(value) && value >= 0 ? value : 2 ** 32 - 1;
}

/** Ids and depth are the first channel. */
function bufferOf(role: Role, texels: Texels, channels: number): CaptureFrame[Role] {
  const first = (_: unknown, pixel: number): number => texels[pixel * channels] ?? 0;
  const pixels = { length: texels.length / channels };
  if (role === 'ids' && !(texels instanceof Uint8Array))
    return Uint32Array.from(pixels, (_, pixel) => idOf(first(_, pixel)));
  if (role === 'depth' && texels instanceof Float32Array) return Float32Array.from(pixels, first);
  if (role === 'depth' && texels instanceof Uint16Array)
    return Float32Array.from(texels, (level) => level / 0xffff);
  if (
    role === 'color' &&
    channels === 4 &&
    (texels instanceof Float32Array || texels instanceof Uint8Array)
  )
    return texels;
  throw new InputError(`${role}: this attachment's format cannot hold ${role}`);
}

async function readTexture(
  device: GPUDevice,
  role: Role,
  texture: GPUTexture,
): Promise<CaptureFrame[Role]> {
  const { width, height, format } = texture;
  const layout = FORMATS[format];
  if (!layout)
    throw new InputError(
      `${role}: ${format} cannot be read; use one of ${Object.keys(FORMATS).join(', ')}`,
    );
  if (texture.sampleCount > 1) {
    throw new InputError(
      `${role}: a multisampled texture cannot be copied, and only one sample a pixel is modelled; draw with a sampleCount of 1`,
    );
  }
  if (!(texture.usage & GPUTextureUsage.COPY_SRC))
    throw new InputError(`${role}: the texture needs the COPY_SRC usage`);

  const pixelBytes = layout.channels * layout.Array.BYTES_PER_ELEMENT;
  const bytesPerRow = paddedRowPixels(width, pixelBytes) * pixelBytes;
  const buffer = device.createBuffer({
    size: bytesPerRow * height,
    usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ,
  });
  try {
    await withErrorScopes(device, () => {
      const encoder = device.createCommandEncoder();
      const aspect = format.startsWith('depth') ? 'depth-only' : 'all';
      encoder.copyTextureToBuffer({ texture, aspect }, { buffer, bytesPerRow }, [width, height]);
      device.queue.submit([encoder.finish()]);
    });
    await buffer.mapAsync(GPUMapMode.READ);
    const padded = buffer.getMappedRange();
    const packed = new Uint8Array(width * height * pixelBytes);
    for (let row = 0; row < height; row++) {
      packed.set(
        new Uint8Array(padded, row * bytesPerRow, width * pixelBytes),
        row * width * pixelBytes,
      );
    }
    for (let at = 0; format.startsWith('bgra') && at < packed.length; at += 4)
      packed.subarray(at, at + 3).reverse();
    return bufferOf(role, new layout.Array(packed.buffer), layout.channels);
  } finally {
    buffer.destroy();
  }
}

/** Each texture needs the COPY_SRC usage. The copies are submitted at once, so a canvas's works too. */
export async function readTextures(
  device: GPUDevice,
  textures: Partial<Record<Role, GPUTexture>>,
): Promise<CaptureFrame> {
  if (!device?.createBuffer) throw new InputError('readTextures: device must be a GPUDevice');
  const rule: Rule = [(value) => value === null || 'format' in Object(value), 'a GPUTexture'];
  checkOptions('readTextures', textures, { ids: rule, depth: rule, color: rule });
  const reads = Object.entries(textures).map(async ([role, texture]) => [
    role,
    texture && (await readTexture(device, role as Role, texture)),
  ]);
  return Object.fromEntries(await Promise.all(reads));
}

/** `readPixels` widens whatever is stored, and the frame would be judged as if it were that fine. */
function checkPrecision(role: Role, isFloat: boolean, bits: number[]): void {
  const least = Math.min(...(role === 'color' ? bits : bits.slice(0, 1)));
  if (least >= (isFloat ? 32 : 8)) return;
  const formats = { ids: 'R32UI or R32F', depth: 'R32F', color: 'RGBA8 or RGBA32F' };
  throw new InputError(
    `${role}: the attachment has ${bits.join(', ')} bits of ${isFloat ? 'float ' : ''}red, green and blue, which is not modelled; use ${formats[role]}`,
  );
}

function readAttachment(
  gl: WebGL2RenderingContext,
  { width, height }: Size,
  role: Role,
  attachment: GLenum,
): Texels {
  const asked = (name: GLenum): number =>
    gl.getFramebufferAttachmentParameter(gl.READ_FRAMEBUFFER, attachment, name);
  const type = asked(gl.FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE);
  const sizes = [
    gl.FRAMEBUFFER_ATTACHMENT_RED_SIZE,
    gl.FRAMEBUFFER_ATTACHMENT_GREEN_SIZE,
    gl.FRAMEBUFFER_ATTACHMENT_BLUE_SIZE,
  ];
  if (type) checkPrecision(role, type === gl.FLOAT, sizes.map(asked));
  const length = 4 * width * height;
  const [texels, format, texelType] =
    type === gl.UNSIGNED_INT
      ? [new Uint32Array(length), gl.RGBA_INTEGER, gl.UNSIGNED_INT]
      : type === gl.FLOAT
        ? [new Float32Array(length), gl.RGBA, gl.FLOAT]
        : [new Uint8Array(length), gl.RGBA, gl.UNSIGNED_BYTE];
  gl.readBuffer(attachment);
  gl.readPixels(0, 0, width, height, format, texelType, texels);
  return texels;
}

/**
 * `options` give the index of the colour attachment that holds each buffer. WebGL2 cannot read a
 * depth attachment, so write `gl_FragCoord.z` to a float one. A null framebuffer is the canvas.
 */
export function readFramebuffer(
  gl: WebGL2RenderingContext,
  framebuffer: WebGLFramebuffer | null,
  options: Size & Partial<Record<Role, number>>,
): CaptureFrame {
  if (!gl?.readBuffer) throw new InputError('readFramebuffer: gl must be a WebGL2 context');
  const index = wholeFrom(0);
  const rules = {
    width: wholeFrom(1),
    height: wholeFrom(1),
    ids: index,
    depth: index,
    color: index,
  };
  const { width, height, ...attachments } = checkOptions<typeof options>(
    'readFramebuffer',
    options,
    rules,
  );
  if (!width || !height) throw new InputError('readFramebuffer: needs a width and a height');

  return withDefaultPacking(gl, () => {
    gl.getError(); // the caller's own, from earlier
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    if (framebuffer && gl.getParameter(gl.SAMPLES) > 0) {
      throw new InputError(
        'framebuffer: a multisampled one cannot be read, and only one sample a pixel is modelled',
      );
    }
    const readBuffer: GLenum = gl.getParameter(gl.READ_BUFFER);
    const given = Object.entries(attachments).filter(([, at]) => at !== undefined);
    const read = given.map(([role, at]) => {
      const attachment = framebuffer ? gl.COLOR_ATTACHMENT0 + at : gl.BACK;
      const texels = readAttachment(gl, { width, height }, role as Role, attachment);
      gl.readBuffer(readBuffer);
      const error = gl.getError();
      if (error !== gl.NO_ERROR)
        throw new InputError(
          `${role}: attachment ${at} cannot be read (WebGL2 error 0x${error.toString(16)})`,
        );
      return [role, bufferOf(role as Role, texels, 4)];
    });
    return Object.fromEntries(read);
  });
}
