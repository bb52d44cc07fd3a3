// What is on the screen belongs to the state on the screen.

import { expect } from '@playwright/test';
import { MTL, OBJ, saved, sceneOf } from './own-files.ts';
import { inWorker, NO_WEBGPU, test } from './page-support.ts';

/** One square, twice in one place, with its edges through pixel centres. */
const ownFiles = () => [
  saved(
    'twice.json',
    JSON.stringify({
      ...sceneOf(),
      camera: {
        type: 'orthographic',
        eye: [0, 0, 32],
        target: [0, 0, 0],
        halfHeight: 32,
        near: 0,
        far: 64,
      },
      objects: [0, 1].map(() => ({ shape: { type: 'model', file: 'square.obj' } })),
    }),
  ),
  saved(
    'square.obj',
    'v -20.5 -20.5 0\nv 20.5 -20.5 0\nv 20.5 20.5 0\nv -20.5 20.5 0\nf 1 2 3 4\n',
  ),
];

/** Each opens a scene, as a link with these parameters would. */
const OPENERS = {
  'a built-in scene': (bench, scene, more = '', verdict = 'pass') =>
    bench.open(`#scene=${scene}${more}`, verdict),
  "a person's files": async (bench, _scene, more = '', verdict = 'pass') => {
    await bench.open();
    await bench.drop(ownFiles());
    await expect(bench.verdict).toContainText(/pass.* 4 triangles/s);
    await expect(bench.page).toHaveURL(/twice\.json/);
    if (!more) return;
    const link = new URLSearchParams(new URL(bench.page.url()).hash.slice(1));
    for (const [key, value] of new URLSearchParams(more)) link.set(key, value);
    await bench.page.goto('about:blank');
    await bench.open(`#${link}`, verdict);
    await expect(bench.scene).toHaveText(/twice/);
  },
};

for (const [subject, open] of Object.entries(OPENERS)) {
  test(`${subject}: a link names the API that its sender saw`, async ({ bench, newBench }) => {
    await bench.open();
    await expect(bench.page).toHaveURL(/api=webgpu/);
    const sender = await newBench();
    await inWorker(sender, NO_WEBGPU);
    await open(sender, 'two-boxes');
    await expect(sender.page).toHaveURL(/api=webgl2/);
    await bench.page.goto(sender.page.url());
    await expect(bench.scene).toHaveText(await sender.scene.textContent());
    await expect(bench.verdict).toContainText(/pass.*WebGL2 on/s);
    await expect(bench.pane(1)).toHaveAccessibleName('WebGL2');
  });

  test(`${subject}: the Difference pane is of the API beside it, and names it`, async ({
    bench,
  }) => {
    const difference = bench.page.locator('.pane').nth(2);
    await open(bench, 'two-boxes');
    for (const api of ['WebGL2', 'WebGPU']) {
      await bench.choose('Second view', api.toLowerCase());
      await expect(bench.verdict).toContainText(new RegExp(`pass.*${api} on`, 's'));
      await expect(bench.pane(1)).toHaveAccessibleName(api);
      await expect(difference).toHaveText(`${api} vs CPU`);
      await expect(bench.page.locator('#legend')).toContainText(`|${api} − CPU raster|`);
    }
    await bench.choose('API', 'WebGL2');
    await expect(difference).toHaveText('WebGL2 vs CPU');
  });

  test(`${subject}: the reference is said to be set by hand only while it differs from the device`, async ({
    bench,
  }) => {
    await open(bench, 'shared-edges', '&fillRule=bottom-left', 'fail');
    await expect(bench.verdict).toContainText('set by hand (fillRule bottom-left)');
    await bench.choose('API', 'WebGL2');
    await expect(bench.verdict).toContainText(/pass.*WebGL2 on/s);
    await expect(bench.verdict).not.toContainText('by hand');
  });

  test(`${subject}: N goes to the worst pixel from a menu too, and only in the workbench`, async ({
    bench,
  }) => {
    const inspector = bench.page.getByRole('region', { name: 'Pixel inspector' });
    await open(bench, 'coplanar');
    for (const [index, name] of ['Scene', 'Break it'].entries()) {
      const menu = bench.page.getByRole('combobox', { name });
      const before = await menu.inputValue();
      await menu.press('n');
      await expect(inspector).toContainText(`${index + 1} of the 200 worst`);
      await expect(menu).toHaveValue(before);
    }
    await bench.press('Device');
    await bench.page.keyboard.press('n');
    await bench.press('Workbench');
    await expect(inspector).toContainText('2 of the 200 worst');
  });

  test(`${subject}: no result stays after an error, nor under a drag`, async ({ bench }) => {
    const main = bench.page.locator('main');
    const results = /controls rejected|id mismatches|Pixel 60, 60/;
    await open(bench, 'two-boxes', '&views=raster,webgpu,causes&pixel=60,60');
    await expect(main).toContainText('Pixel 60, 60');
    const { y } = await bench.slider('Intensity').boundingBox();
    await bench.hold(bench.slider('Intensity'), 0.1, 0.2);
    await bench.expectVerdict('stale');
    await expect(main).not.toContainText(results);
    expect((await bench.slider('Intensity').boundingBox()).y).toBe(y);
    await bench.page.mouse.up();
    await expect(main).toContainText('Pixel 60, 60');

    await bench.type('Far', -100);
    await expect(bench.verdict).toContainText('The scene has a mistake');
    await expect(main).not.toContainText(results);
    // A pane with no pixel painted has no share of any colour.
    for (const pane of [0, 1, 2])
      await expect.poll(async () => (await bench.look(pane)).share).toBeNaN();
    await expect(bench.page.getByRole('button', { name: 'Report, JSON' })).toBeDisabled();
    await bench.press('Experiments');
    await expect(bench.page.locator('#experiments')).toContainText(/could not run.*far/);

    await bench.press('Workbench');
    await bench.type('Far', 40);
    await expect(main).toContainText('Pixel 60, 60');
    await bench.choose('Break it', 'row-padding');
    await bench.expectVerdict('error');
    await expect(main).not.toContainText(results);
    await expect.poll(async () => (await bench.look(2)).share).toBeNaN();
  });
}

test('a 0 in a box of the Micropolygons section never leaves the old verdict', async ({
  bench,
}) => {
  const { page } = bench;
  const pose = { yawDegrees: 0, pitchDegrees: 0, distance: 1 };
  const dicing = { scene: 'cad-part', choices: { size: [64, 36] }, pose, fault: '' };
  const verdict = page.getByRole('region', { name: 'Verdict on dicing' });
  await page.goto(`${bench.url}#section=micropolygons&dicing=${JSON.stringify(dicing)}`);
  await expect(verdict).toContainText(/pass\s*This device cut the surface/);
  const good = new Map();
  for (const name of ['Target, px²', 'Budget', 'Distance', 'Width, px']) {
    good.set(name, await bench.box(name).inputValue());
    await bench.type(name, 0);
    await expect(verdict).toHaveAttribute('data-verdict', 'error');
    await expect(page.locator('#micropolygons .badge.pass')).toHaveCount(0);
    await expect(page.locator('#dice-budget-text')).toBeEmpty();
    await expect(bench.box(name)).toHaveValue('0');
  }
  for (const [name, value] of good) await bench.type(name, value);
  await bench.type('MB above', 0);
  await expect(page.locator('#dice-alerts')).toContainText('more than 0 MB');
  await expect(verdict).toHaveAttribute('data-verdict', 'pass');

  await bench.press('Pause');
  await bench.choose('Break a stage', 'descriptors');
  await expect(page.locator('#micropolygons .badge.pass')).toHaveCount(0);
  await bench.choose('Surface', '');
  await expect(page.getByRole('combobox', { name: 'Break a stage' })).toHaveValue('');
});

test('a planted fault stays with its scene, and each verdict starts in plain words', async ({
  bench,
}) => {
  const lead = bench.verdict.locator('p').first();
  const fault = bench.page.getByRole('combobox', { name: 'Break it' });
  await bench.open();
  await expect(lead).toContainText('software renderer drew the right picture.');
  for (const [name, open] of [
    ['perspective', () => bench.choose('Scene', 'perspective')],
    ['a.obj', () => bench.drop([saved('a.obj', OBJ), saved('paint.mtl', MTL)])],
  ]) {
    await bench.choose('Break it', 'scaled-color');
    await expect(lead).toContainText('The picture is wrong, as it should be');
    await open();
    await expect(bench.scene).toHaveText(name);
    await bench.expectVerdict('pass');
    await expect(fault).toHaveValue('');
  }
  await bench.page.goBack();
  await expect(fault).toHaveValue('scaled-color');

  // The menu names the next scene before the worker has read it.
  await bench.expectVerdict('fail');
  const meanwhile = await bench.page.locator('#scene').evaluate(async (menu) => {
    Object.assign(menu, { value: 'two-boxes' }).dispatchEvent(new Event('change'));
    await new Promise(requestAnimationFrame);
    return document.querySelector('#verdict').dataset.verdict;
  });
  expect(meanwhile).not.toBe('fail');
});
