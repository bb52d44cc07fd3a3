// Runs in a page: calibrate() and the readback helpers on the other renderer's own device.

import { calibrate, check, readFramebuffer, readTextures } from 'rasterproof';
import { prepare } from './renderer.js';
import { drawFramebuffer, glContext } from './webgl2.js';
import { drawTextures, gpuDevice } from './webgpu.js';

function glState(gl) {
  const names =
    'BLEND SCISSOR_TEST CULL_FACE DITHER DEPTH_FUNC FRONT_FACE VIEWPORT COLOR_WRITEMASK DEPTH_RANGE PACK_ROW_LENGTH READ_BUFFER CURRENT_PROGRAM DRAW_FRAMEBUFFER_BINDING READ_FRAMEBUFFER_BINDING ARRAY_BUFFER_BINDING ELEMENT_ARRAY_BUFFER_BINDING';
  return names
    .split(' ')
    .map((name) => gl.getParameter(gl[name]))
    .flatMap((value) => (value?.length ? [...value] : value));
}

const messageOf = async (work) => {
  try {
    await work();
  } catch (error) {
    return error.message;
  }
};

function glRefusals(gl) {
  const read = (format, samples, roles) => () => {
    const [framebuffer, storage] = [gl.createFramebuffer(), gl.createRenderbuffer()];
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.bindRenderbuffer(gl.RENDERBUFFER, storage);
    gl.renderbufferStorageMultisample(gl.RENDERBUFFER, samples, format, 4, 4);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, storage);
    readFramebuffer(gl, framebuffer, { width: 4, height: 4, ...roles });
  };
  const reads = [
    read(gl.RGBA16F, 0, { color: 0 }),
    read(gl.R16F, 0, { depth: 0 }),
    read(gl.RGB565, 0, { color: 0 }),
    read(gl.RGBA8, 4, { color: 0 }),
    read(gl.R32UI, 0, { ids: null }),
  ];
  return Promise.all(reads.map(messageOf));
}

export async function checkOwn(api) {
  const { asked, scene } = prepare(api, 'rings');
  if (api === 'webgpu') {
    const device = await gpuDevice();
    const profile = await calibrate(device);
    const frame = await readTextures(device, await drawTextures(scene, {}));
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    const color = device.createTexture({
      size: [4, 4],
      format: 'rgba8unorm',
      sampleCount: 4,
      usage,
    });
    const refusals = [await messageOf(() => readTextures(device, { color }))];
    return { profile, restored: true, refusals, result: await check({ ...asked, frame, profile }) };
  }

  const gl = glContext();
  const framebuffer = drawFramebuffer(scene, {});
  for (const flag of [gl.BLEND, gl.SCISSOR_TEST]) gl.enable(flag);
  gl.scissor(0, 0, 1, 1);
  gl.colorMask(true, false, true, false);
  const indexed = gl.getExtension('OES_draw_buffers_indexed');
  const masks = () =>
    String(indexed && [1, 2].map((index) => gl.getIndexedParameter(gl.COLOR_WRITEMASK, index)));
  for (const index of [1, 2]) indexed?.colorMaskiOES(index, false, true, index === 1, false);
  const masksBefore = masks();
  gl.depthRange(0.2, 0.4);
  gl.pixelStorei(gl.PACK_ROW_LENGTH, 999);
  const before = glState(gl);
  const profile = await calibrate(gl);
  const frame = readFramebuffer(gl, framebuffer, {
    width: asked.width,
    height: asked.height,
    ids: 0,
    depth: 1,
    color: 2,
  });
  const restored =
    glState(gl).every((value, i) => value === before[i]) &&
    masks() === masksBefore &&
    gl.getError() === 0 &&
    !gl.isContextLost();
  const refusals = await glRefusals(gl);
  return { profile, restored, refusals, result: await check({ ...asked, frame, profile }) };
}

export async function calibrateInCompatibilityMode(size) {
  const adapter = await navigator.gpu.requestAdapter({ featureLevel: 'compatibility' });
  const device = await adapter.requestDevice();
  return {
    core: device.features.has('core-features-and-limits'),
    profile: await calibrate(device, size),
  };
}
