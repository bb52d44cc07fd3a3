// The ways to make a recording: the command, the library and the plain script.

import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { decode } from 'fast-png';
import { ROOT } from './host.js';
import { checkAll, recorder, saveFrame, test } from './recording-support.ts';
import { gpuPage } from './snapshot-project/pages.js';
import { everyNth, needStack, rasterproof } from './support.ts';

const script = (code) => `<script>
  function fill(canvas, ...color) {
    const gl = canvas.getContext('webgl2', { antialias: false });
    gl.clearColor(...color, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
    return gl;
  }
  ${code};
</script>`;
const canvas = (id, width) => `<canvas id="${id}" width="${width}" height="8"></canvas>`;
const RED_PAGE = canvas('a', 8) + script('fill(a, 1, 0, 0)');
const LOSE = "fill(a, 1, 0, 0).getExtension('WEBGL_lose_context').loseContext()";

async function imageOf(file) {
  const out = `${file}.out`;
  expect(await rasterproof(['render', file, '--out', out])).toMatchObject({ status: 0 });
  const { width, data } = decode(readFileSync(`${out}/image.png`));
  return { width, first: [...data.subarray(0, 4)] };
}

async function recordFile(html, ...flags) {
  await needStack('swiftshader');
  const [page, file] = ['a page #1.html', 'frame.rprec'].map((name) =>
    test.info().outputPath(name),
  );
  writeFileSync(page, html);
  const words = ['record', page, '--out', file, '--stack', 'swiftshader', ...flags];
  return { ...(await rasterproof(words)), file };
}

test('record serves a file with its folder, sets the viewport and waits', async () => {
  writeFileSync(
    test.info().outputPath('late.js'),
    `let blue = 0;
    b.width = innerWidth;
    (function frame() { fill(a, 1, 0, 0); fill(b, 0, 0, blue); requestAnimationFrame(frame); })();
    setTimeout(() => { blue = 1; window.app = { ready: true }; }, 500);`,
  );
  const { status, stderr, file } = await recordFile(
    `${canvas('a', 8)}${canvas('b', 8)}${script('')}<script src="late.js"></script>`,
    ...['--size', '640x200', '--canvas', '#b', '--wait-for', 'app.ready;'],
  );
  expect(status, stderr).toBe(0);
  expect(await imageOf(file)).toEqual({ width: 640, first: [0, 0, 255, 255] });
});

for (const [name, html, flags, status, message] of [
  ['no canvas', script('missing()'), [], 2, /missing is not defined.*has no canvas/s],
  ['an endless script', script('for (;;);'), [], 3, /timed out after 2 s waiting .* to load/],
  ...everyNth(2, [
    ['a wait in vain', RED_PAGE, ['--wait-for', 'window.no'], 3, /timed out .*"window.no"/],
    ['a lost context', canvas('a', 8) + script(LOSE), [], 3, /context was lost/],
    ['an expression that throws', RED_PAGE, ['--wait-for', 'no.such'], 2, /no is not defined/],
  ]),
]) {
  test(`record says so and writes nothing, given ${name}`, async () => {
    // The limit is short only where the page is certain to reach it.
    const seconds = name === 'an endless script' ? '2' : '8';
    const ended = await recordFile(html, '--timeout', seconds, ...flags);
    expect(ended).toMatchObject({ status, stderr: expect.stringMatching(message) });
    expect(readdirSync(test.info().outputPath())).toEqual(['a page #1.html']);
  });
}

test('record says that a page did not load', async ({ site }) => {
  await needStack('swiftshader');
  const out = test.info().outputPath('frame.rprec');
  expect(
    await rasterproof([
      'record',
      site.urlOf('absent.html'),
      '--out',
      out,
      '--stack',
      'swiftshader',
    ]),
  ).toMatchObject({ status: 3, stderr: expect.stringMatching(/status 404.*did not load/s) });
  expect(existsSync(out)).toBe(false);
});

test('record refuses bad usage before it starts a browser', async () => {
  const folder = test.info().outputPath();
  writeFileSync(`${folder}/page.html`, RED_PAGE);
  for (const [words, message] of [
    [['absent.html', '--out', 'a.rprec'], 'no such file'],
    [['page.html', '--out', './page.html'], 'is the page itself'],
    [['page.html', '--out', '.'], 'does not name a file'],
    [['page.html', '--out', 'a.rprec', '--size', '0x5'], '--size'],
    [['page.html', '--out', 'a.rprec', '--wait-for', 'a ==='], 'not a JavaScript expression'],
  ]) {
    expect(
      await rasterproof(['record', ...words], { RASTERPROOF_CHROMIUM: '/absent' }, folder),
    ).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  }
  expect(readFileSync(`${folder}/page.html`, 'utf8')).toBe(RED_PAGE);
});

test('recordFrame says why a page has no frame', async ({ open }) => {
  const { recordFrame } = await recorder();
  const page = await open(
    'swiftshader',
    ['flat', 'idle', 'a'].map((id) => canvas(id, 8)).join('') +
      script(`flat.getContext('2d'); idle.getContext('webgl'); ${LOSE}; window.ready = true`),
  );
  for (const [selector, message] of [
    ['#absent', 'the page has no canvas that matches "#absent"'],
    ['#flat', 'has a WebGL or WebGPU context'],
    ['#idle', 'never drew'],
    ['#a', 'context was lost'],
    ['##', 'is not a CSS selector'],
  ])
    await expect(recordFrame(page, { canvas: selector, timeout: 1500 })).rejects.toThrow(message);
  const bare = await open('swiftshader', RED_PAGE, { recorded: false, waitFor: 'true' });
  await expect(recordFrame(bare, { timeout: 1500 })).rejects.toThrow('call startRecording');
});

test('a canvas outside the document is recorded through its copy on a 2D canvas', async ({
  open,
}) => {
  const page = await open(
    'swiftshader',
    `<p id="host"></p>${script(`
      host.attachShadow({ mode: 'open' }).innerHTML = '${canvas('flat', 16)}';
      const flat = host.shadowRoot.firstChild.getContext('2d');
      const source = fill(flat.canvas.cloneNode(), 0, 1, 0).canvas;
      window.ready = true`)}`,
  );
  const { recordFrame } = await recorder();
  await expect(recordFrame(page, { timeout: 1500 })).rejects.toThrow('outside the document');
  await page.evaluate('flat.drawImage(source, 0, 0)');
  expect(await imageOf(await saveFrame(page))).toEqual({ width: 16, first: [0, 255, 0, 255] });
  await page.evaluate('flat.fillRect(3, 3, 1, 1)');
  await expect(saveFrame(page)).rejects.toThrow('does not show exactly');
});

test('so is a WebGPU canvas, unless the browser copies nothing of it', async ({ open }) => {
  const source = gpuPage(`const flat = app.canvas.cloneNode().getContext('2d');
    app.canvas.replaceWith(flat.canvas);
    app.draw(0.4);
    flat.drawImage(app.canvas, 0, 0)`);
  const page = await open('swiftshader', source, { showsWebGpu: true });
  expect(await imageOf(await saveFrame(page))).toEqual({ width: 32, first: [0, 0, 255, 255] });
  const beneath = `for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D])
    prototype.drawImage = () => {}`;
  const blank = await open('swiftshader', source, { showsWebGpu: true, beneath });
  await expect(saveFrame(blank)).rejects.toThrow('a blank copy');
});

test('a context records the first canvas, or one in a shadow tree or an iframe', async ({
  shared,
  site,
}) => {
  const context = await (await shared.browserOf('swiftshader')).newContext();
  await (await recorder()).startRecording(context);
  const page = await context.newPage();
  const inner = site.urlOf(canvas('inner', 24) + script('fill(inner, 0, 1, 1)'));
  await page.goto(
    site.urlOf(
      `${canvas('unused', 4)}${canvas('a', 8)}<p id="host"></p><iframe src="${inner}"></iframe>${script(`
        fill(document.createElement('canvas'), 1, 1, 1);
        host.attachShadow({ mode: 'open' }).innerHTML = '${canvas('b', 16)}';
        fill(host.shadowRoot.firstChild.transferControlToOffscreen(), 0, 1, 0);
        fill(a, 1, 0, 0)`)}`,
    ),
  );
  const files = await Promise.all([undefined, '#host', '#inner'].map((id) => saveFrame(page, id)));
  await context.close();
  expect(await Promise.all(files.map(imageOf))).toEqual([
    { width: 8, first: [255, 0, 0, 255] },
    { width: 16, first: [0, 255, 0, 255] },
    { width: 24, first: [0, 255, 255, 255] },
  ]);
});

test('the plain script downloads a frame that passes', async ({ open }) => {
  const html = readFileSync(`${ROOT}e2e/pages/plain-webgl.html`, 'utf8');
  const page = await open(
    'swiftshader',
    `<base href="/e2e/pages/"><script src="/dist/recorder.js"></script>${html}`,
    { recorded: false },
  );
  const [download] = await Promise.all([
    page.waitForEvent('download', { timeout: 0 }),
    page.evaluate(() => window.rasterproof.save({ name: 'mine.rprec' })),
  ]);
  const file = test.info().outputPath(download.suggestedFilename());
  await download.saveAs(file);
  expect(await checkAll([file])).toMatchObject([
    { scene: expect.stringMatching(/mine\.rprec$/), verdict: 'pass', adapter: { software: true } },
  ]);
});
