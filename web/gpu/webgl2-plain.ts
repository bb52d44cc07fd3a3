// Draws a plain pass with WebGL2.

import {
  BLEND_MODES,
  once,
  type PlainDraw,
  type PlainFormat,
  type PlainImage,
  type PlainPass,
  type PlainTexture,
  packUniforms,
  sizeOfLevel,
  vertexLayoutOf,
} from './plain-pass.ts';
import {
  bindFilledBuffer,
  bindNewVertexArray,
  type Defer,
  type Gl,
  throwOnError,
} from './webgl2-support.ts';

const FORMATS = {
  rgba8unorm: { internal: 'RGBA8', type: 'UNSIGNED_BYTE', Texels: Uint8Array },
  'rgba8unorm-srgb': { internal: 'SRGB8_ALPHA8', type: 'UNSIGNED_BYTE', Texels: Uint8Array },
  rgba16float: { internal: 'RGBA16F', type: 'HALF_FLOAT', Texels: Uint16Array },
  rgba32float: { internal: 'RGBA32F', type: 'FLOAT', Texels: Float32Array },
} as const satisfies Record<PlainFormat, object>;

/** WebGL's names for WebGPU's. */
const NAMES = {
  'triangle-list': 'TRIANGLES',
  'line-list': 'LINES',
  'line-strip': 'LINE_STRIP',
  'point-list': 'POINTS',
  nearest: 'NEAREST',
  linear: 'LINEAR',
  'clamp-to-edge': 'CLAMP_TO_EDGE',
  repeat: 'REPEAT',
  'mirror-repeat': 'MIRRORED_REPEAT',
  add: 'FUNC_ADD',
  'reverse-subtract': 'FUNC_REVERSE_SUBTRACT',
  min: 'MIN',
  max: 'MAX',
  zero: 'ZERO',
  one: 'ONE',
  'src-alpha': 'SRC_ALPHA',
  'one-minus-src-alpha': 'ONE_MINUS_SRC_ALPHA',
  'one-minus-src': 'ONE_MINUS_SRC_COLOR',
  dst: 'DST_COLOR',
} as const;

const targetOf = (gl: Gl, { cube }: PlainImage): GLenum =>
  cube ? gl.TEXTURE_CUBE_MAP : gl.TEXTURE_2D;

function upload(gl: Gl, image: PlainImage, defer: Defer): WebGLTexture {
  const { internal, type, Texels } = FORMATS[image.format];
  const target = targetOf(gl, image);
  const texture = gl.createTexture();
  defer(() => gl.deleteTexture(texture));
  gl.bindTexture(target, texture);
  gl.texStorage2D(target, image.levels.length, gl[internal], image.width, image.height);
  for (const [level, { buffer }] of image.levels.entries()) {
    const size = sizeOfLevel(image, level);
    for (let face = 0; face < (image.cube ? 6 : 1); face++) {
      const to = image.cube ? gl.TEXTURE_CUBE_MAP_POSITIVE_X + face : target;
      gl.texSubImage2D(to, level, 0, 0, ...size, gl.RGBA, gl[type], new Texels(buffer));
    }
  }
  return texture;
}

function setSampling(gl: Gl, texture: PlainTexture): void {
  const { image, magFilter, minFilter, mipFilter, wrapU, wrapV, anisotropy } = texture;
  const target = targetOf(gl, image);
  const min =
    mipFilter === 'none'
      ? NAMES[minFilter]
      : (`${NAMES[minFilter]}_MIPMAP_${NAMES[mipFilter]}` as const);
  gl.texParameteri(target, gl.TEXTURE_MAG_FILTER, gl[NAMES[magFilter]]);
  gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl[min]);
  gl.texParameteri(target, gl.TEXTURE_WRAP_S, gl[NAMES[wrapU]]);
  gl.texParameteri(target, gl.TEXTURE_WRAP_T, gl[NAMES[wrapV]]);
  const extension = anisotropy > 1 && gl.getExtension('EXT_texture_filter_anisotropic');
  if (extension) gl.texParameterf(target, extension.TEXTURE_MAX_ANISOTROPY_EXT, anisotropy);
}

function setState(
  gl: Gl,
  { cull, blend, writesDepth }: Pick<PlainDraw, 'cull' | 'blend' | 'writesDepth'>,
): void {
  gl[cull === 'none' ? 'disable' : 'enable'](gl.CULL_FACE);
  gl.cullFace(cull === 'front' ? gl.FRONT : gl.BACK);
  gl.depthMask(writesDepth);
  gl[blend === 'none' ? 'disable' : 'enable'](gl.BLEND);
  if (blend === 'none') return;
  const { operation, srcFactor, dstFactor } = BLEND_MODES[blend];
  gl.blendEquation(gl[NAMES[operation]]);
  gl.blendFunc(gl[NAMES[srcFactor]], gl[NAMES[dstFactor]]);
}

function bindNewTarget(gl: Gl, binding: GLenum, pass: PlainPass, defer: Defer): WebGLFramebuffer {
  const framebuffer = gl.createFramebuffer();
  defer(() => gl.deleteFramebuffer(framebuffer));
  gl.bindFramebuffer(binding, framebuffer);
  const attach = (attachment: GLenum, format: GLenum): void => {
    const storage = gl.createRenderbuffer();
    defer(() => gl.deleteRenderbuffer(storage));
    gl.bindRenderbuffer(gl.RENDERBUFFER, storage);
    const samples = pass.samples > 1 ? pass.samples : 0;
    gl.renderbufferStorageMultisample(gl.RENDERBUFFER, samples, format, pass.width, pass.height);
    gl.framebufferRenderbuffer(binding, attachment, gl.RENDERBUFFER, storage);
  };
  attach(gl.COLOR_ATTACHMENT0, gl[FORMATS[pass.format].internal]);
  if (pass.clearDepth !== undefined) attach(gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT32F);
  if (pass.samples > 1 && gl.getParameter(gl.SAMPLES) !== pass.samples)
    throw new Error(`WebGL2 gave no target with exactly ${pass.samples} samples`);
  return framebuffer;
}

function drawAll(gl: Gl, pass: PlainPass, program: WebGLProgram, defer: Defer): void {
  const fill = (target: GLenum, data: ArrayBufferView): WebGLBuffer =>
    bindFilledBuffer(gl, target, data, defer);
  bindNewVertexArray(gl, defer);
  fill(gl.ELEMENT_ARRAY_BUFFER, pass.indices);
  fill(gl.ARRAY_BUFFER, pass.vertices);
  const layout = vertexLayoutOf(pass);
  for (const [location, { size, offset }] of layout.attributes.entries()) {
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, size, gl.FLOAT, false, layout.stride, offset);
  }
  const { data, stride } = packUniforms(pass, gl.getParameter(gl.UNIFORM_BUFFER_OFFSET_ALIGNMENT));
  const uniforms = fill(gl.UNIFORM_BUFFER, data);
  gl.useProgram(program);
  for (const [unit, name] of pass.textureNames.entries())
    gl.uniform1i(gl.getUniformLocation(program, name), unit);

  const uploaded = once((image: PlainImage) => upload(gl, image, defer));
  for (const [index, draw] of pass.draws.entries()) {
    for (const [unit, texture] of draw.textures.entries()) {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(targetOf(gl, texture.image), uploaded(texture.image));
      setSampling(gl, texture);
    }
    setState(gl, draw);
    gl.bindBufferRange(gl.UNIFORM_BUFFER, 0, uniforms, index * stride, stride);
    gl.drawElements(
      gl[NAMES[draw.topology]],
      draw.indexCount,
      gl.UNSIGNED_INT,
      4 * draw.firstIndex,
    );
  }
}

/** Half floats come back as float32, which is how every device can read them. */
export function drawPlainPass(
  gl: Gl,
  pass: PlainPass,
  program: WebGLProgram,
  defer: Defer,
): Uint8Array<ArrayBuffer> {
  const { width, height, clearDepth } = pass;
  bindNewTarget(gl, gl.FRAMEBUFFER, pass, defer);
  gl.viewport(0, 0, width, height);
  gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, 0]);
  if (clearDepth !== undefined) gl.clearBufferfv(gl.DEPTH, 0, [clearDepth]);
  gl.disable(gl.DITHER);
  gl.enable(gl.DEPTH_TEST);
  gl.depthFunc(gl.LESS);
  gl.frontFace(gl.CCW);
  try {
    drawAll(gl, pass, program, defer);
  } finally {
    // The other users of the context expect these.
    setState(gl, { cull: 'none', blend: 'none', writesDepth: true });
    gl.activeTexture(gl.TEXTURE0);
  }
  if (pass.samples > 1) {
    const plain = { ...pass, samples: 1, clearDepth: undefined };
    const resolved = bindNewTarget(gl, gl.DRAW_FRAMEBUFFER, plain, defer);
    gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, gl.COLOR_BUFFER_BIT, gl.NEAREST);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, resolved);
  }

  const floats = pass.format.endsWith('float');
  const texels = new (floats ? Float32Array : Uint8Array)(4 * width * height);
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
  gl.pixelStorei(gl.PACK_ROW_LENGTH, 0);
  gl.readPixels(0, 0, width, height, gl.RGBA, floats ? gl.FLOAT : gl.UNSIGNED_BYTE, texels);
  throwOnError(gl);
  return new Uint8Array(texels.buffer);
}
