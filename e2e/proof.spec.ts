// What must not pass, what must not raise a false alarm, and the reason given for each.

import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { callIn } from './host.js';
import { inWorker, test } from './page-support.ts';
import { CASES, needStack, rasterproof, SCENES } from './support.ts';

const SWIFTSHADER = ['--stack', 'swiftshader'];

function sceneFile(name, scene) {
  const file = test.info().outputPath(`${name}.json`);
  writeFileSync(file, JSON.stringify({ formatVersion: 1, ...scene }));
  return file;
}

function floor(halfWidth, fromZ, toZ) {
  const positions = [fromZ, toZ].flatMap((z) => [
    [-halfWidth, 0, z],
    [halfWidth, 0, z],
  ]);
  return {
    shape: {
      type: 'mesh',
      positions,
      triangles: [
        [0, 2, 1],
        [1, 2, 3],
      ],
    },
  };
}

const camera = (eye, target) => ({
  type: 'perspective',
  eye,
  target,
  fovYDegrees: 55,
  near: 0.1,
  far: 900,
});

test('the shared captures pass if they are right, and only then', async () => {
  test.skip(!existsSync(CASES), 'the shared cases are not beside this checkout');
  const names = readdirSync(`${CASES}captures`);
  const { report } = await rasterproof([
    'check',
    ...names.map((name) => `${CASES}captures/${name}`),
    '--json',
  ]);
  expect(names.filter((_, i) => report.runs[i].verdict === 'pass')).toEqual(
    names.filter((name) => name.startsWith('right-')),
  );
  expect(report.runs.every(({ gates }) => gates)).toBe(true);
});

test('SwiftShader passes with clipped slivers, and its own defects are named', async () => {
  await needStack('swiftshader');
  const slivers = JSON.parse(readFileSync(`${SCENES}slivers.json`, 'utf8'));
  const files = [
    ...[
      ...[1.1, 2.9, 4.6].map((angle) => [4 * Math.sin(angle), 0.3, 4 * Math.cos(angle)]),
      // From these, a clipped sliver's snapped planes extrapolate far outside its colours.
      [1.9614412925692892, 3.268, 1.2136408265232828],
      [-1.304672472371434, -0.2280000000000002, 3.7743669323260303],
    ].map((eye, index) =>
      sceneFile(`slivers-${index}`, { ...slivers, camera: { ...slivers.camera, eye } }),
    ),
    sceneFile('level', {
      size: [80, 60],
      camera: camera([0, 1.5, 0], [0, 1.5, -1]),
      objects: [floor(8, -12, 0)],
    }),
    sceneFile('huge', {
      size: [80, 60],
      camera: camera([2, 1.5, 6], [0, 1, 0]),
      objects: [
        { shape: { type: 'box', size: [2, 2, 2] }, position: [0, 1, 0] },
        floor(2e5, -2e5, 2e5),
      ],
    }),
  ];
  const { report } = await rasterproof(['verify', ...files, ...SWIFTSHADER, '--json']);
  const runsOf = (name) => report.runs.filter(({ scene }) => scene.includes(`/${name}`));
  expect(runsOf('slivers-').map(({ verdict }) => verdict)).toEqual(Array(10).fill('pass'));
  const defect = { verdict: 'fail', notes: [expect.stringContaining('lies at w = 0')] };
  expect(runsOf('level.')).toMatchObject([defect, defect]);
  expect(runsOf('huge.').map(({ verdict }) => verdict !== 'pass')).toEqual([true, true]);
});

test("a scene's own limits allow for depth ties", async () => {
  await needStack('llvmpipe');
  // From below, the boxes' undersides lie in the ground.
  const below = test.info().outputPath('below.txt');
  writeFileSync(
    below,
    readFileSync(`${SCENES}two-boxes.txt`, 'utf8').replace(
      'camera 128 128 5 4 7',
      'camera 128 128 7.155918804035036 -4.726796816723472 -2.0573532462991833',
    ),
  );
  const { report } = await rasterproof([
    'verify',
    below,
    '--stack',
    'llvmpipe',
    '--tick',
    '0',
    '--json',
  ]);
  expect(report.runs[0].causes['depth-tie']).toBeGreaterThan(200);
  expect(report.runs[0]).toMatchObject({
    verdict: 'pass',
    gates: {
      interior: { verdict: 'pass', decides: true },
      declared: { verdict: 'pass', decides: true },
    },
  });
});

test('a warning on a pass reaches the terminal and JUnit', async () => {
  await needStack('llvmpipe');
  const out = test.info().outputPath('out');
  const { status, stdout } = await rasterproof([
    'verify',
    'coplanar',
    '--stack',
    'llvmpipe',
    '--out',
    out,
  ]);
  expect(stdout).toMatch(/wrong pixels +unproven pixels/);
  expect(stdout).toMatch(/warning: coplanar.* passed as depth ties/);
  expect(readFileSync(`${out}/junit.xml`, 'utf8')).toContain('passed as depth ties');
  expect(status).toBe(0);
});

test('calibrate() works in compatibility mode, at the size that is asked for', async ({
  hosted,
}) => {
  const measured = await hosted('swiftshader', (page) =>
    callIn(page, 'foreign/own-device.js', 'calibrateInCompatibilityMode', {
      width: 1300,
      height: 9,
    }),
  );
  expect(measured).toMatchObject({
    core: false,
    profile: { fits: true, subpixelBits: 4, size: [1300, 9] },
  });
});

test('the page verifies on a GPU that has only compatibility mode', async ({ bench }) => {
  await inWorker(
    bench,
    `const request = GPU.prototype.requestAdapter;
    GPU.prototype.requestAdapter = async function (options) {
      return options.featureLevel === 'compatibility' ? request.call(this, options) : null;
    }`,
  );
  await bench.open();
  await bench.choose('Scene', 'fault-gallery');
  await expect(bench.verdict).toContainText(/pass.*WebGPU on.*250×180/s);
});

test('the page does without threads where shared memory is refused', async ({ bench }) => {
  await inWorker(
    bench,
    `WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
      construct() {
        console.log('asked for memory');
        throw new RangeError('could not allocate memory');
      },
    })`,
  );
  const asked = bench.page.waitForEvent(
    'console',
    (message) => message.text() === 'asked for memory',
  );
  await bench.open();
  await asked;
});

test('a device that fits no profile gets a block for a bug report', async ({ bench }) => {
  await inWorker(
    bench,
    `const create = GPUDevice.prototype.createShaderModule;
    GPUDevice.prototype.createShaderModule = function ({ code }) {
      return create.call(this, { code: code.replace('return Varyings(', 'clip.x += 0.01; return Varyings(') });
    }`,
  );
  await bench.open('', 'error');
  await expect(bench.page.getByRole('textbox', { name: 'For a bug report' })).toHaveValue(
    /\| snapping \| the closest is .* misses \d+ pixels \| [0-9]{200} .*\| vendor \|/s,
  );
});
