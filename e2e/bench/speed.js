// The reference's speed, beside software GPUs and three-mesh-bvh.

import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { withDriver } from '../../dist/node/internals.js';
import { nativeEnvironment } from '../../web/tools/toolchain.js';
import { callIn, ROOT, withHostedPage } from '../host.js';
import { median } from './timing.js';
import { spheres } from './workload.js';

const [HD, UHD] = [
  [1920, 1080],
  [3840, 2160],
];
const MB = 1e6;

/** Each measurement has a browser of its own. */
const measure = (stack, name, ...args) =>
  withHostedPage(stack, (page) => callIn(page, 'bench/in-page.js', name, ...args));
const row = (peer, target, timed) => ({
  peer,
  ratio: timed.peerMs / timed.oursMs,
  target,
  ...timed,
});

async function againstGpus(stacks, triangles, step, target) {
  const [rows, figures] = [[], []];
  for (const stack of stacks) {
    const profile = await withDriver(
      { stack, api: 'webgl2', timeout: 120 },
      ({ devices }) => devices[0].profile,
    );
    rows.push(row(stack, target, await measure(stack, 'againstGpu', triangles, profile, step)));
    const lean = await measure(stack, 'againstGpu', triangles, profile, step, true);
    figures.push(row(`${stack} without vertex colours`, null, lean));
  }
  return { rows, figures };
}

async function scaling() {
  const figures = [];
  const add = (what, value, unit) => figures.push({ what, value, unit });
  add(
    'a plain write of both 1080p buffers',
    (await measure('swiftshader', 'alone', '10k', HD, 'fillBuffers')).ms,
    'ms',
  );
  for (const triangles of ['10k', '1m']) {
    add(
      `${triangles} triangles at 1080p, one thread`,
      (await measure('swiftshader', 'alone', triangles, HD, 'rasterize', 1)).ms,
      'ms',
    );
  }
  for (const [triangles, size] of [
    ['10k', HD],
    ['1m', HD],
    ['10m', HD],
    ['10k', UHD],
    ['1m', UHD],
    ['10m', UHD],
  ]) {
    const { ms, heapBytes } = await measure('swiftshader', 'alone', triangles, size, 'rasterize');
    add(`${triangles} triangles at ${size[1]}p, all threads`, ms, 'ms');
    if (triangles !== '10k')
      add('  its peak WASM memory, the scene included', heapBytes / MB, 'MB');
  }
  const wasm = readFileSync(`${ROOT}build/wasm/rasterproof-threads.wasm`);
  add('the WASM module', wasm.length / MB, 'MB');
  add('  gzipped', gzipSync(wasm).length / MB, 'MB');
  return { figures };
}

function verifyByStage() {
  const source = {
    entry: 'spheres.json',
    files: new Map([['spheres.json', new TextEncoder().encode(spheres('1m'))]]),
  };
  return withDriver({ stack: 'swiftshader', api: 'webgl2', timeout: 600 }, async (driver) => {
    await driver.load(source);
    const runs = [];
    for (let round = 0; round < 4; round++)
      runs.push(await driver.run('verify', { api: 'webgl2', tick: 0, pixels: [] }));
    if (runs.some(({ judged }) => judged.verdict !== 'pass'))
      throw new Error('the scene does not verify');
    const steps = Object.keys(runs[0].stepsMs);
    const msOf = (names) =>
      median(runs.slice(1).map(({ stepsMs }) => names.reduce((ms, name) => ms + stepsMs[name], 0)));
    const oursMs = msOf(steps.filter((name) => name.startsWith('Judging')));
    return {
      rows: [row('swiftshader', 1, { oursMs, peerMs: msOf(['Drawing on the GPU']) })],
      figures: steps.map((what) => ({ what, value: msOf([what]), unit: 'ms' })),
    };
  });
}

/** Each row has twice the layers of its peer, and so should take about twice as long. */
async function overdraw() {
  const counts = [150, 300, 600, 1200, 2400];
  const times = await measure('swiftshader', 'overdraw', counts);
  const timed = (i) => ({ layers: counts[i + 1], oursMs: times[i + 1], peerMs: times[i] });
  return { rows: counts.slice(1).map((_, i) => row('half the layers', 1 / 3, timed(i))) };
}

function nativeRays() {
  const env = nativeEnvironment();
  const folder = mkdtempSync(join(tmpdir(), 'rasterproof-'));
  const run = (program, ...args) => {
    const { status, stdout } = spawnSync(program, args, {
      cwd: ROOT,
      env,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    if (status !== 0) throw new Error(`${program} failed\n${stdout}`);
    return stdout;
  };
  try {
    run(
      'cmake',
      '-B',
      'build/release',
      '-G',
      'Ninja',
      '-DCMAKE_CXX_COMPILER=clang++',
      '-DCMAKE_BUILD_TYPE=Release',
      '-DRASTERPROOF_SANITIZE=OFF',
    );
    run('cmake', '--build', 'build/release', '--target', 'rasterproof-rays');
    writeFileSync(join(folder, 'spheres.json'), spheres('1m'));
    const { oursMs, embreeMs } = JSON.parse(
      run(`${ROOT}build/release/rasterproof-rays`, join(folder, 'spheres.json')),
    );
    if (embreeMs) return { rows: [row('embree', null, { oursMs, peerMs: embreeMs, threads: 1 })] };
    return {
      figures: [
        { what: 'primary rays on one thread; Embree is not installed', value: oursMs, unit: 'ms' },
      ],
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const BOTH = ['swiftshader', 'llvmpipe'];

export const SPEED = {
  'raster-10k': () => againstGpus(BOTH, '10k', 'rasterize', 4),
  'raster-1m': () => againstGpus(BOTH, '1m', 'rasterize', 8),
  'rays-1m': async () => ({
    rows: [row('three-mesh-bvh', 10, await measure('swiftshader', 'againstMeshBvh', 'castRays'))],
  }),
  'bvh-build-1m': async () => ({
    rows: [row('three-mesh-bvh', 3, await measure('swiftshader', 'againstMeshBvh', 'buildBvh'))],
  }),
  'judge-1080p': () => againstGpus(['swiftshader'], '1m', 'judge', 4),
  'native-rays-1m': nativeRays,
  scaling,
  overdraw,
  'verify-1m': verifyByStage,
};
