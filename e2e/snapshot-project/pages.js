// Tiny pages for the tests of toMatchRender. Each draws one triangle, whose red is `shade`.

/** These two run in the page. */
function webGl({
  color = 'vec4(shade, 0.5, 0.25, 1)',
  canvas = document.querySelector('canvas'),
} = {}) {
  const gl = canvas.getContext('webgl2', { antialias: false });
  const program = gl.createProgram();
  const corners = 'vec2[](vec2(-0.8, -0.7), vec2(0.9, -0.6), vec2(0.1, 0.8))';
  for (const [type, source] of [
    [gl.VERTEX_SHADER, `void main() { gl_Position = vec4(${corners}[gl_VertexID], 0, 1); }`],
    [gl.FRAGMENT_SHADER, `uniform float shade; out vec4 color;\nvoid main() { color = ${color}; }`],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, `#version 300 es\nprecision highp float;\n${source}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  const clear = () => {
    gl.clearColor(0, 0, 1, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
  };
  const draw = (shade) => {
    clear();
    gl.useProgram(program);
    gl.uniform1f(gl.getUniformLocation(program, 'shade'), shade);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  };
  return { canvas, gl, clear, draw };
}

async function webGpu({ color = 'vec4f(shade, 0.5, 0.25, 1)' } = {}) {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const canvas = document.querySelector('canvas');
  const context = canvas.getContext('webgpu');
  const configure = () => context.configure({ device, format: 'bgra8unorm' });
  configure();
  const module = device.createShaderModule({
    code: `@group(0) @binding(0) var<uniform> shade: f32;
      @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(array(vec2f(-0.8, -0.7), vec2f(0.9, -0.6), vec2f(0.1, 0.8))[i], 0, 1);
      }
      @fragment fn paint() -> @location(0) vec4f { return ${color}; }`,
  });
  const pipeline = device.createRenderPipeline({
    layout: 'auto',
    vertex: { module },
    fragment: { module, targets: [{ format: 'bgra8unorm' }] },
  });
  const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ size: 4, usage });
  const entries = [{ binding: 0, resource: { buffer } }];
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const draw = (shade) => {
    device.queue.writeBuffer(buffer, 0, Float32Array.of(shade));
    const encoder = device.createCommandEncoder();
    const view = context.getCurrentTexture().createView();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store', clearValue: [0, 0, 1, 1] }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
  return { canvas, context, device, module, configure, draw };
}

function loop(step) {
  requestAnimationFrame((time) => {
    step(time);
    loop(step);
  });
}

export const CANVAS = '<canvas width="32" height="32"></canvas>';

export const html = (script, body = CANVAS) =>
  `<body>${body}<script type="module">${webGl}\n${webGpu}\n${loop}\n${script};\nwindow.ready = true;</script>`;

/** `script` runs with the page's objects as `app`. */
export const glPage = (script = 'app.draw(0.4)', options = {}) =>
  html(`window.app = webGl(${JSON.stringify(options)}); ${script}`);
export const gpuPage = (script = 'app.draw(0.4)', options = {}) =>
  html(`window.app = await webGpu(${JSON.stringify(options)}); ${script}`);
