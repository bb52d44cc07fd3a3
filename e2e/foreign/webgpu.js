const shader = (flat, encodeTwice) => `
  struct Matrices { projection: mat4x4f, modelView: mat4x4f, id: f32 }
  @group(0) @binding(0) var<uniform> m: Matrices;
  struct Out { @builtin(position) clip: vec4f, @location(0) ${flat ? '@interpolate(flat)' : ''} rgb: vec3f }
  struct Pixel { @location(0) id: u32, @location(1) rgba: vec4f }
  @vertex fn vs(@location(0) p: vec3f, @location(1) rgb: vec3f) -> Out {
    return Out(m.projection * (m.modelView * vec4f(p, 1)), rgb);
  }
  @fragment fn fs(o: Out) -> Pixel {
    let c = o.rgb;
    return Pixel(u32(m.id), vec4f(${encodeTwice ? 'select(1.055 * pow(c, vec3f(1 / 2.4)) - 0.055, 12.92 * c, c <= vec3f(0.0031308))' : 'c'}, 1));
  }`;

let opened;
export async function gpuDevice() {
  opened ??= await (await navigator.gpu.requestAdapter()).requestDevice();
  return opened;
}

export async function drawTextures({ width, height, draws }, bug) {
  const device = await gpuDevice();
  const texture = (format) =>
    device.createTexture({
      size: [width, height],
      format,
      usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
    });
  const buffer = (data, usage) => {
    const made = device.createBuffer({
      size: Math.ceil(data.byteLength / 4) * 4,
      usage,
      mappedAtCreation: true,
    });
    new data.constructor(made.getMappedRange()).set(data);
    made.unmap();
    return made;
  };
  const [ids, color, depth] = ['r32uint', 'rgba8unorm-srgb', 'depth32float'].map(texture);
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [ids, color].map((target) => ({
      view: target.createView(),
      loadOp: 'clear',
      storeOp: 'store',
    })),
    depthStencilAttachment: {
      view: depth.createView(),
      depthClearValue: 1,
      depthLoadOp: 'clear',
      depthStoreOp: 'store',
    },
  });
  for (const {
    id,
    positions,
    colors,
    indices,
    cull = 'none',
    flat,
    projection,
    modelView,
  } of draws) {
    const module = device.createShaderModule({ code: shader(flat, bug.encodeTwice) });
    const pipeline = device.createRenderPipeline({
      layout: 'auto',
      vertex: {
        module,
        buffers: [0, 1].map((shaderLocation) => ({
          arrayStride: 12,
          attributes: [{ shaderLocation, offset: 0, format: 'float32x3' }],
        })),
      },
      fragment: { module, targets: [{ format: ids.format }, { format: color.format }] },
      primitive: { cullMode: cull, frontFace: bug.clockwise ? 'cw' : 'ccw' },
      depthStencil: {
        format: depth.format,
        depthWriteEnabled: true,
        depthCompare: bug.noDepthTest ? 'always' : 'less',
      },
    });
    const uniforms = buffer(
      new Float32Array([...projection, ...modelView, id, 0, 0, 0]),
      GPUBufferUsage.UNIFORM,
    );
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      device.createBindGroup({
        layout: pipeline.getBindGroupLayout(0),
        entries: [{ binding: 0, resource: { buffer: uniforms } }],
      }),
    );
    for (const [slot, data] of [positions, colors].entries())
      pass.setVertexBuffer(slot, buffer(data, GPUBufferUsage.VERTEX));
    pass.setIndexBuffer(buffer(indices, GPUBufferUsage.INDEX), 'uint16');
    pass.drawIndexed(indices.length);
  }
  pass.end();
  device.queue.submit([encoder.finish()]);
  return { ids, color, depth };
}

export async function draw(scene, bug) {
  const { width, height } = scene;
  const device = await gpuDevice();
  const textures = await drawTextures(scene, bug);
  const read = async (texture) => {
    const bytesPerRow = Math.ceil((4 * width) / 256) * 256;
    const buffer = device.createBuffer({
      size: bytesPerRow * height,
      usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ,
    });
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
    device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(GPUMapMode.READ);
    const words = new Uint32Array(buffer.getMappedRange());
    const stride = bug.readPacked ? width : bytesPerRow / 4;
    return Uint32Array.from(
      { length: width * height },
      (_, i) => words[Math.floor(i / width) * stride + (i % width)],
    ).buffer;
  };
  return {
    ids: new Uint32Array(await read(textures.ids)),
    depth: new Float32Array(await read(textures.depth)),
    color: new Uint8Array(await read(textures.color)),
  };
}
