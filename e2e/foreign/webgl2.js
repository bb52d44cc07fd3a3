const sources = (flat, encodeTwice) => [
  `#version 300 es
  uniform mat4 projection, modelView;
  layout(location = 0) in vec3 p;
  layout(location = 1) in vec3 rgb;
  ${flat ? 'flat' : ''} out vec3 c;
  void main() { c = rgb; gl_Position = projection * modelView * vec4(p, 1); }`,
  `#version 300 es
  precision highp float;
  uniform highp uint id;
  ${flat ? 'flat' : ''} in vec3 c;
  layout(location = 0) out highp uint outId;
  layout(location = 1) out float outDepth;
  layout(location = 2) out vec4 outColor;
  void main() {
    outId = id;
    outDepth = gl_FragCoord.z;
    outColor = vec4(${encodeTwice ? 'mix(1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, 12.92 * c, lessThanEqual(c, vec3(0.0031308)))' : 'c'}, 1);
  }`,
];

let opened;
export function glContext() {
  opened ??= document.createElement('canvas').getContext('webgl2');
  opened.getExtension('EXT_color_buffer_float');
  return opened;
}

/** Its attachments hold ids, depth and colour, in that order. */
export function drawFramebuffer({ width, height, draws }, bug) {
  const gl = glContext();
  const framebuffer = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  [gl.R32UI, gl.R32F, gl.SRGB8_ALPHA8, gl.DEPTH_COMPONENT24].forEach((format, index) => {
    const storage = gl.createRenderbuffer();
    gl.bindRenderbuffer(gl.RENDERBUFFER, storage);
    gl.renderbufferStorage(gl.RENDERBUFFER, format, width, height);
    gl.framebufferRenderbuffer(
      gl.FRAMEBUFFER,
      index < 3 ? gl.COLOR_ATTACHMENT0 + index : gl.DEPTH_ATTACHMENT,
      gl.RENDERBUFFER,
      storage,
    );
  });
  gl.drawBuffers([0, 1, 2].map((index) => gl.COLOR_ATTACHMENT0 + index));
  gl.clearBufferfv(gl.COLOR, 1, [1, 0, 0, 0]);
  gl.viewport(0, 0, width, height);
  gl.enable(gl.DEPTH_TEST);
  gl.depthFunc(bug.noDepthTest ? gl.ALWAYS : gl.LESS);
  gl.frontFace(bug.clockwise ? gl.CW : gl.CCW);

  for (const { id, positions, colors, indices, cull, flat, projection, modelView } of draws) {
    const program = gl.createProgram();
    sources(flat, bug.encodeTwice).forEach((source, stage) => {
      const shader = gl.createShader(stage === 0 ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    });
    gl.linkProgram(program);
    gl.useProgram(program);
    gl.uniformMatrix4fv(gl.getUniformLocation(program, 'projection'), false, projection);
    gl.uniformMatrix4fv(gl.getUniformLocation(program, 'modelView'), false, modelView);
    gl.uniform1ui(gl.getUniformLocation(program, 'id'), id);
    [positions, colors].forEach((data, location) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, data, gl.STATIC_DRAW);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 0, 0);
    });
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
    gl[cull ? 'enable' : 'disable'](gl.CULL_FACE);
    gl.drawElements(gl.TRIANGLES, indices.length, gl.UNSIGNED_SHORT, 0);
  }
  return framebuffer;
}

export function draw(scene, bug) {
  const { width, height } = scene;
  const gl = glContext();
  drawFramebuffer(scene, bug);
  // A readback that was written for WebGPU lays its rows out as WebGPU does.
  const rowLength = bug.readPacked ? Math.ceil(width / 64) * 64 : width;
  gl.pixelStorei(gl.PACK_ROW_LENGTH, rowLength);
  const read = (index, Type, format, type) => {
    const texels = new Type(4 * rowLength * height);
    gl.readBuffer(gl.COLOR_ATTACHMENT0 + index);
    gl.readPixels(0, 0, width, height, format, type, texels);
    return texels.slice(0, 4 * width * height);
  };
  const red = (_, i) => i % 4 === 0;
  return {
    ids: read(0, Uint32Array, gl.RGBA_INTEGER, gl.UNSIGNED_INT).filter(red),
    depth: read(1, Float32Array, gl.RGBA, gl.FLOAT).filter(red),
    color: read(2, Uint8Array, gl.RGBA, gl.UNSIGNED_BYTE),
  };
}
