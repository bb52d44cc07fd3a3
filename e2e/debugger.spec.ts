import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect } from '@playwright/test';
import { audit } from './page-support.ts';
import { test as base } from './recording-support.ts';
import { Workbench } from './workbench.js';

const FRAGMENT = `#version 300 es
precision highp float;
uniform vec4 tint;
uniform float cut, bend;
out vec4 color;
${'// An engine would have much more here.\n'.repeat(80)}void main() {
  vec2 p = gl_FragCoord.xy * 2.0;
  if (p.x < cut) discard;
  float sum = 0.0;
  for (int i = 0; i < 4; ++i) {
    sum += tint.r / 4.0;
  }
  if (bend > 0.0) {
    sum = pow(p.x / 32.0 - bend, 2.0);
  }
  color = vec4(sum, tint.gba);
}`;
const lineOf = (text) => FRAGMENT.split('\n').findIndex((line) => line.includes(text)) + 1;

/** Six draws over one pixel, each with another fate. The last ends in the middle of column 16. */
const webGlPage = ({
  green = 1,
  bend = 0,
  moreDraws = 0,
}) => `<canvas width="32" height="32"></canvas><script>
const gl = document.querySelector('canvas').getContext('webgl2', { stencil: true, alpha: false });
const program = gl.createProgram();
for (const [type, source] of [[gl.FRAGMENT_SHADER, \`${FRAGMENT}\`], [gl.VERTEX_SHADER, \`#version 300 es
uniform float z, right;
void main() {
  vec2 corner = vec2(gl_VertexID == 0 ? -200.0 : right, gl_VertexID == 1 ? -200.0 : 200.0);
  gl_Position = vec4(corner / 16.0 - 1.0, z, 1.0);
}\`]]) {
  const shader = gl.createShader(type);
  gl.shaderSource(shader, source);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
}
gl.linkProgram(program);
gl.useProgram(program);
function draw(tint, numbers) {
  gl.uniform4fv(gl.getUniformLocation(program, 'tint'), tint);
  for (const [name, value] of Object.entries({ cut: 0, bend: 0, right: 100, ...numbers }))
    gl.uniform1f(gl.getUniformLocation(program, name), value);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
}
gl.clearColor(0, 0, 1, 1);
gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
gl.enable(gl.DEPTH_TEST);
draw([1, 0, 0, 1], { z: 0, bend: ${bend} });
draw([1, 1, 0, 1], { z: 0.5 });
gl.enable(gl.CULL_FACE);
gl.cullFace(gl.FRONT);
draw([1, 0, 1, 1], { z: -0.5 });
gl.disable(gl.CULL_FACE);
draw([1, 1, 1, 1], { z: -0.5, cut: 1000 });
gl.enable(gl.STENCIL_TEST);
gl.stencilFunc(gl.EQUAL, 5, 255);
gl.stencilOp(gl.INCR, gl.KEEP, gl.KEEP);
draw([0, 1, 1, 1], { z: -0.5 });
gl.disable(gl.STENCIL_TEST);
gl.enable(gl.BLEND);
gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
draw([0, ${green}, 0, 0.4], { z: -0.5, right: 16.5 });
for (let i = 0; i < ${moreDraws}; i++) draw([0, 0, 1, 1], { z: -0.6 - i * 1e-4, right: 1 });
window.ready = true;
</script>`;

/** Fills one face of a float cube with values above 1, and shows an eighth of them. */
const WEBGPU_PAGE = `<canvas width="16" height="16"></canvas><script type="module">
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const context = document.querySelector('canvas').getContext('webgpu');
context.configure({ device, format: 'rgba8unorm' });
const module = device.createShaderModule({ code: \`
@vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
}
@fragment fn fill() -> @location(0) vec4f { return vec4f(4, 2, 0, 1); }
@group(0) @binding(0) var sky: texture_cube<f32>;
@group(0) @binding(1) var nearest: sampler;
@fragment fn show(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let light = textureSample(sky, nearest, vec3f(0, 1, 0)).rg;
  let wave = sin(at.x);
  return vec4f(light / 8, wave, 1);
}\` });
const cube = device.createTexture({ label: 'sky', size: [4, 4, 6], format: 'rgba16float',
  usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING });
const encoder = device.createCommandEncoder();
function draw(entryPoint, format, view, resources) {
  const pipeline = device.createRenderPipeline({ label: entryPoint, layout: 'auto', vertex: { module },
    fragment: { module, entryPoint, targets: [{ format }] } });
  const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
  pass.setPipeline(pipeline);
  if (resources) pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0),
    entries: resources.map((resource, binding) => ({ binding, resource })) }));
  pass.draw(3);
  pass.end();
}
draw('fill', 'rgba16float', cube.createView({ dimension: '2d', baseArrayLayer: 2 }));
draw('show', 'rgba8unorm', context.getCurrentTexture().createView(),
  [cube.createView({ dimension: 'cube' }), device.createSampler()]);
device.queue.submit([encoder.finish()]);
window.ready = true;
</script>`;

/** three.js draws a card with a gradient into a texture, and then that texture over the canvas. */
const ENGINE_PAGE = `<canvas width="32" height="32"></canvas><script type="module">
import * as THREE from '/node_modules/three/build/three.module.js';
const renderer = new THREE.WebGLRenderer({ canvas: document.querySelector('canvas') });
const camera = new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1);
const card = (name, side, map) =>
  new THREE.Mesh(new THREE.PlaneGeometry(side, side), new THREE.MeshBasicMaterial({ name, map }));
const gradient = new THREE.DataTexture(Uint8Array.of(0, 0, 0, 255, 255, 0, 0, 255), 2, 1);
Object.assign(gradient, { magFilter: THREE.LinearFilter, minFilter: THREE.LinearFilter, needsUpdate: true });
const target = new THREE.WebGLRenderTarget(32, 32);
renderer.setRenderTarget(target);
renderer.render(card('card', 1, gradient), camera);
renderer.setRenderTarget(null);
renderer.render(card('effect', 2, target.texture), camera);
window.ready = true;
</script>`;

const recorded = new Map();

/** The Recordings section as a person meets it. */
class Debugger {
  constructor(bench) {
    const { page } = bench;
    Object.assign(this, {
      bench,
      page,
      summary: page.locator('#frame-summary'),
      steps: page.getByRole('listbox', { name: 'Steps' }),
      history: page.getByRole('list', { name: 'Pixel history' }).locator('> li'),
      panes: page.locator('.pixel-pane'),
      edited: page.getByText('This is no longer the recorded frame.'),
    });
  }

  open(...files) {
    return this.page.locator('#recording-files').setInputFiles(files);
  }

  async drop({ name, buffer }) {
    const dataTransfer = await this.page.evaluateHandle(
      ([fileName, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], fileName));
        return transfer;
      },
      [name, [...buffer]],
    );
    await this.page.dispatchEvent('body', 'drop', { dataTransfer });
  }

  step(name) {
    return this.steps.getByRole('option', { name: new RegExp(`^${name}\\b`) });
  }

  async type(name, value) {
    const box = this.page.getByRole('spinbutton', { name, exact: true });
    await box.fill(String(value));
    await box.press('Enter');
  }

  async choosePixel(x, y) {
    await this.type('Pixel x', x);
    await this.type('Pixel y', y);
  }

  line(number) {
    return this.page.locator(`.source [data-line="${number}"]`);
  }

  /** Waits until a picture is up to date, and has this colour there. */
  expectColor([x, y], rgb, pane = 0) {
    const read = (element, at) =>
      element.ariaBusy === 'true'
        ? []
        : [
            ...element
              .querySelector('canvas')
              .getContext('2d')
              .getImageData(...at, 1, 1).data,
          ];
    return expect
      .poll(async () => (await this.panes.nth(pane).evaluate(read, [x, y])).slice(0, 3))
      .toEqual(rgb);
  }
}

const test = base.extend({
  /** A page's recording, as a file to pick. It is made once. */
  fileOf: async ({ record }, use) =>
    use(async (name, html = webGlPage({})) => {
      if (!recorded.has(html)) recorded.set(html, readFileSync(await record('swiftshader', html)));
      return { name, mimeType: 'application/octet-stream', buffer: recorded.get(html) };
    }),
  frame: async ({ bench }, use) => {
    await bench.page.goto(`${bench.url}#section=recordings`);
    await use(new Debugger(bench));
  },
});

const [RED, BLUE, BLENDED] = [
  [255, 0, 0],
  [0, 0, 255],
  [153, 102, 0],
];

test('a dropped recording is listed and stepped through, with its state and its views', async ({
  bench,
  fileOf,
}) => {
  const frame = new Debugger(bench);
  const { page } = bench;
  await bench.open();
  await frame.drop(await fileOf('six.rprec'));
  await expect(frame.summary).toHaveText('WebGL2 at 32×32, 1 pass, 6 draws');
  await frame.expectColor([4, 4], BLENDED);

  await frame.step('Clear canvas samples Pass 0').click();
  await frame.expectColor([4, 4], BLUE);
  await frame.step('Draw 4').click();
  await frame.expectColor([4, 4], RED);
  await bench.pick('State');
  await expect(page.getByRole('row', { name: 'stencil front' })).toContainText(
    'compare equal, reference 5',
  );
  await bench.press('Next step');
  await expect(page.getByRole('row', { name: 'blend target 0' })).toContainText('src-alpha');
  await expect
    .poll(() =>
      frame
        .step('Draw 5')
        .locator('canvas')
        .evaluate((canvas) => [...canvas.getContext('2d').getImageData(4, 4, 1, 1).data]),
    )
    .toEqual([...BLENDED, 255]);

  // The last draw covers samples 0 and 2 of column 16.
  await bench.choose('Sample', '1');
  await frame.expectColor([16, 4], RED);
  await bench.choose('Sample', '2');
  await frame.expectColor([16, 4], BLENDED);
  await bench.choose('Image', 'depth');
  await frame.expectColor([4, 4], [0, 0, 0]);
  await frame.expectColor([28, 4], [255, 255, 255]);
  await expect(page.getByRole('spinbutton', { name: 'Black' })).toHaveValue('0.25');

  await bench.pick('Device');
  await frame.expectColor([4, 4], BLENDED);
  await bench.pick('Difference');
  await frame.expectColor([28, 4], [0, 0, 0]);
  await bench.pick('Undetermined');
  await expect(page.getByText('This GPU drew what the page asked for.')).toBeVisible();
  await expect(page.getByText('undetermined: 0 pixels')).toBeVisible();
  await bench.pick('Hazards');
  await expect(page.getByText('Nothing was found')).toBeVisible();
});

test('by keys alone, a pixel gives its history and a fragment its values', async ({
  frame,
  fileOf,
}) => {
  const { page } = frame;
  const tabTo = async (target) => {
    await expect(target).toBeVisible();
    for (let i = 0; i < 60; i++) {
      if (await target.evaluate((element) => element === document.activeElement)) return;
      await page.keyboard.press('Tab');
    }
    throw new Error(`Tab does not reach ${target}`);
  };
  await frame.open(await fileOf('six.rprec'));
  await tabTo(frame.steps);
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('ArrowUp');
  await expect(frame.step('Draw 5')).toHaveAttribute('aria-selected', 'true');
  await page.keyboard.press('End');
  await tabTo(frame.panes);
  for (const key of ['Enter', 'Shift+ArrowUp', 'ArrowDown']) await page.keyboard.press(key);

  await expect(page.getByRole('heading', { name: /^Pixel 16,7 of/ })).toBeVisible();
  await expect(frame.history).toContainText([
    /^Clear of.*→ \(0, 0, 1, 1\)/,
    /^Draw 0.*Sample 0, 1, 2, 3:Passed.*depth 0.5 against 1, written\(0, 0, 1, 1\) → \(1, 0, 0, 1\)/,
    /^Draw 1.*Failed the depth test.*depth 0.75 against 0.5/,
    /^Draw 2.*front face.*Culled/,
    /^Draw 3.*Discarded by the shader/,
    /^Draw 4.*Failed the stencil teststencil 0 → 1/,
    /^Draw 5.*gave \(0, 1, 0, 0.4\).*Sample 0, 2:Passed.*→ \(0.6, 0.4, 0, 1\)Sample 1, 3:Not covered/,
    /^Resolve into.*→ \(0.8, 0.2, 0, 1\)/,
  ]);
  await audit(page);

  await tabTo(frame.history.filter({ hasText: 'Draw 0' }).getByText('Shader values'));
  await page.keyboard.press('Enter');
  await expect(frame.line(lineOf('vec2 p'))).toContainText('33');
  await expect(frame.line(lineOf('discard'))).toContainText('tests false');
  await expect(frame.line(lineOf('sum +='))).toContainText('last of 4: 1');
  await expect(frame.line(lineOf('pow('))).toContainText('did not run');
  await expect(frame.line(lineOf('color = '))).toContainText('(1, 0, 0, 1)');
  await expect(frame.line(40)).toBeHidden();
  await tabTo(frame.line(lineOf('sum +=')).getByRole('button'));
  await page.keyboard.press('Enter');
  await expect(frame.line(lineOf('sum +='))).toContainText('Visit 3 of 4 0.75');
  await audit(page);

  await frame.bench.pick('Vertex');
  await frame.bench.choose('Vertex', '1');
  await expect(frame.line(4)).toContainText('(100, -200)');
});

test('a slider replays the frame, says so, and is kept through a reload', async ({
  frame,
  fileOf,
}) => {
  const { page, bench } = frame;
  await frame.open(await fileOf('six.rprec'));
  await bench.pick('Hazards');
  await expect(page.getByText('Nothing was found')).toBeVisible();
  await frame.step('Draw 0').click();
  await bench.pick('Uniforms');
  await page.locator('summary', { hasText: 'tint' }).click();
  await expect(frame.edited).toBeHidden();
  await page.getByRole('slider', { name: 'tint.z' }).press('End');
  await frame.expectColor([4, 4], [255, 0, 255]);
  await expect(frame.edited).toBeVisible();
  await bench.pick('Hazards');
  await expect(page.getByText('This view is about the recorded frame.')).toBeVisible();
  await expect(page.getByText('Nothing was found')).toBeHidden();
  await bench.pick('Device');
  await frame.expectColor([4, 4], BLENDED);
  await bench.pick('Canonical');
  await frame.expectColor([4, 4], [153, 102, 153]);
  await page.getByRole('checkbox', { name: 'every draw' }).check();
  await frame.type('tint.x, typed', 0.2);
  await frame.expectColor([4, 4], [51, 102, 153]);
  await audit(page);
  await page.setViewportSize({ width: 360, height: 640 });
  const slider = page.getByRole('slider', { name: 'tint.z' });
  await slider.evaluate((element) => element.scrollIntoView({ block: 'center' }));
  for (const shown of [slider, frame.panes]) await expect(shown).toBeInViewport({ ratio: 0.9 });
  await page.setViewportSize({ width: 1440, height: 1000 });

  await page.reload();
  await frame.expectColor([4, 4], [51, 102, 153]);
  await expect(frame.edited).toBeVisible();
  await expect(page.getByRole('spinbutton', { name: 'tint.x, typed' })).toHaveValue('0.2');
  await bench.press('Restore the recorded frame');
  await frame.expectColor([4, 4], BLENDED);
  await expect(frame.edited).toBeHidden();
});

test('a recording names the model that came with it, and Back leaves it', async ({
  bench,
  fileOf,
}) => {
  const buffer = Buffer.from('v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n');
  const { page } = bench;
  await bench.open();
  await bench.pickFiles([
    await fileOf('six.rprec'),
    { name: 'a.obj', mimeType: 'text/plain', buffer },
  ]);
  await new Debugger(bench).expectColor([4, 4], BLENDED);
  await expect(page.locator('#hint')).toContainText('Open a.obj without them');
  await page.goBack();
  await bench.expectVerdict('pass');
});

test('a second tab shares edits and closing, and writes over neither', async ({
  frame,
  fileOf,
}) => {
  const { page, bench } = frame;
  const other = new Debugger(new Workbench(await page.context().newPage(), bench.url));
  await other.page.goto(page.url());
  await expect(other.page.getByText('Why is this pixel that colour?')).toBeVisible();
  await frame.open(await fileOf('six.rprec'));
  await other.expectColor([4, 4], BLENDED);
  await frame.step('Draw 0').click();
  await bench.pick('Uniforms');
  await page.locator('summary', { hasText: 'tint' }).click();
  await frame.type('tint.z, typed', 1);
  await other.expectColor([4, 4], [153, 102, 153]);
  await other.choosePixel(4, 4);
  await page.reload();
  await expect(frame.edited).toBeVisible();
  await other.bench.press('Close');
  await expect(page.getByText('Why is this pixel that colour?')).toBeVisible();
});

test('two recordings show their changes, and a finding leads to its line and pixels', async ({
  frame,
  fileOf,
}) => {
  const { page, bench } = frame;
  const changed = webGlPage({ green: 0.5, bend: 1 });
  await frame.open(await fileOf('old.rprec'), await fileOf('new.rprec', changed));
  await frame.expectColor([4, 4], BLENDED, 0);
  await expect(page.getByText('After: new.rprec')).toBeVisible();
  const changes = page.getByRole('list', { name: 'Changes' }).getByRole('listitem');
  await expect(changes).toContainText([/draw 0.*`bend` 0 → 1/, /draw 5.*`tint`/]);
  await bench.press('Go to draw 5');
  await expect(page.locator('summary', { hasText: 'tint' })).toContainText('(0, 0.5, 0, 0.4)');
  await audit(page);

  await bench.pick('Hazards');
  await bench.press(`Go to draw 0, line ${lineOf('pow(')}`);
  await expect(frame.line(lineOf('pow('))).toHaveAttribute('aria-current', 'true');
  await expect(frame.line(lineOf('pow('))).toBeInViewport();
  await frame.line(lineOf('pow(')).getByRole('button').click();
  await expect(frame.line(lineOf('pow('))).toContainText(/pow\(-0\.\d+, 2\)/);
  await frame.expectColor([1, 4], [230, 40, 30]);
  await frame.expectColor([28, 4], [201, 201, 201]);

  await bench.choose('Recording', 'old.rprec');
  await frame.expectColor([4, 4], BLENDED);
  await bench.press('Close');
  await expect(frame.line(lineOf('pow('))).toBeVisible();
});

test('a float cube is looked at face by face, and WGSL has its values and ranges', async ({
  frame,
  fileOf,
}) => {
  const { page, bench } = frame;
  await frame.open(await fileOf('cube.rprec', WEBGPU_PAGE));
  await expect(frame.summary).toHaveText('WebGPU at 16×16, 2 passes, 2 draws');
  await frame.step('Draw 1').click();
  await frame.choosePixel(1, 3);
  await bench.pick('Shaders');
  await expect(frame.line(9)).toContainText('(4, 2)');
  await expect(frame.line(10)).toContainText('0.9975 ±5e-4');

  await bench.pick('Textures');
  await bench.press('Show sky');
  await frame.expectColor([1, 1], [0, 0, 0]);
  await bench.choose('Layer', '2 (+Y)');
  await frame.expectColor([1, 1], [255, 255, 0]);
  await expect(page.getByLabel("The pixel's value")).toHaveText('(4, 2, 0, 1)');
  await frame.type('White', 10);
  await frame.expectColor([1, 1], [102, 51, 0]);
  await bench.press('Fit range');
  await frame.expectColor([1, 1], [255, 128, 0]);
  await bench.pick('Pixel history');
  await expect(frame.history.last()).toContainText(/Draw 0.*gave \(4, 2, 0, 1\)/);
});

test("an engine's pixel is followed back through its last pass, to a lookup and a uniform", async ({
  frame,
  fileOf,
}) => {
  const { page, bench } = frame;
  await frame.open(await fileOf('three.rprec', ENGINE_PAGE));
  await expect(frame.summary).toHaveText('WebGL2 at 32×32, 2 passes, 2 draws');
  await frame.choosePixel(16, 12);
  await expect(frame.history.last()).toContainText('Draw 1 effect');
  await page.getByRole('button', { name: /^See this pixel in/ }).press('Enter');
  await expect(frame.history.last()).toContainText(/Draw 0 card.*gave \(0.5625, 0, 0, 1\)/);
  await expect(page.getByRole('radio', { name: 'Pixel history' })).toBeFocused();

  await bench.press('Shader values');
  const lookup = page.locator('.source .used', { hasText: 'texture2D( map, vMapUv )' });
  // A GPU may filter with 8 bits.
  await expect(lookup).toContainText(/\(0.5625, 0, 0\) ±(\de-3|1e-2)/);

  await bench.pick('Uniforms');
  await page.locator('summary', { hasText: 'diffuse' }).click();
  await page.getByRole('slider', { name: 'diffuse.x' }).press('Home');
  await frame.expectColor([16, 12], [0, 0, 0]);
  await bench.pick('Canonical');
  await frame.expectColor([16, 12], [0, 0, 0]);
  await bench.press('Restore the recorded frame');
  await frame.expectColor([22, 12], RED);
});

test('thousands of draws are listed a screenful at a time', async ({ frame, fileOf }) => {
  const { page } = frame;
  await frame.open(await fileOf('many.rprec', webGlPage({ moreDraws: 2000 })));
  await expect(frame.summary).toContainText('2,006 draws');
  await expect(frame.step('Draw 2005')).toBeInViewport();
  expect(await frame.steps.getByRole('option').count()).toBeLessThan(20);
  await frame.choosePixel(0, 0);
  await expect(frame.history.last()).toContainText('Resolve');
  expect(await frame.history.count()).toBeLessThan(50);
  await page.getByRole('textbox', { name: 'Find a step' }).fill('draw 5 ');
  await frame.step('Draw 5').click();
  await frame.expectColor([0, 0], BLENDED);
});

test('a bad file is named with its fault, and nothing is lost', async ({ frame, fileOf }) => {
  const { page, bench } = frame;
  const good = await fileOf('six.rprec');
  await frame.open(good);
  await frame.step('Draw 0').click();
  const unpacked = gunzipSync(good.buffer);
  for (const [buffer, message] of [
    [Buffer.alloc(0), 'the file is empty'],
    [Buffer.from('<!doctype html>'), 'not a rasterproof recording'],
    [good.buffer.subarray(0, 2000), 'the recording is truncated or corrupt'],
    [gzipSync('something else, packed'), 'not a rasterproof recording'],
    [gzipSync(unpacked.subarray(0, unpacked.length >> 1)), 'the recording ends inside its data'],
  ]) {
    await frame.open({ ...good, name: 'bad.rprec', buffer });
    await expect(page.getByRole('alert')).toContainText(`bad.rprec: ${message}`);
    await bench.press('Dismiss');
  }
  await expect(page.getByRole('combobox', { name: 'Recording' })).toHaveText('six.rprec');
  await frame.expectColor([4, 4], RED);
  await frame.step('Draw 5').click();
  await frame.expectColor([4, 4], BLENDED);
});
