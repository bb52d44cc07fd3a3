import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { MTL, OBJ, saved } from './own-files.ts';
import { test } from './page-support.ts';
import { everyNth } from './support.ts';

const WHITE = [255, 255, 255];

test('Verify gives a verdict, the adapter and three images', async ({ bench }) => {
  await bench.open();
  await bench.press('Verify');
  await bench.expectVerdict('pass');
  await expect(bench.verdict).toContainText(
    /WebGPU on .*swiftshader.*software adapter.*3 of 3 controls rejected/is,
  );
  expect((await bench.look(0)).share).toBeCloseTo(1 - 5659 / 128 ** 2, 1);
  expect((await bench.look(1)).share).toBe((await bench.look(0)).share);
  expect((await bench.look(2)).share).toBeGreaterThan(0.95);

  await bench.choose('API', 'WebGL2');
  await expect(bench.verdict).toContainText(/pass.*WebGL2 on .*bottom-left/s);
  await expect(bench.pane(1)).toHaveAccessibleName('WebGL2');
  await bench.changes(0, () => bench.choose('Scene', 'near-plane'));
  await bench.expectVerdict('pass');
});

test('every view and channel has its own picture, and the wipe shows two', async ({ bench }) => {
  await bench.open('#scene=two-boxes');
  for (const view of [
    'rays',
    'shadows',
    'difference',
    'webgl2',
    'mask',
    'causes',
    'ideal-causes',
  ]) {
    await bench.changes(2, () => bench.choose('Third view', view));
  }
  await expect(bench.page.locator('#legend')).toContainText('subpixel-snap');
  await bench.changes(2, () => bench.choose('Third view', 'difference'));
  await bench.changes(2, () => bench.drag(bench.slider('Gain'), 0.35, 0.9));
  for (const channel of ['Id', 'Depth', 'Position'])
    await bench.changes(0, () => bench.pick(channel));

  await bench.choose('Second view', 'mask');
  await bench.pick('Wipe');
  const yellow = async () => (await bench.look(0, [240, 228, 66])).share;
  await bench.drag(bench.pane(0), 0.5, 0.01);
  await expect.poll(yellow).toBeCloseTo(1778 / 128 ** 2, 2);
  await bench.drag(bench.slider('Wipe at'), 0.01, 1);
  await expect.poll(yellow).toBe(0);
  await bench.expectVerdict('pass');
});

test('zoom and pan are shared, down to pixels with edges over them', async ({ bench }) => {
  await bench.open('#views=raster,raster,rays');
  await bench.pane(0).hover();
  await bench.changes(1, () => bench.page.mouse.wheel(0, -700));
  await expect(bench.page.locator('#legend')).toContainText('sample points');
  await bench.changes(1, () => bench.drag(bench.pane(2), 0.3, 0.7));
  await bench.page.keyboard.press('n');
  const edgePixels = () =>
    bench.pane(0).evaluate((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((red, at) => at % 4 === 0 && red < 110 && data[at + 1] > 180).length;
    });
  await expect.poll(edgePixels).toBeGreaterThan(20);
  await expect.poll(async () => (await bench.hash(0)) === (await bench.hash(1))).toBe(true);
  await bench.press('Fit');
  await expect.poll(edgePixels).toBe(0);
});

test('the inspector explains a clicked pixel, and a key jumps to the worst', async ({ bench }) => {
  const inspector = bench.page.getByRole('region', { name: 'Pixel inspector' });
  await bench.open('#scene=two-boxes');
  const { width } = await bench.pane(1).boundingBox();
  await bench.pane(1).click({ position: { x: (60.5 / 128) * width, y: (60.5 / 128) * width } });
  await expect(inspector).toContainText('Pixel 60, 60');
  await expect(inspector.getByRole('row', { name: /^id/ })).toHaveText('id2202');

  await bench.open('#scene=coplanar');
  await expect(bench.verdict).toContainText('258 triangles at');
  await bench.expectVerdict('pass');
  await bench.page.keyboard.press('n');
  await expect(inspector).toContainText(/1 of the 200 worst.*depth-tie.*either may win/s);
  await expect(inspector.locator('svg')).toHaveCount(2);
  await bench.page.keyboard.press('n');
  await expect(inspector).toContainText('2 of the 200 worst');

  await bench.open('#scene=slivers');
  await expect(bench.verdict).toContainText(/\b(?!258 )[\d,]+ triangles at/);
  await bench.expectVerdict('pass');
  await bench.press('Next worst pixel N');
  for (const edges of ['.snapped', '.unsnapped'])
    await expect(inspector.locator(edges).first()).toHaveAttribute('d', /^M/);
});

test('each slider makes the verdict stale, changes both sides and verifies on release', async ({
  bench,
}) => {
  await bench.open('#tick=60');
  const first = await bench.hash(0);
  const names = [
    'Size',
    'Albedo green',
    'Intensity',
    'Position x',
    'Mass',
    'Stiffness',
    'Damping',
    'Displacement',
    'Field of view',
    'Resolution',
  ];
  for (const name of names) {
    const device = await bench.hash(1);
    await bench.changes(0, () =>
      bench.hold(bench.slider(name), 0.4, name === 'Resolution' ? 0.2 : 0.65),
    );
    await bench.expectVerdict('stale');
    await expect.poll(() => bench.hash(1)).not.toBe(device);
    await bench.page.mouse.up();
    await bench.expectVerdict('pass');
  }
  await bench.press('Reset');
  await bench.type('Tick', 60);
  await expect.poll(() => bench.hash(0)).toBe(first);
});

test("a reference that is not the device's fails, and says that it was set by hand", async ({
  bench,
}) => {
  await bench.open('#scene=shared-edges');
  await bench.choose('Fill rule', 'bottom-right');
  await bench.expectVerdict('fail');
  await expect(bench.verdict).toContainText('set by hand (fillRule bottom-right)');
  await bench.choose('Fill rule', 'top-left');
  await bench.expectVerdict('pass');
  await expect(bench.verdict).not.toContainText('by hand');

  await bench.open('#scene=perspective');
  for (const change of [
    () => bench.drag(bench.slider('Subpixel bits'), 0.33, 0.1),
    () => bench.choose('Interpolation', 'affine'),
  ]) {
    await bench.changes(0, change);
    await bench.expectVerdict('fail');
    await bench.press('Reset');
    await bench.expectVerdict('pass');
  }
});

test("the camera's sliders edit a built-in scene and a person's own model", async ({ bench }) => {
  const camera = async () => JSON.parse(readFileSync(await bench.download('Scene'), 'utf8')).camera;
  const distance = ({ eye, target }) => Math.hypot(...eye.map((value, i) => value - target[i]));
  await bench.open();
  await bench.changes(1, () => bench.type('Field of view', 5));
  await bench.type('Distance', 12);
  expect(await camera()).toMatchObject({ type: 'orthographic', halfHeight: 5 });
  expect(distance(await camera())).toBeCloseTo(12, 5);

  await bench.drop([saved('a.obj', OBJ), saved('paint.mtl', MTL)]);
  await expect(bench.verdict).toContainText(/pass.* 4 triangles/s);
  await bench.changes(1, () => bench.drag(bench.slider('Distance'), 0.3, 0.45));
  await bench.changes(1, () => bench.drag(bench.slider('Field of view'), 0.2, 0.15));
  await bench.expectVerdict('pass');
  const { eye, far } = await camera();
  const away = distance(await camera());
  for (const [name, back] of [
    ['Near', away / 4],
    ['Far', far],
  ]) {
    await bench.changes(1, () => bench.type(name, away));
    await bench.changes(1, () => bench.type(name, back));
  }

  // The line of sight is not lost with the distance.
  await bench.type('Distance', 0);
  await bench.expectVerdict('error');
  await bench.type('Distance', away);
  await bench.expectVerdict('pass');
  for (const [axis, value] of (await camera()).eye.entries())
    expect(value).toBeCloseTo(eye[axis], 4);
});

test('the camera orbits by mouse and by touch', async ({ newBench }) => {
  const bench = await newBench({ hasTouch: true });
  await bench.open();
  await bench.changes(1, () => bench.hold(bench.pane(0), 0.3, 0.6));
  await bench.expectVerdict('stale');
  await bench.page.mouse.up();
  await bench.expectVerdict('pass');

  const { x, y } = await bench.pane(0).boundingBox();
  const session = await bench.page.context().newCDPSession(bench.page);
  const touch = (type, ...offsets) =>
    session.send('Input.dispatchTouchEvent', {
      type,
      touchPoints: offsets.map((offset, id) => ({ x: x + offset, y: y + offset, id })),
    });
  await touch('touchStart', 100);
  await bench.changes(1, () => touch('touchMove', 150));
  await bench.expectVerdict('stale');
  await touch('touchEnd');
  await bench.expectVerdict('pass');

  await touch('touchStart', 140, 160);
  await touch('touchMove', 50, 250);
  await touch('touchEnd');
  await expect(bench.page).toHaveURL(/viewport=/);
});

test('a late result never replaces a newer one', async ({ bench }) => {
  await bench.open('#scene=dense-mesh');
  await bench.verdict.evaluate((element) => {
    window.verdicts = [];
    new MutationObserver(() => window.verdicts.push(element.dataset.verdict)).observe(element, {
      attributes: true,
    });
  });
  await bench.page.getByRole('combobox', { name: 'Break it' }).evaluate(async (menu) => {
    const choose = (value) => Object.assign(menu, { value }).dispatchEvent(new Event('change'));
    const step = document.querySelector('#progress-step');
    document.querySelector('#verify').click();
    while (!step.textContent.includes('control')) await new Promise((done) => setTimeout(done));
    window.verdicts.length = 0;
    choose('scaled-color');
  });
  await bench.expectVerdict('fail');
  expect(await bench.page.evaluate(() => window.verdicts)).not.toContain('pass');
});

test('time plays, pauses on a whole tick, steps and scrubs', async ({ bench }) => {
  const tick = bench.page.getByRole('spinbutton', { name: 'Tick, typed' });
  await bench.open();
  await bench.changes(0, () => bench.press('Play'));
  await bench.expectVerdict('stale');
  await expect.poll(async () => Number(await tick.inputValue())).toBeGreaterThan(20);
  await bench.press('Pause');
  await bench.expectVerdict('pass');
  const paused = Number(await tick.inputValue());
  await expect(bench.verdict).toContainText(`tick ${paused};`);
  await bench.press('Step on');
  await expect(bench.verdict).toContainText(`tick ${paused + 1};`);
  await bench.changes(0, () => bench.drag(bench.slider('Tick'), 0.2, 0.5));
  await bench.expectVerdict('pass');

  await bench.page.getByText('Spring and energy').click();
  await expect(
    bench.page.getByRole('img', { name: 'Displacement' }).locator('polyline'),
  ).toHaveCount(2);
  await expect(bench.page.getByRole('img', { name: 'Energy' })).toContainText(
    `tick ${await tick.inputValue()}`,
  );
});

test('Break it plants a fault, and the page names it', async ({ bench }) => {
  await bench.open('#scene=fault-gallery&views=raster,webgpu,causes');
  await expect.poll(async () => (await bench.look(2, WHITE)).share).toBe(0);
  const faults = (await bench.page.locator('#fault option').allTextContents()).slice(1);
  expect(faults).toHaveLength(17);
  for (const fault of everyNth(4, faults)) {
    await bench.choose('Break it', fault);
    await bench.expectVerdict('fail');
    await expect(bench.verdict.locator('strong').first()).toHaveText(fault);
  }
  await bench.choose('Break it', 'scaled-color');
  await bench.page.getByRole('textbox', { name: 'factor' }).fill('1.001');
  await bench.page.keyboard.press('Enter');
  await expect(bench.verdict).toContainText('factor: 1.001');
  await expect.poll(async () => (await bench.look(2, WHITE)).share).toBeGreaterThan(0.3);

  await bench.open('#scene=two-boxes&fault=row-padding', 'error');
  await expect(bench.verdict).toContainText('cannot show');
});

test('the Experiments and Device sections', async ({ newBench }) => {
  const bench = await newBench({ permissions: ['clipboard-read', 'clipboard-write'] });
  await bench.open('#scene=shared-edges');
  await bench.press('Experiments');
  await expect(bench.page.locator('.experiment svg')).toHaveCount(4);
  await expect(bench.page.getByRole('row', { name: /^exclusive \d/ })).toContainText('0 1 1 0');
  await expect(bench.page.getByRole('row', { name: /^webgl2 vs integer/ })).toBeVisible();

  await bench.press('Device');
  await bench.page.getByRole('region', { name: 'WebGL2' }).getByRole('button').click();
  const copied = await bench.page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toContain('| Subpixel bits | 4 |\n');
  expect(copied).toContain('| Fill rule | bottom-left |\n');
  expect(copied).toContain('software adapter');
});

test('in Firefox both APIs verify, a slider verifies again, and a fault is named', async ({
  newBench,
}) => {
  const bench = await newBench({ stack: 'firefox' });
  await bench.open();
  await expect(bench.verdict).toContainText(/WebGPU on .*8 subpixel bits, top-left/s);
  await bench.changes(1, () => bench.drag(bench.slider('Size'), 0.3, 0.5));
  await bench.expectVerdict('pass');
  await bench.choose('API', 'WebGL2');
  await bench.choose('Break it', 'flipped-y');
  await expect(bench.verdict).toContainText(/fail.*flipped-y.*WebGL2 on/s);
});

test('a number that is being typed survives a redraw', async ({ bench }) => {
  await bench.open();
  const box = bench.page.getByRole('spinbutton', { name: 'Resolution, typed' });
  await box.fill('99');
  // An event, unlike a click, leaves the focus in the box.
  await bench.page.locator('#step-on').dispatchEvent('click');
  await expect(bench.verdict).toContainText('tick 1');
  expect(await box.inputValue()).toBe('99');
  await box.press('Enter');
  await expect(bench.verdict).toContainText('at 99×');
});
