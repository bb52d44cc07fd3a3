import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';
import { decode } from 'fast-png';
import { needStack, rasterproof, readNpy, SCENES } from './support.ts';

const SWIFTSHADER = ['--stack', 'swiftshader'];
const read = (file) => readFileSync(file, 'utf8');

function saved(name, contents) {
  const file = test.info().outputPath(name);
  writeFileSync(file, contents);
  return file;
}

test('the two boxes verify at three ticks on both APIs, and the reports are written', async () => {
  await needStack('swiftshader');
  const out = test.info().outputPath('out');
  const { status, report } = await rasterproof([
    'verify',
    'two-boxes',
    ...SWIFTSHADER,
    '--json',
    '--out',
    out,
    '--save-buffers',
  ]);
  expect(status).toBe(0);
  expect(report).toMatchObject({
    formatVersion: 1,
    verdict: 'pass',
    browser: { version: expect.stringMatching(/^\d+\./) },
  });
  expect(report.runs.map(({ tick, api }) => `${tick} ${api}`)).toEqual(
    [0, 120, 240].flatMap((tick) => [`${tick} webgpu`, `${tick} webgl2`]),
  );
  for (const { gates, controls, adapter, hashes } of report.runs) {
    expect(gates).toMatchObject({
      exact: { idMismatches: 0 },
      interior: { verdict: 'pass' },
      declared: { verdict: 'pass' },
    });
    expect(gates.interior.maxColorError).toBeLessThanOrEqual(1e-6);
    expect(controls).toMatchObject(
      ['scaled-color', 'scaled-light', 'wrong-tick'].map((fault) => ({
        fault,
        applicable: true,
        rejected: true,
      })),
    );
    expect(adapter.software).toBe(true);
    expect(hashes.prediction.color).toMatch(/^[0-9a-f]{16}$/);
  }
  expect(report.runs[0].adapter.description).toBe('');

  expect(JSON.parse(read(`${out}/report.json`))).toEqual(report);
  expect(read(`${out}/junit.xml`)).toContain('tests="6" failures="0" errors="0"');
  const page = read(`${out}/report.html`);
  expect(page.match(/<img /g)).toHaveLength(6 * 5);
  expect(page).not.toMatch(/(src|href)="(?!data:|#)/);
  expect(page).toContain('software adapter');

  const { files } = report.runs[0];
  expect(decode(readFileSync(`${out}/${files.causes}`))).toMatchObject({ width: 128, height: 128 });
  const [reference, device] = ['reference', 'device'].map(
    (side) => readNpy(`${out}/${files[`${side}-color`]}`).values,
  );
  expect(Math.max(...reference.map((value, i) => Math.abs(value - device[i])))).toBe(
    report.runs[0].gates.exact.maxColorError,
  );
});

test('an edit to geometry, material, light or motion changes both sides, and verifies', async () => {
  await needStack('swiftshader');
  const original = read(`${SCENES}two-boxes.txt`);
  const edits = [
    ['', ''],
    ['0.9 1.7 0.9', '0.9 1.2 0.9'],
    ['0.75 0.18', '0.25 0.18'],
    ['-3 6 4 45', '3 6 4 45'],
    ['motion 0 1 4', 'motion 0 1 9'],
  ];
  const scenes = edits.map(([from, to], i) => saved(`edit ${i}.txt`, original.replace(from, to)));
  const out = test.info().outputPath('out');
  const { status, report } = await rasterproof([
    'verify',
    ...scenes,
    ...SWIFTSHADER,
    '--api',
    'webgpu',
    '--tick',
    '120',
    '--json',
    '--out',
    out,
  ]);
  expect(status).toBe(0);
  for (const side of ['reference', 'device']) {
    expect(
      new Set(report.runs.map(({ files }) => readFileSync(`${out}/${files[side]}`, 'hex'))).size,
    ).toBe(edits.length);
  }
});

test('a model far from the origin, and hard sizes, verify', async () => {
  await needStack('swiftshader');
  const corners = [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ].map(([x, y, z]) => `v ${1e8 + x} ${y - 5e7} ${z}`);
  const model = saved('far.obj', `${corners.join('\n')}\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n`);
  const { report } = await rasterproof(['verify', model, ...SWIFTSHADER, '--json']);
  expect(report.runs).toMatchObject(
    Array(2).fill({ verdict: 'pass', origin: [1e8 + 0.5, 0.5 - 5e7, 0.5] }),
  );
  for (const size of ['1x1', '1x4096']) {
    expect(
      (await rasterproof(['verify', 'near-plane', '--size', size, ...SWIFTSHADER])).status,
      size,
    ).toBe(0);
  }
});

test('--pixel gives the competing triangles and the change that makes them agree', async () => {
  await needStack('swiftshader');
  const args = ['verify', 'coplanar', ...SWIFTSHADER, '--api', 'webgpu'];
  const [tie] = (await rasterproof([...args, '--json'])).report.runs[0].pixels;
  expect(tie.cause).toBe('depth-tie');
  const winner = tie.triangles.find((triangle) => triangle.givesDeviceValue);
  expect(winner).toMatchObject({ predicted: false, covers: true, id: tie.device.id });
  expect(Math.abs(winner.depthGapUlp)).toBeLessThan(16);
  expect(Math.min(...winner.edgeDistancesSubpixels)).toBeGreaterThanOrEqual(0);
  expect((await rasterproof([...args, '--pixel', `${tie.x},${tie.y}`])).stdout).toContain(
    tie.change,
  );
});

test('render writes buffers without a browser', async () => {
  const noBrowser = { RASTERPROOF_CHROMIUM: '/nowhere' };
  const views = {};
  for (const view of ['raster', 'ray', 'shadow']) {
    const out = test.info().outputPath(view);
    expect(
      (
        await rasterproof(
          ['render', 'two-boxes', '--view', view, '--tick', '120', '--out', out],
          noBrowser,
        )
      ).status,
    ).toBe(0);
    expect(readNpy(`${out}/position.npy`).header).toContain(
      "'descr': '<f4', 'fortran_order': False, 'shape': (128, 128, 4)",
    );
    expect(existsSync(`${out}/image.png`)).toBe(true);
    views[view] = readNpy(`${out}/color.npy`).values;
  }
  expect(views.raster.filter((id, i) => i % 4 === 3 && id > 0)).toHaveLength(5692);
  expect(views.shadow.filter((red, i) => i % 4 === 0 && red < views.ray[i])).toHaveLength(533);
});

test('experiments measure each variable, on the GPU too', async () => {
  await needStack('swiftshader');
  const out = test.info().outputPath('out');
  const { status, report } = await rasterproof([
    'experiments',
    ...SWIFTSHADER,
    '--json',
    '--out',
    out,
  ]);
  expect(status).toBe(0);
  expect(report.fillRule.rules.map((rule) => rule.quadCoverCounts)).toEqual([
    [2, 1, 1, 2],
    [0, 1, 1, 0],
    [1, 1, 1, 1],
  ]);
  expect(report.subpixel.steps.map(({ bits }) => bits)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8]);
  expect(report.triangles).toBeGreaterThan(850);
  expect(Math.round(report.interpolation.maxW / report.interpolation.minW)).toBe(18);

  const pair = (name) =>
    [...report.interpolation.pairs, ...report.numberFormat.pairs].find(
      (found) => found.name === name,
    );
  expect(pair('half brightness vs float32').verdict).toBe('fail');
  for (const api of ['webgpu', 'webgl2']) {
    expect(pair(`${api} affine vs perspective`).verdict).toBe('fail');
    expect(pair(`${api} divided by hand vs perspective`).mae).toBeLessThan(0.05);
    expect(pair(`${api} vs integer`).coverageDifference).toBe(
      pair(`${api} vs float32`).coverageDifference,
    );
    expect(pair(`${api} vs float32 on its own grid`).pixelsOver2).toBe(0);
  }
  expect(read(`${out}/subpixel.csv`).trim().split('\n')).toHaveLength(10);
  expect(read(`${out}/subpixel.svg`)).toContain('OpenGL guarantees 4');
  expect(decode(readFileSync(`${out}/images/integer.png`)).width).toBe(320);
});

test('bad usage and bad input exit with 2 and one clear line', async () => {
  const cases = [
    [['verify', '--size', '12'], 'Write it like 640x480'],
    [['verify', 'two-boxes', '--size', '9000x1'], 'outside the limits'],
    [['verify', 'two-boxes', '--fault', 'fliped-y'], 'did you mean "flipped-y"'],
    [['verify', 'two-boxes', '--tick', '2000000'], 'the tick must be'],
    [['verify', 'two-boxs'], 'built-in scenes: two-boxes'],
    [
      ['verify', saved('cut.txt', 'CGPROJECT33 1\ncamera 1 2')],
      'cut.txt: line 2: "camera" needs 14 numbers',
    ],
    [['verify', saved('empty.glb', '')], 'empty.glb: the file is empty'],
    [['render', 'two-boxes'], '--out'],
  ];
  for (const [args, message] of cases) {
    const { status, stderr } = await rasterproof(args);
    expect({ status, stderr }, args.join(' ')).toEqual({
      status: 2,
      stderr: expect.stringContaining(message),
    });
    expect(stderr.trim().split('\n')).toHaveLength(1);
  }
});

test('one bad scene does not lose the others', async () => {
  await needStack('swiftshader');
  const { status, report } = await rasterproof([
    'verify',
    'missing.obj',
    'coplanar',
    ...SWIFTSHADER,
    '--api',
    'webgl2',
    '--json',
  ]);
  expect(report).toMatchObject({
    verdict: 'error',
    runs: [{ verdict: 'error' }, { verdict: 'pass' }],
  });
  expect(status).toBe(2);
});

test('what cannot run is an error with status 3, never a pass', async () => {
  const noBrowser = await rasterproof(['verify', 'two-boxes', '--json'], {
    RASTERPROOF_CHROMIUM: '/nowhere',
  });
  expect(noBrowser).toMatchObject({
    status: 3,
    report: { verdict: 'error' },
    stderr: expect.stringContaining('no browser'),
  });
  expect(
    (await rasterproof(['verify', 'two-boxes', '--stack', 'llvmpipe', '--api', 'webgpu'])).status,
  ).toBe(3);

  await needStack('swiftshader');
  const away = saved(
    'away.txt',
    read(`${SCENES}two-boxes.txt`).replace('0 0.7 0 0 1 0', '10 8 14 0 1 0'),
  );
  expect(await rasterproof(['verify', away, ...SWIFTSHADER])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('Nothing is in view'),
  });
});
