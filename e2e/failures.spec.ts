// What goes wrong around a verdict: browsers, devices, signals and the server's bounds.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer, get } from 'node:http';
import { dirname } from 'node:path';
import { expect } from '@playwright/test';
import { findBrowser } from '../web/tools/find-browser.js';
import { internals, inWorker, test } from './page-support.ts';
import { BIN, everyNth, needStack, rasterproof } from './support.ts';

const SWIFTSHADER = ['--stack', 'swiftshader'];

function saved(name, contents, options = {}) {
  writeFileSync(test.info().outputPath(name), contents, options);
  return test.info().outputPath(name);
}

function processes() {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], {
    encoding: 'utf8',
  })
    .trim()
    .split('\n');
  return lines
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([id, parent, , ...words]) => ({ id: Number(id), parent: Number(parent), words }));
}

function descendantsOf(id, all = processes()) {
  return all
    .filter(({ parent }) => parent === id)
    .flatMap((child) => [child, ...descendantsOf(child.id, all)]);
}

/** Starts the command, and lets `interfere` act on its processes once it has reported a first run. */
async function interrupted(args, interfere) {
  const child = spawn(process.execPath, [BIN, 'verify', ...args, '--json']);
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output))
    child[name].on('data', (text) => {
      output[name] += text;
    });
  await expect.poll(() => output.stderr, { intervals: [10] }).toContain(': pass');
  const started = descendantsOf(child.pid);
  const closed = once(child, 'close');
  interfere(started, child);
  const [status] = await closed;
  await expect
    .poll(() => processes().filter(({ id }) => started.some((each) => each.id === id)))
    .toEqual([]);
  return { status, ...output };
}

const SLOW = [
  'coplanar',
  'dense-mesh',
  'slivers',
  '--size',
  '900x900',
  ...SWIFTSHADER,
  '--api',
  'webgpu',
];
const signal = (name, matches) => (started) =>
  process.kill(started.find(({ words }) => matches(words.join(' '))).id, name);

for (const [what, interfere, extra] of [
  [
    'a killed browser',
    signal(
      'SIGKILL',
      (words) => words.includes('--remote-debugging') && !words.includes('--type='),
    ),
    [],
  ],
  [
    'a browser that hangs',
    (started) =>
      started
        .filter(({ words }) => words.includes('--type=renderer'))
        .map(({ id }) => process.kill(id, 'SIGSTOP')),
    ['--timeout', '30'],
  ],
]) {
  test(`${what} is an error, and the other scenes keep their results`, async () => {
    await needStack('swiftshader');
    const { status, stdout, stderr } = await interrupted([...SLOW, ...extra], interfere);
    expect(JSON.parse(stdout).runs).toMatchObject([
      { verdict: 'pass' },
      { verdict: 'error', reason: expect.stringContaining('the browser stopped') },
      { verdict: 'pass' },
    ]);
    expect(stderr).not.toMatch(/\n\s+at /);
    expect(status).toBe(3);
  });
}

for (const [stack, name, expected] of [
  ['swiftshader', 'SIGTERM', 143],
  ['firefox', 'SIGINT', 130],
]) {
  test(`${stack}: ${name} leaves no browser behind, and no earlier pass`, async () => {
    await needStack(stack);
    const out = test.info().outputPath('out');
    mkdirSync(out);
    saved('out/report.json', '{"verdict": "pass"}');
    const { status, stderr } = await interrupted(['--stack', stack, '--out', out], (_, child) =>
      child.kill(name),
    );
    expect(status).toBe(expected);
    expect(stderr).not.toMatch(/\n\s+at /);
    expect(readdirSync(out).filter((name) => name !== 'runs')).toEqual([]);
  });
}

test('a closed pipe ends the run, and its browser', async () => {
  await needStack('swiftshader');
  const { status } = await interrupted(SWIFTSHADER, (_, child) => child.stderr.destroy());
  expect(status).toBe(141);
});

test('no adapter is an error with status 3', async () => {
  await needStack('swiftshader');
  const script = `#!/bin/sh\nexec "${findBrowser('chromium')}" "$@" --use-gl=disabled --disable-gpu --disable-software-rasterizer\n`;
  const env = { RASTERPROOF_CHROMIUM: saved('browser.sh', script, { mode: 0o755 }) };
  for (const command of [['verify', 'two-boxes'], ['calibrate'], ['probes']]) {
    expect(await rasterproof([...command, '--stack', 'llvmpipe'], env)).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('no adapter'),
    });
  }
});

/** Each goes wrong once, after `armed` is set. */
const MISHAPS = [
  [
    'webgpu',
    'WebGPU reported an error',
    'GPURenderPassEncoder',
    'drawIndexed',
    'return real.call(this, 1e9)',
  ],
  ['webgpu', 'device was lost', 'GPUDevice', 'createCommandEncoder', 'this.destroy()'],
  [
    'webgpu',
    'out of memory',
    'GPUDevice',
    'popErrorScope',
    "return real.call(this).then(() => new GPUOutOfMemoryError('no room'))",
  ],
  ['webgl2', 'out of memory', 'WebGL2RenderingContext', 'getError', 'return this.OUT_OF_MEMORY'],
  [
    'webgl2',
    'context was lost',
    'WebGL2RenderingContext',
    'drawElements',
    "this.getExtension('WEBGL_lose_context').loseContext()",
  ],
];
const mishap = (type, method, body) => `{ const real = ${type}.prototype.${method};
  ${type}.prototype.${method} = function (...all) { if (self.armed) { self.armed = false; ${body}; } return real.apply(this, all); }; }`;

for (const [api, reason, ...patch] of MISHAPS) {
  test(`${api}: "${reason}" is an error, and the next run recovers`, async ({ bench }) => {
    await inWorker(bench, mishap(...patch));
    await bench.open(`#v=1&api=${api}`);
    await bench.page
      .workers()
      .find((worker) => worker.url().includes('engine'))
      .evaluate('self.armed = true');
    await bench.press('Verify');
    await bench.expectVerdict('error');
    await expect(bench.verdict).toContainText(reason);
    await bench.press('Verify');
    await bench.expectVerdict('pass');
  });
}

test('a GPU process that dies in mid-run gives status 3', async () => {
  await needStack('swiftshader');
  const args = ['two-boxes', 'dense-mesh', '--size', '900x900', ...SWIFTSHADER, '--api', 'webgpu'];
  const { status, stdout } = await interrupted(
    args,
    signal('SIGKILL', (words) => words.includes('--type=gpu-process')),
  );
  expect(JSON.parse(stdout).runs.map(({ verdict }) => verdict)).not.toContain('fail');
  expect(JSON.parse(stdout).runs[1]).toMatchObject({
    verdict: 'error',
    reason: expect.stringContaining('lost'),
  });
  expect(status).toBe(3);
});

test('a report replaces the old one in one step', async () => {
  const out = test.info().outputPath();
  const old = statSync(saved('color.npy', 'old')).ino;
  await rasterproof(['render', 'two-boxes', '--out', out]);
  expect(statSync(`${out}/color.npy`).ino).not.toBe(old);
  expect(readdirSync(out).filter((name) => name.endsWith('.tmp'))).toEqual([]);
});

test('serve listens on loopback, and gives nothing outside its own files', async () => {
  const server = await (await internals()).servePage(0);
  const { hostname, port } = new URL(server.url);
  const statusOf = async (path) =>
    (await once(get({ hostname, port, path }), 'response'))[0].resume().statusCode;
  expect(server.address).toBe('127.0.0.1');
  expect(await statusOf('/index.html')).toBe(200);
  for (const path of [
    '/../node/cli.js',
    '/..%2f..%2fpackage.json',
    '/%2e%2e/%2e%2e/package.json',
    '/..\\..\\package.json',
    '/%',
    '/exchange-0/0',
  ])
    expect(await statusOf(path), path).toBe(404);
  server.close();
});

test('serve outlives a rebuild of its page', async () => {
  const folder = dirname(saved('old.js', 'old'));
  const server = await (await internals()).servePage(0, undefined, folder);
  rmSync(`${folder}/old.js`);
  saved('new.js', 'new');
  expect((await fetch(`${server.url}old.js`)).status).toBe(404);
  expect(await (await fetch(`${server.url}new.js`)).text()).toBe('new');
  server.close();
});

test("a model's URIs cause no request", async () => {
  let requests = 0;
  const server = createServer((_, response) => response.end(String(requests++)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/a`;
  const render = (file) => rasterproof(['render', file, '--out', test.info().outputPath('out')]);
  const gltf = {
    asset: { version: '2.0' },
    images: [{ uri: `${url}.png` }],
    buffers: [{ uri: `${url}.bin`, byteLength: 4 }],
  };
  expect(await render(saved('a.gltf', JSON.stringify(gltf)))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('nothing is downloaded'),
  });
  expect(
    await render(saved('a.obj', `mtllib ${url}.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3`)),
  ).toMatchObject({ status: 0 });
  server.close();
  expect(requests).toBe(0);
});

const HOSTILE = '=<img src=x onerror=alert(1)>|*';

test('a name stays text in the page and in every file', async ({ bench }) => {
  const file = saved(`${HOSTILE}.obj`, 'mtllib <b>.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3');
  await bench.open();
  await bench.page.locator('#files').setInputFiles(file);
  await expect(bench.page.locator('#scene')).toContainText(HOSTILE);
  await expect(bench.page.locator('main')).toContainText('"<b>.mtl" was not found');
  await expect(bench.page.locator('main img[src=x], main b')).toHaveCount(0);

  const out = test.info().outputPath('out');
  await rasterproof([
    'verify',
    file,
    ...SWIFTSHADER,
    '--api',
    'webgl2',
    '--size',
    '64x64',
    '--out',
    out,
  ]);
  await rasterproof(['merge', out, '--out', `${out}/merged`]);
  for (const name of ['report.html', 'junit.xml', 'merged/report.html']) {
    expect(readFileSync(`${out}/${name}`, 'utf8')).toContain('&#60;img src=x');
    expect(readFileSync(`${out}/${name}`, 'utf8')).not.toContain('<img src=x');
  }
  expect(readFileSync(`${out}/merged/report.md`, 'utf8')).toContain(
    '\\<img src=x onerror=alert(1)\\>\\|\\*',
  );
});

for (const stack of everyNth(2, ['swiftshader', 'llvmpipe'])) {
  test(`${stack}: hard geometry is judged rightly, and a fault beside it still fails`, async () => {
    await needStack(stack);
    const mesh = (...positions) => ({ shape: { type: 'mesh', positions } });
    const hard = {
      'zero-area': [
        mesh([0, 0, -2], [1, 1, -2], [2, 2, -2]),
        mesh([0, 0, -2], [0, 0, -2], [0, 0, -2]),
      ],
      'w-zero': [
        mesh([0, -1, 0], [-1, -1, -4], [1, -1, -4]),
        mesh([0, 0, 0], [1, 1, -3], [1, 0, -3]),
      ],
      'w-tiny': [
        mesh([0.5, 1, -1e-30], [-1, 1, -4], [1, 1, -4]),
        mesh([-1, 0, 1e-7], [-1, 1, -4], [-1, -1, -4]),
      ],
      huge: [
        mesh([-1e5, -1e5, -8], [1e5, -1e5, -8], [0, 1e5, -8]),
        mesh([1e14, 0, -3], [2e14, 0, -3], [1e14, 1e14, -3]),
      ],
    };
    const camera = {
      type: 'perspective',
      eye: [0, 0, 0],
      target: [0, 0, -1],
      fovYDegrees: 60,
      near: 0.5,
      far: 20,
    };
    const ball = { shape: { type: 'sphere', radius: 0.5 }, position: [0, 0, -3] };
    const files = Object.entries(hard).map(([name, objects]) =>
      saved(
        `${name}.json`,
        JSON.stringify({ formatVersion: 1, size: [96, 96], camera, objects: [ball, ...objects] }),
      ),
    );
    const runs = async (...more) =>
      (await rasterproof(['verify', ...files, '--stack', stack, '--json', ...more])).report.runs;
    for (const { scene, verdict, gates } of await runs()) {
      // SwiftShader really gets the depth of a triangle with a corner at w = 0 wrong, and by far.
      const drawnWrongly = stack === 'swiftshader' && /w-(zero|tiny)\.json$/.test(scene);
      expect([verdict, gates.exact.maxDepthError > 0.1], scene).toEqual([
        drawnWrongly ? 'fail' : 'pass',
        drawnWrongly,
      ]);
    }
    for (const { scene, verdict } of await runs('--fault', 'pixel-offset=0.25'))
      expect(verdict, scene).toBe('fail');
  });
}
