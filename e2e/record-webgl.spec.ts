import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect } from '@playwright/test';
import { checkAll, recorder, saveFrame, test } from './recording-support.ts';
import { dealt, PLAYERS, SOAKING } from './support.ts';

const FEATURES = { waitFor: 'window.picture' };
const ANIMATION = { waitFor: 'window.drawFrames' };

function callsOf(file) {
  const bytes = gunzipSync(readFileSync(file));
  return JSON.parse(bytes.toString('utf8', 9, 9 + bytes.readUInt32LE(5))).frame.calls;
}

const count = (calls, name) => calls.filter((call) => call[0] === name).length;

for (const stack of PLAYERS) {
  test(`every WebGL feature passes on ${stack}, and is drawn as without the recorder`, async ({
    open,
  }) => {
    const files = [];
    for (const version of dealt([2, 1], stack, PLAYERS)) {
      const source = `webgl-pages/webgl${version}.html`;
      const outcomeOf = (page) => page.evaluate(() => [window.picture, window.errors]);
      const plain = await open(stack, source, { ...FEATURES, recorded: false });
      // Only the device's own set has WEBGL_multi_draw.
      const recorded = await open(stack, source, { ...FEATURES, native: version === 2 });
      const [picture, errors] = await outcomeOf(recorded);
      expect([picture, errors]).toEqual(await outcomeOf(plain));
      expect(Object.keys(errors)).toEqual(['refusedCalls']);
      files.push(await saveFrame(recorded));
    }
    for (const run of await checkAll(files)) expect(run).toMatchObject({ verdict: 'pass' });
  });
}

test('random calls, valid or not, leave the picture that the recorded ones give', async ({
  record,
}) => {
  const files = [];
  for (let seed = 1; seed <= (SOAKING ? 48 : 2); seed++)
    files.push(await record('llvmpipe', `webgl-pages/random-calls.html?${seed}`, FEATURES));
  for (const run of await checkAll(files)) expect(run).toMatchObject({ verdict: 'pass' });
});

test('memory is flat over 10,000 frames, and only the last one is kept', async ({ open }) => {
  const page = await open('llvmpipe', 'webgl-pages/animation.html', ANIMATION);
  const session = await page.context().newCDPSession(page);
  const bytesAfter = async (frames) => {
    await page.evaluate((count) => window.drawFrames(count), frames);
    await session.send('HeapProfiler.collectGarbage');
    const { usedSize, backingStorageSize } = await session.send('Runtime.getHeapUsage');
    return usedSize + backingStorageSize;
  };
  // The heap also holds compiled code, most of which is made in the first few thousand frames.
  const early = await bytesAfter(6000);
  // Keeping a single call of each frame would take more than this.
  expect((await bytesAfter(9000)) - early).toBeLessThan(9000 * 32);
  const file = await saveFrame(page);
  expect(count(callsOf(file), 'draw')).toBe(2);
  expect(await checkAll([file])).toMatchObject([{ verdict: 'pass' }]);
});

test('a picture that accumulates is recorded whole, up to a stated limit', async ({ open }) => {
  const page = await open('llvmpipe', 'webgl-pages/animation.html?trails', ANIMATION);
  await page.evaluate(() => window.drawFrames(20));
  expect(count(callsOf(await saveFrame(page)), 'draw')).toBe(21);
  await page.evaluate(() => window.drawFrames(400));
  await expect((await recorder()).recordFrame(page)).rejects.toThrow(
    'builds on more than 300 earlier frames',
  );
});

test('the canvas is still cleared between frames, unless it is hidden', async ({ open }) => {
  const pictures = [];
  for (const recorded of [false, true]) {
    const page = await open('llvmpipe', 'webgl-pages/animation.html', { ...ANIMATION, recorded });
    const halves = () => page.evaluate(() => window.drawFrames(1).then(window.drawHalves));
    const shown = await halves();
    await page.addStyleTag({ content: 'canvas { display: none }' });
    pictures.push({ shown, hidden: await halves() });
  }
  expect(pictures[1]).toEqual(pictures[0]);
  expect(pictures[0].hidden).not.toBe(pictures[0].shown);
});

test('a call that is not modelled is an error by name, in a frame that may depend on it', async ({
  open,
}) => {
  const source = 'webgl-pages/webgl2.html?only=levelsAndSamplers';
  const page = await open('llvmpipe', source, { ...FEATURES, native: true });
  const frameAfter = async (work) => {
    await page.evaluate(`(${work})(document.querySelector('canvas').getContext('webgl2'))`);
    return saveFrame(page);
  };
  const runs = await checkAll([
    await frameAfter((gl) => {
      const format = gl.getExtension('WEBGL_compressed_texture_s3tc').COMPRESSED_RGB_S3TC_DXT1_EXT;
      gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
      gl.compressedTexImage2D(gl.TEXTURE_2D, 0, format, 4, 4, 0, new Uint8Array(8));
    }),
    await frameAfter((gl) => gl.drawArrays(gl.TRIANGLES, 0, 3)),
    await frameAfter((gl) => {
      gl.clear(gl.COLOR_BUFFER_BIT);
      gl.getExtension('OES_draw_buffers_indexed').enableiOES(gl.BLEND, 0);
    }),
  ]);
  expect(runs.map(({ verdict }) => verdict)).toEqual(['pass', 'error', 'error']);
  expect(JSON.stringify(runs[1])).toContain('compressedTexImage2D is not modelled');
  expect(JSON.stringify(runs[2])).toContain('enablei is not modelled');
});

test('a device cannot pass by changing what the page seems to have asked for', async ({
  record,
}) => {
  const changing = (method, change, owner = 'WebGL2RenderingContext') => `{
    const { prototype } = ${owner}, original = prototype.${method};
    prototype.${method} = function (...args) { return original.apply(this, (${change})(...args)); };
  }`;
  const editing = (from, to) =>
    changing('shaderSource', `(shader, text) => [shader, text.replace('${from}', '${to}')]`);
  const granting = (attribute) =>
    changing(
      'getContext',
      `(kind, asked) => [kind, { ...asked, ${attribute} }]`,
      'HTMLCanvasElement',
    );
  const otherPicture = (...args) => args.with(-1, new ImageData(16, 16));
  // biome-ignore format: a table
  const cases = [
    // The frame, the device's fault, the verdict, and what the report says.
    ['triangle', '', 'pass'],
    ['uploads', '', 'pass'],
    ['stripes', editing('discard', 'return'), 'fail'],
    ['triangle', editing('color = tint', 'a bug'), 'error', /did not compile or link/],
    ['triangle', changing('drawArrays', (mode, ...rest) => [mode === 6 ? 99 : mode, ...rest]), 'error', /drawArrays .* looks valid/],
    ['triangle', changing('getUniformLocation', (program, name) => [program, name.replace('tint', 'none')]), 'pass', /no location for the uniform/],
    ['picture', changing('pixelStorei', (name, value) => [name, name === 0x9240 ? 0 : value]), 'fail'],
    ['picture', changing('texImage2D', otherPicture), 'error', /quite different pixels/],
    ['samples', changing('renderbufferStorageMultisample', (...args) => args.with(1, 0)), 'fail'],
    ['depth', granting('depth: false'), 'error', /tests against a depth buffer/],
    ...(SOAKING ? [
      ['stripes', '', 'pass'],
      ['mistakes', '', 'pass', /its mode is not one of.*which did not link/],
      ['uploads', changing('pixelStorei', (name, value) => [name, name === 0x9241 ? 0 : value]), 'error', /quite different pixels/],
      ['opaque', granting('alpha: true'), 'fail'],
      ['depth', granting('premultipliedAlpha: false'), 'error', /premultipliedAlpha/],
      ['antialias', granting('antialias: false'), 'pass', /asked for antialiasing/],
    ] : []),
  ];
  const files = [];
  for (const [frame, beneath] of cases)
    files.push(await record('llvmpipe', `webgl-pages/requests.html?${frame}`, { beneath }));
  const runs = await checkAll(files);
  expect(runs.map(({ verdict }) => verdict)).toEqual(cases.map(([, , verdict]) => verdict));
  for (const [i, [, , , says]] of cases.entries()) {
    if (says) expect(JSON.stringify(runs[i])).toMatch(says);
    else expect(JSON.stringify(runs[i])).not.toMatch(/The browser|The page (asked|draws)/);
  }
});
