// Runs in a page: the GPU's side of a benchmark. It uses the product's shaders, and keeps its
// buffers and targets from frame to frame as a real renderer would.

import { packMaterials, packView } from '/dist/node/uniforms.js';

/** The benchmark's vertices are all white, so a shader without vertex colours draws the same. */
function withoutColors(source) {
  return source
    .replace(/^.*(vec3 (flatC|c)olor;|olor = inColor;)$/gm, '')
    .replace('(usesFlatColor != 0.0 ? flatColor : here[2])', '1.0')
    .replace('normal, color)', 'normal, vec3(1.0))');
}

export async function glPeer(frame, lean = false) {
  const { width, height } = frame;
  const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
  gl.getExtension('EXT_color_buffer_float');
  const program = gl.createProgram();
  for (const [stage, name] of [
    [gl.VERTEX_SHADER, 'vert'],
    [gl.FRAGMENT_SHADER, 'frag'],
  ]) {
    const shader = gl.createShader(stage);
    const source = await (await fetch(`/shaders/scene.${name}.glsl`)).text();
    gl.shaderSource(
      shader,
      `#version 300 es\n#define LIGHT_SLOTS 1\n${lean ? withoutColors(source) : source}`,
    );
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.uniformBlockBinding(program, gl.getUniformBlockIndex(program, 'Material'), 1);

  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  for (const [attachment, format] of [
    [gl.COLOR_ATTACHMENT0, gl.RGBA32F],
    [gl.COLOR_ATTACHMENT1, gl.RGBA32F],
    [gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT32F],
  ]) {
    const storage = gl.createRenderbuffer();
    gl.bindRenderbuffer(gl.RENDERBUFFER, storage);
    gl.renderbufferStorage(gl.RENDERBUFFER, format, width, height);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, storage);
  }
  gl.drawBuffers([gl.COLOR_ATTACHMENT0, gl.COLOR_ATTACHMENT1]);
  gl.viewport(0, 0, width, height);
  gl.enable(gl.DEPTH_TEST);
  gl.disable(gl.DITHER);

  const upload = (target, data) => {
    const buffer = gl.createBuffer();
    gl.bindBuffer(target, buffer);
    gl.bufferData(target, data, gl.STATIC_DRAW);
    return buffer;
  };
  upload(gl.ELEMENT_ARRAY_BUFFER, frame.indices);
  upload(gl.ARRAY_BUFFER, frame.vertices);
  for (const location of [0, 1, 2]) {
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 36, 12 * location);
  }
  gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, upload(gl.UNIFORM_BUFFER, packView(frame)));
  const materials = upload(gl.UNIFORM_BUFFER, packMaterials(frame.draws, 256));

  const read = (attachment, columns, rows) => {
    const texels = new Float32Array(4 * columns * rows);
    gl.readBuffer(gl.COLOR_ATTACHMENT0 + attachment);
    gl.readPixels(0, 0, columns, rows, gl.RGBA, gl.FLOAT, texels);
    return texels;
  };
  const upright = (texels) => {
    const turned = new Float32Array(texels.length);
    for (let row = 0; row < height; row++)
      turned.set(
        texels.subarray(4 * width * row, 4 * width * (row + 1)),
        4 * width * (height - 1 - row),
      );
    return turned;
  };
  return {
    /** Reading one pixel waits for the frame to finish. */
    draw() {
      gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, 0]);
      gl.clearBufferfv(gl.COLOR, 1, [0, 0, 0, 1]);
      gl.clearBufferfv(gl.DEPTH, 0, [1]);
      frame.draws.forEach(({ firstTriangle, triangleCount }, index) => {
        gl.bindBufferRange(gl.UNIFORM_BUFFER, 1, materials, 256 * index, 32);
        gl.drawElements(gl.TRIANGLES, 3 * triangleCount, gl.UNSIGNED_INT, 12 * firstTriangle);
      });
      read(0, 1, 1);
    },
    buffers: () => ({
      width,
      height,
      color: upright(read(0, width, height)),
      position: upright(read(1, width, height)),
    }),
  };
}
