// toMatchRender in a project of its own, and what the recorder does for it.

import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { ROOT } from './host.js';
import { nestedEnvironment, resultsOf } from './nested-runs.js';
import { recorder, test } from './recording-support.ts';
import { glPage, gpuPage, html } from './snapshot-project/pages.js';
import { needStack, PLAYERS, playersWith, rasterproof } from './support.ts';

test.describe('in a project', () => {
  let project = '';
  test.beforeAll(() => {
    project = mkdtempSync(join(tmpdir(), 'rasterproof-'));
    cpSync(`${ROOT}e2e/snapshot-project`, project, { recursive: true });
    for (const name of ['dist', 'package.json'])
      cpSync(ROOT + name, join(project, 'node_modules/rasterproof', name), { recursive: true });
    for (const name of ['@playwright', 'pngjs'])
      symlinkSync(`${ROOT}node_modules/${name}`, join(project, 'node_modules', name));
  });
  test.afterAll(() => rmSync(project, { recursive: true, force: true }));

  const run = async () => {
    await needStack('swiftshader');
    const cli = `${ROOT}node_modules/@playwright/test/cli.js`;
    const options = {
      cwd: project,
      env: await nestedEnvironment(),
      encoding: 'utf8',
      maxBuffer: 1e8,
    };
    return resultsOf(spawnSync(process.execPath, [cli, 'test', '--reporter=json'], options));
  };

  test('its own tests pass, but for the one that meets a missing baseline', async () => {
    const results = Object.entries(await run());
    const failed = results.filter(([, [first]]) => first.status !== 'passed');
    expect(results.length).toBeGreaterThan(20);
    expect(
      failed.map(([name, tries]) => [
        name,
        tries.map(({ errors }) => errors.map(({ message }) => message)),
      ]),
    ).toEqual([
      [
        expect.stringContaining('must fail'),
        [
          [
            expect.stringMatching(/first\.png, writing actual.*files\.spec\.js:\d+/s),
            expect.stringContaining('no element matches'),
            expect.stringContaining('the end was reached'),
          ],
        ],
      ],
    ]);
  });
});

/** Of the page's one canvas, after a recording, whose own errors must not count. */
const problemsIn = (page) =>
  page.evaluate(async () => {
    const { driver } = window.rasterproof;
    const [context] = driver.survey().contexts;
    await driver.holdShown(context);
    return (await driver.problems(context)).map(({ name, message }) => `${name}: ${message}`);
  });

const GL_PROBLEMS = [
  [glPage('app.gl.enable(7); window.taken = app.gl.getError(); app.draw(0.4)'), []],
  [
    glPage('app.draw(0.4); app.gl.enable(7); app.gl.getError()'),
    [/^api-error: enable raised INVALID_ENUM$/],
  ],
  [
    glPage(`const { gl } = app; gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 2, 2, 0, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(3));
      gl.getError(); app.draw(0.4)`),
    [/^api-error: texImage2D raised INVALID_OPERATION$/],
  ],
  [
    glPage(`window.helper = webGl({ canvas: new OffscreenCanvas(4, 4), color: 'vec4(shadow)' });
      helper.draw(0.4); app.draw(0.4)`),
    [/^shader-error: .*shadow/s],
  ],
  [glPage('app.gl.getParameter(7); app.draw(0.4)'), [/^api-error: .* INVALID_ENUM$/]],
  [
    glPage('loop(() => { app.draw(0.4); app.gl.viewport(0, 0, -1, 0); })'),
    [/viewport raised INVALID_VALUE/],
  ],
  [
    glPage('app.gl.enableVertexAttribArray(-1); app.draw(0.4)', { color: 'vec4(shadow)' }),
    [/^shader-error: a fragment shader does not compile:\nline 4: .*shadow/],
  ],
  [
    glPage('app.gl.linkProgram(app.gl.createProgram()); app.draw(0.4)'),
    [/^shader-error: a program does not link/],
  ],
];
const INVALID_BUFFER = 'app.device.createBuffer({ size: 4, usage: 0 })';
const GPU_PROBLEMS = [
  [gpuPage(), []],
  [gpuPage(`app.draw(0.4); ${INVALID_BUFFER}`), [/^api-error: .*usage/is]],
  [
    gpuPage(`app.device.pushErrorScope('validation'); ${INVALID_BUFFER};
      if (await app.device.popErrorScope()) app.draw(0.4)`),
    [/^api-error: .*usage/is],
  ],
  [
    gpuPage(`const compute = { module: app.module, entryPoint: 'absent' };
      await app.device.createComputePipelineAsync({ layout: 'auto', compute }).catch(() => app.draw(0.4))`),
    [/^api-error: .*absent/s],
  ],
  [gpuPage('app.draw(0.4)', { color: 'vec4f(shadow)' }), [/^shader-error: .*\nline 5: .*shadow/]],
];

for (const [api, stacks, cases] of [
  ['WebGL', PLAYERS, GL_PROBLEMS],
  ['WebGPU', playersWith('webgpu'), GPU_PROBLEMS],
]) {
  for (const stack of stacks) {
    test(`${stack}: the recorder keeps what ${api} held against the page`, async ({ open }) => {
      for (const [source, expected] of cases) {
        const page = await open(stack, source);
        const matchers = expected.map((pattern) => expect.stringMatching(pattern));
        expect.soft(await problemsIn(page), source.slice(-200)).toEqual(matchers);
        expect([undefined, 0x500]).toContain(await page.evaluate('window.taken'));
        await page.close();
      }
    });
  }
}

test('an error in a scope that stays open counts, and the page can still pop it', async ({
  open,
}) => {
  const push = (filter) => `app.device.pushErrorScope('${filter}')`;
  const script = `${push('validation')}; ${push('internal')}; ${INVALID_BUFFER}; app.draw(0.4)`;
  const page = await open('swiftshader', gpuPage(script));
  expect(await problemsIn(page)).toEqual([expect.stringMatching(/^api-error: .*usage/is)]);
  const pop = () => page.evaluate('app.device.popErrorScope().then((error) => error?.message)');
  expect([await pop(), await pop()]).toEqual([undefined, expect.stringMatching(/usage/i)]);
});

test('a canvas that was shown is blank as a source, as it is without the recorder', async ({
  open,
}) => {
  const script = `app.draw(0.4);
    for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
    const flat = new OffscreenCanvas(32, 32).getContext('2d');
    const { gl } = webGl({ canvas: new OffscreenCanvas(1, 1) });
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    const readers = {
      flat() {
        flat.drawImage(app.canvas, 0, 0);
        return flat.getImageData(0, 0, 1, 1).data;
      },
      upload() {
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, app.canvas);
        gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
        const pixel = new Uint8Array(4);
        gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
        return pixel;
      },
    };
    window.blues = [readers[reader]()[2], (app.draw(0.4), readers[reader]()[2])]`;
  for (const reader of ['flat', 'upload']) {
    const page = await open('swiftshader', glPage(`const reader = '${reader}'; ${script}`));
    expect(await page.evaluate('window.blues'), reader).toEqual([0, 255]);
  }
});

test('a seed and a clock hold for all that a page reads', async ({ shared, site }) => {
  const browser = await shared.browserOf('swiftshader');
  const { startRecording } = await recorder();
  const readWith = async (options) => {
    const page = await browser.newPage();
    await startRecording(page, options);
    await page.goto(site.urlOf(html('')));
    const read = await page.evaluate(async () => ({
      stamps: [await new Promise(requestAnimationFrame), await new Promise(requestAnimationFrame)],
      random: Array.from({ length: 1000 }, Math.random),
      times: [
        performance.now(),
        document.timeline.currentTime,
        Date.now() - performance.timeOrigin,
      ],
      dates: [
        new Date().toISOString(),
        +new Date(7),
        new (class extends Date {})() instanceof Date,
      ],
    }));
    await page.close();
    return read;
  };
  const first = await readWith({ seed: 0, clock: 1500 });
  expect(first.times).toEqual([1500, 1500, 1500]);
  expect(first.dates).toEqual(['2025-01-01T12:00:01.500Z', 7, true]);
  expect(first.stamps.map(Math.fround)).toEqual([1500, 1500]);
  expect(first.stamps[1]).toBeGreaterThan(first.stamps[0]);
  expect(new Set(first.random.map((value) => Math.floor(value * 50))).size).toBe(50);
  expect(await readWith({ seed: 0, clock: 1500 })).toEqual(first);
  expect((await readWith({ seed: 1 })).random[0]).not.toBe(first.random[0]);
  for (const [options, cause] of [
    [{ seed: 0.5 }, 'seed must be a whole number'],
    [{ clock: null }, 'clock must be'],
    [{ sead: 1 }, 'no option "sead"'],
  ])
    await expect(startRecording({ addInitScript() {} }, options)).rejects.toThrow(cause);
});

test("it records under Playwright's clock, even if that came first", async ({ shared, site }) => {
  const page = await (await shared.browserOf('swiftshader')).newPage();
  const { startRecording, recordFrame } = await recorder();
  await page.clock.pauseAt(Date.now() + 1e7);
  await startRecording(page);
  await page.goto(site.urlOf(glPage('loop(() => app.draw(0.4))')));
  await page.clock.runFor(100);
  expect((await recordFrame(page)).length).toBeGreaterThan(0);
  await page.close();
});

test('record takes --seed and --clock', async ({ site }) => {
  await needStack('swiftshader');
  const out = test.info().outputPath('frame.rprec');
  const { status, stderr } = await rasterproof([
    ...['record', site.urlOf(glPage('window.first = Math.random(); app.draw(0.4)')), '--out', out],
    ...['--stack', 'swiftshader', '--seed', '0', '--clock', '12.5'],
    ...['--wait-for', 'performance.now() === 12.5 && first === 0x92ca2f0e / 2 ** 32'],
  ]);
  expect(status, stderr).toBe(0);
  expect(readFileSync(out).length).toBeGreaterThan(0);
});
