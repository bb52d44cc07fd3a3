import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { callIn, withHostedPage } from './host.js';
import { audit, inWorker, NO_WEBGPU, test } from './page-support.ts';
import {
  dealt,
  everyNth,
  MODELS,
  needModels,
  needStack,
  playersWith,
  rasterproof,
} from './support.ts';

const STAGES = 'cull merge rates offsets reuse dice descriptors project bin sort raster draw'.split(
  ' ',
);
const dice = (...args) => rasterproof(['dice', '--json', ...args]);

const STACKS = ['swiftshader', 'firefox'];

for (const stack of STACKS) {
  for (const mode of ['scatter', 'gather']) {
    test(`${stack}, ${mode}: every stage equals the simulator`, async () => {
      await needStack(stack);
      const cases = [
        ['cad-part', '--size', '150x90'],
        ['near-plane', '--size', '120x90', '--budget', '9000'],
        ['terrain', '--size', '128x72', '--budget', '30000', '--rate-mode', 'classic'],
        ['hair', '--size', '96x96', '--preset', 'mobile'],
      ];
      const players = ['scatter', 'gather'].flatMap((each) => STACKS.map((on) => `${on} ${each}`));
      for (const args of dealt(cases, `${stack} ${mode}`, players)) {
        const { status, report } = await dice(...args, '--stack', stack, '--mode', mode);
        expect(report, args.join(' ')).toMatchObject({
          verdict: 'pass',
          diced: 0,
          exact: { unexplained: 0, controlRejected: true },
          stages: STAGES.map((name) => ({ name, verdict: 'pass', mismatches: 0 })),
          settings: { mode },
        });
        expect(report.micropolygons).toBeGreaterThan(3000);
        expect(report.descriptors).toBeLessThanOrEqual(report.budget);
        expect(status).toBe(0);
      }
    });
  }
}

for (const stack of playersWith('webgpu')) {
  test(`${stack}: a fault in any one stage is caught, and that stage is named`, async () => {
    await needStack(stack);
    const { withDriver } = await import('../dist/node/internals.js');
    await withDriver({ stack, api: 'webgpu', timeout: 120 }, async (driver) => {
      // Each fault compiles the whole pipeline again.
      for (const [index, fault] of everyNth(3, [...STAGES.entries()])) {
        const choices = {
          size: [64, 48],
          budget: 20_000,
          mode: index % 2 === 0 ? 'scatter' : 'gather',
        };
        const { results } = await driver.run('dice', { generated: 'cad-part', choices, fault });
        expect(results).toMatchObject({ verdict: 'fail', failedStage: fault });
      }
    });
  });
}

test('with a moving camera, only the tasks that changed are dispatched', async () => {
  await needStack('swiftshader');
  const choices = { size: [128, 72], budget: 30_000, reuse: true };
  const { count, diced } = await withHostedPage('swiftshader', (page) =>
    callIn(page, 'bench/dicing-in-page.js', 'audited', 'terrain', choices),
  );
  expect(diced).toBeGreaterThan(0);
  expect(diced).toBeLessThan(count / 2);
});

test('a fault fails the command, and one that cannot show is no pass', async () => {
  await needStack('swiftshader');
  const small = ['cad-part', '--stack', 'swiftshader', '--size', '64x48', '--fault', 'sort'];
  expect(await dice(...small)).toMatchObject({ status: 1, report: { failedStage: 'sort' } });
  expect(await dice(...small, '--no-sort')).toMatchObject({
    status: 3,
    report: { verdict: 'error' },
  });
});

test('--cpu --no-cull writes a closed mesh', async () => {
  needModels();
  const out = test.info().outputPath();
  const { status, report } = await dice(
    `${MODELS}spot/spot_control_mesh.obj`,
    '--cpu',
    '--no-cull',
    '--size',
    '160x160',
    '--out',
    out,
  );
  expect(status).toBe(0);
  const faces = readFileSync(`${out}/mesh.obj`, 'utf8')
    .split('\n')
    .filter((line) => line.startsWith('f '))
    .map((line) => line.split(' ').slice(1));
  const edges = faces.flatMap((face) => face.map((from, k) => [from, face[(k + 1) % face.length]]));
  const directed = new Set(edges.map(String));
  expect(directed.size).toBe(edges.length);
  expect(edges.filter(([from, to]) => !directed.has(`${to},${from}`))).toEqual([]);
  expect(faces).toHaveLength(report.micropolygons);
  expect(faces.filter((face) => face.length === 4).length).toBeGreaterThan(0.7 * faces.length);
});

test('bad input is refused with its reason', async () => {
  const flat = test.info().outputPath('flat.obj');
  writeFileSync(flat, 'v 0 0 0\nv 1 0 0\nf 1 2 2\n');
  for (const [args, reason] of [
    [['cad-part', '--budget', '10'], 'budget: must be at least'],
    [['cad-part', '--target-pixel', '0,5'], 'decimal point'],
    [['cad-prat'], 'cad-part'],
    [[flat], 'no face'],
  ]) {
    expect(await dice(...args, '--cpu')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(reason),
    });
  }
});

const SMALL = `#v=1&section=micropolygons&dicing=${encodeURIComponent(
  JSON.stringify({
    scene: 'cad-part',
    choices: { size: [160, 90] },
    pose: { yawDegrees: 0, pitchDegrees: 0, distance: 1 },
    fault: '',
  }),
)}`;

test('the Micropolygons section dices, verifies and diagnoses', async ({ bench }) => {
  const { page } = bench;
  await page.goto(bench.url + SMALL);
  const verdict = page.getByRole('region', { name: 'Verdict on dicing' });
  const figures = page.getByRole('region', { name: 'Figures of the frame' });
  const image = () => page.locator('#dice-image').evaluate((canvas) => canvas.toDataURL());
  await expect(verdict).toHaveAttribute('data-verdict', 'pass');

  const first = await image();
  await bench.press('Step a frame');
  await expect(page.locator('#dice-budget-text')).toContainText('frame 3');
  await expect(figures).toContainText('This frame0 diced');
  expect(await image()).toBe(first);
  await bench.press('Run');

  await page.getByRole('checkbox', { name: 'Freeze the camera' }).check();
  await bench.drag(page.locator('#dice-image'), 0.3, 0.6);
  await expect.poll(image).not.toBe(first);
  await expect(verdict).toHaveAttribute('data-verdict', 'pass');
  await expect(figures).toContainText('This frame0 diced');

  await bench.type('Budget', 5000);
  await expect(figures).toContainText('of 5,000 descriptors');
  await bench.type('Count above', 100);
  await expect(page.locator('#dice-alerts')).toContainText('more than 100.');
  await bench.press('Measure flicker');
  await expect(page.locator('#dice-flicker-text')).toHaveText(/Flicker \d/);
  await page.getByRole('checkbox', { name: 'Accumulate' }).check();
  await expect(verdict).toContainText('16 samples');
  await page.getByRole('checkbox', { name: 'Accumulate' }).uncheck();
  await bench.choose('Break a stage', 'descriptors');
  await expect(verdict).toContainText('The descriptors stage differs');
  await expect(page.locator('#dice-details table').first()).toBeVisible();
  await audit(page);
});

test("without WebGPU the section shows the simulator's result, and says so", async ({ bench }) => {
  await inWorker(bench, NO_WEBGPU);
  await bench.page.goto(bench.url + SMALL);
  await expect(bench.page.getByRole('region', { name: 'Verdict on dicing' })).toContainText(
    "simulator's result",
  );
  await expect(bench.page.getByRole('region', { name: 'Figures of the frame' })).toContainText(
    'Mean area',
  );
});
