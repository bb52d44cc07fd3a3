export const device = await (await navigator.gpu.requestAdapter()).requestDevice();
export const viewProjection = new Float32Array([
  1.5, 0, 0, 0, 0, 2, 0, 0, 0, 0, -1.1, -1, 0, 0, 2.2, 3,
]);
export const positions = new Float32Array([-1, -1, 0.5, 1.2, -0.7, -1, 0.1, 0.9, 0]);
export const depthTexture = device.createTexture({
  size: [300, 200],
  format: 'depth32float',
  usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
});

export function render() {
  const code = `@vertex fn main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    let p = array<f32, 9>(${positions});
    return mat4x4f(${viewProjection}) * vec4f(p[3 * i], p[3 * i + 1], p[3 * i + 2], 1);
  }`;
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [],
    depthStencilAttachment: {
      view: depthTexture.createView(),
      depthClearValue: 1,
      depthLoadOp: 'clear',
      depthStoreOp: 'store',
    },
  });
  pass.setPipeline(
    device.createRenderPipeline({
      layout: 'auto',
      vertex: { module: device.createShaderModule({ code }) },
      depthStencil: { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'less' },
    }),
  );
  pass.draw(3);
  pass.end();
  device.queue.submit([encoder.finish()]);
}
