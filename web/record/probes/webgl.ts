// Draws the probes with WebGL 2.

import { sizeOfLevel } from '../../gpu/plain-pass.ts';
import {
  clipPositions,
  type Probe,
  type ProbeFormat,
  type ProbeTexture,
  passLabel,
  randomTexture,
} from '../../gpu/probes/probe.ts';
import { fragmentGlslOf, VERTEX_GLSL } from '../../gpu/probes/shaders.ts';
import { namePass } from '../webgl/index.ts';

type Gl = WebGL2RenderingContext;

function formatOf(gl: Gl, format: ProbeFormat): { internal: GLenum; type: GLenum } {
  return {
    rgba8unorm: { internal: gl.RGBA8, type: gl.UNSIGNED_BYTE },
    'rgba8unorm-srgb': { internal: gl.SRGB8_ALPHA8, type: gl.UNSIGNED_BYTE },
    rgba16float: { internal: gl.RGBA16F, type: gl.HALF_FLOAT },
    rgba32float: { internal: gl.RGBA32F, type: gl.FLOAT },
  }[format];
}

function link(gl: Gl, fragment: string): WebGLProgram {
  const program = gl.createProgram();
  for (const [type, source] of [
    [gl.VERTEX_SHADER, VERTEX_GLSL],
    [gl.FRAGMENT_SHADER, fragment],
  ] as const) {
    const shader = gl.createShader(type);
    if (!shader) throw new Error('the context of the calibration probes was lost');
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  return program;
}

function bindTexture(gl: Gl, unit: number, texture: ProbeTexture): void {
  const target = texture.cube ? gl.TEXTURE_CUBE_MAP : gl.TEXTURE_2D;
  const { internal, type } = formatOf(gl, texture.format);
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(target, gl.createTexture());
  gl.texStorage2D(target, texture.levels.length, internal, texture.width, texture.height);
  for (const [level, texels] of texture.levels.entries()) {
    for (let face = 0; face < (texture.cube ? 6 : 1); face++) {
      const image = texture.cube ? gl.TEXTURE_CUBE_MAP_POSITIVE_X + face : target;
      gl.texSubImage2D(image, level, 0, 0, ...sizeOfLevel(texture, level), gl.RGBA, type, texels);
    }
  }
  const linear = texture.filter === 'linear';
  gl.texParameteri(target, gl.TEXTURE_MAG_FILTER, linear ? gl.LINEAR : gl.NEAREST);
  gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, linear ? gl.LINEAR_MIPMAP_LINEAR : gl.NEAREST);
  const anisotropic = gl.getExtension('EXT_texture_filter_anisotropic');
  if (texture.anisotropy && anisotropic)
    gl.texParameterf(target, anisotropic.TEXTURE_MAX_ANISOTROPY_EXT, texture.anisotropy);
}

function attach(
  gl: Gl,
  binding: GLenum,
  attachment: GLenum,
  format: GLenum,
  { sidePx, multisampled }: Probe,
): void {
  const renderbuffer = gl.createRenderbuffer();
  gl.bindRenderbuffer(gl.RENDERBUFFER, renderbuffer);
  gl.renderbufferStorageMultisample(gl.RENDERBUFFER, multisampled ? 4 : 0, format, sidePx, sidePx);
  gl.framebufferRenderbuffer(binding, attachment, gl.RENDERBUFFER, renderbuffer);
}

function bindTarget(gl: Gl, binding: GLenum, probe: Probe): void {
  gl.bindFramebuffer(binding, gl.createFramebuffer());
  attach(gl, binding, gl.COLOR_ATTACHMENT0, formatOf(gl, probe.format).internal, probe);
  if (probe.depthTested) attach(gl, binding, gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT24, probe);
}

function draw(gl: Gl, probe: Probe, program: WebGLProgram): void {
  const { sidePx } = probe;
  namePass(gl, passLabel(probe));
  gl.useProgram(program);
  gl.uniform1i(gl.getUniformLocation(program, 'probed'), 1);
  if (probe.texture) bindTexture(gl, 1, probe.texture);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, clipPositions(probe, 'webgl'), gl.STATIC_DRAW);
  gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
  bindTarget(gl, gl.FRAMEBUFFER, probe);
  gl.viewport(0, 0, sidePx, sidePx);
  gl[probe.blends ? 'enable' : 'disable'](gl.BLEND);
  gl[probe.depthTested ? 'enable' : 'disable'](gl.DEPTH_TEST);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  gl.drawArrays(probe.lines ? gl.LINES : gl.TRIANGLES, 0, probe.corners.length);
  if (!probe.multisampled) return;
  bindTarget(gl, gl.DRAW_FRAMEBUFFER, { ...probe, multisampled: false, depthTested: false });
  gl.blitFramebuffer(0, 0, sidePx, sidePx, 0, 0, sidePx, sidePx, gl.COLOR_BUFFER_BIT, gl.NEAREST);
}

export function drawWebGlProbes(gl: Gl, probes: Probe[]): void {
  const hasFloatTargets = gl.getExtension('EXT_color_buffer_float') !== null;
  const drawable = probes.filter(({ format }) => hasFloatTargets || !format.endsWith('float'));
  // All are linked before any is used, so that the browser can compile them side by side.
  const sources = new Set(drawable.map(fragmentGlslOf));
  const programs = new Map([...sources].map((source) => [source, link(gl, source)]));

  bindTexture(gl, 0, randomTexture());
  gl.enableVertexAttribArray(0);
  gl.clearDepth(0.5);
  gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  for (const probe of drawable)
    draw(gl, probe, programs.get(fragmentGlslOf(probe)) as WebGLProgram);

  // A recording ends with a frame of the canvas.
  namePass(gl, 'canvas');
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  gl.clear(gl.COLOR_BUFFER_BIT);
}
