import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { decode, encode } from 'fast-png';
import { checkAll, test } from './recording-support.ts';
import { rasterproof } from './support.ts';

const SIDE = 16;
const COPIES = ['rgba8unorm', 'bgra8unorm', 'rgba16float', 'rgba32float'].flatMap((format) =>
  ['element', 'bitmap'].flatMap((source) =>
    [false, true].map((premultipliedAlpha) => ({ format, source, premultipliedAlpha })),
  ),
);

/** Every alpha once, under colours that multiplying by it would lose. */
const codes = Uint8Array.from({ length: 4 * SIDE * SIDE }, (_, i) =>
  i % 4 === 3 ? i >> 2 : 37 * i + 11,
);
const png = Buffer.from(encode({ width: SIDE, height: SIDE, data: codes })).toString('base64');

// Each copy fills a square. It is shown times 16, less the whole part, so a half float's last bit counts.
const PAGE = `<canvas width="${SIDE * COPIES.length}" height="${SIDE}"></canvas><script type="module">
  const element = Object.assign(new Image(), { src: 'data:image/png;base64,${png}' });
  await element.decode();
  const blob = await (await fetch(element.src)).blob();
  const sources = { element, bitmap: await createImageBitmap(blob, { premultiplyAlpha: 'none' }) };
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const context = document.querySelector('canvas').getContext('webgpu');
  context.configure({ device, format: 'bgra8unorm' });
  const module = device.createShaderModule({ code: \`
    @group(0) @binding(0) var image: texture_2d<f32>;
    @vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
      return vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1);
    }
    @fragment fn show(@builtin(position) at: vec4f) -> @location(0) vec4f {
      return vec4f(fract(16 * textureLoad(image, vec2u(at.xy) % ${SIDE}, 0).rgb + 0.125), 1);
    }\` });
  const pipeline = device.createRenderPipeline({
    layout: 'auto', vertex: { module }, fragment: { module, targets: [{ format: 'bgra8unorm' }] },
  });
  const encoder = device.createCommandEncoder();
  const view = context.getCurrentTexture().createView();
  const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
  pass.setPipeline(pipeline);
  for (const [index, { format, source, premultipliedAlpha }] of ${JSON.stringify(COPIES)}.entries()) {
    const { COPY_DST, RENDER_ATTACHMENT, TEXTURE_BINDING } = GPUTextureUsage;
    const size = [${SIDE}, ${SIDE}];
    const texture = device.createTexture({ size, format, usage: COPY_DST | RENDER_ATTACHMENT | TEXTURE_BINDING });
    device.queue.copyExternalImageToTexture({ source: sources[source], flipY: true }, { texture, premultipliedAlpha }, size);
    const entries = [{ binding: 0, resource: texture.createView() }];
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.setScissorRect(index * ${SIDE}, 0, ...size);
    pass.draw(3);
  }
  pass.end();
  device.queue.submit([encoder.finish()]);
  window.ready = true;
</script>`;

test('an image that WebGPU copies gives one canonical image, however a browser rounds it', async ({
  record,
}) => {
  const files = [await record('swiftshader', PAGE), await record('firefox', PAGE)];
  for (const run of await checkAll(files))
    expect(run, run.reason).toMatchObject({ verdict: 'pass' });
  const images = [];
  for (const file of files) {
    await rasterproof(['render', file, '--out', `${file}.out`]);
    images.push(decode(readFileSync(`${file}.out/image.png`)).data);
  }
  const [first, second] = images;
  const copyAt = (at) => COPIES[Math.floor(at / (4 * SIDE)) % COPIES.length];
  const differing = new Set([...first.keys()].filter((at) => first[at] !== second[at]).map(copyAt));
  expect([...differing]).toEqual([]);
  expect(new Set(first).size, 'the page drew the image').toBeGreaterThan(200);
});
