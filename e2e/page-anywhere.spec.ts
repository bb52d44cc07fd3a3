// The page on other hosts, browsers and screens, and for people without a mouse.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { expect } from '@playwright/test';
import sirv from 'sirv';
import { OBJ, saved } from './own-files.ts';
import { audit, inWorker, NO_WEBGPU, test } from './page-support.ts';

test('without WebGPU it uses WebGL2 and says so', async ({ bench }) => {
  await inWorker(bench, NO_WEBGPU);
  await bench.open();
  await expect(bench.verdict).toContainText('Using WebGL2, because this browser has no WebGPU');
  await expect(bench.pane(1)).toHaveAccessibleName('WebGL2');
  await expect.poll(async () => (await bench.look(1)).share).toBeLessThan(0.7);
});

test('with neither API the CPU views work, and Verify says why it cannot run', async ({
  bench,
}) => {
  await inWorker(bench, `${NO_WEBGPU}; OffscreenCanvas.prototype.getContext = () => null`);
  await bench.open('', 'error');
  await bench.changes(0, () => bench.drag(bench.slider('Size'), 0.3, 0.6));
  await bench.changes(2, () => bench.choose('Third view', 'shadows'));
  await bench.press('Verify');
  await bench.expectVerdict('error');
  await expect(bench.verdict).toContainText('no WebGPU, and this browser has no WebGL2');
});

test('it works from a sub-path of a plain static host', async ({ newBench }) => {
  const files = sirv(fileURLToPath(new URL('../dist/page', import.meta.url)));
  const server = createServer((request, response) =>
    files(Object.assign(request, { url: request.url.replace('/deep/down', '') }), response),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const bench = await newBench({}, `http://127.0.0.1:${server.address().port}/deep/down/`);
    await bench.open();
    expect(await bench.page.evaluate(() => crossOriginIsolated)).toBe(false);
    await bench.pick('JSON');
    await expect(bench.page.getByRole('textbox', { name: 'Scene JSON' })).toBeVisible();
  } finally {
    server.close().closeAllConnections();
  }
});

test('long work shows progress and can be cancelled', async ({ bench }) => {
  await bench.open('#scene=dense-mesh');
  await bench.type('Resolution', 3000);
  await expect(bench.page.getByRole('progressbar')).toBeVisible();
  await bench.press('Cancel');
  await expect(bench.verdict).toContainText('Cancelled');
  await expect(bench.page.getByRole('progressbar')).toBeHidden();
  await bench.type('Resolution', 100);
  await expect(bench.verdict).toContainText(/pass.*at 100×100/s);
});

test('it works by keyboard alone', async ({ bench }) => {
  const { keyboard } = bench.page;
  const tabTo = async (locator, key = 'Tab') => {
    for (
      let presses = 0;
      !(await locator.evaluate((element) => element === document.activeElement));
      presses++
    ) {
      expect(presses).toBeLessThan(90);
      await keyboard.press(key);
    }
  };
  await bench.open();
  await tabTo(bench.page.getByRole('combobox', { name: 'Break it' }));
  await keyboard.press('ArrowDown');
  await bench.expectVerdict('fail');
  await keyboard.press('ArrowUp');
  await tabTo(bench.page.getByRole('button', { name: 'Verify' }));
  await keyboard.press('Enter');
  await bench.expectVerdict('pass');

  await tabTo(bench.pane(0));
  await bench.changes(1, () => keyboard.press('Shift+ArrowLeft'));
  await keyboard.press('ArrowRight');
  await keyboard.press('ArrowRight');
  await expect(bench.page.getByRole('heading', { name: 'Pixel 65, 64' })).toBeVisible();
  await bench.changes(1, () => keyboard.press('+'));
  await tabTo(bench.slider('Intensity'));
  await bench.changes(1, () => keyboard.press('PageUp'));
  await bench.expectVerdict('pass');

  // The editor takes the focus, and lets it go again.
  await tabTo(bench.page.getByRole('radio', { name: 'Sliders' }), 'Shift+Tab');
  await keyboard.press('ArrowRight');
  await tabTo(bench.editor);
  await keyboard.type('x');
  await bench.expectVerdict('error');
  await keyboard.press('Backspace');
  await bench.expectVerdict('pass');
  await tabTo(bench.page.getByRole('button', { name: 'Device' }), 'Shift+Tab');
  await keyboard.press('Enter');
  await tabTo(bench.page.locator('[data-api=webgl2]'));

  await tabTo(bench.page.getByRole('button', { name: 'Experiments' }), 'Shift+Tab');
  await keyboard.press('Enter');
  await tabTo(bench.page.locator('.experiment summary').first());
  await keyboard.press('Enter');
  await expect(bench.page.locator('.experiment img').first()).toBeVisible();
  await tabTo(bench.page.getByRole('button', { name: 'Precision' }), 'Shift+Tab');
  await keyboard.press('Enter');
  await tabTo(bench.page.locator('#formula'));
  await keyboard.press('ControlOrMeta+a');
  await keyboard.type('sqrt(t)');
  await tabTo(bench.page.getByRole('textbox', { name: 't from' }));
  await keyboard.type('-1');
  await expect(bench.page.locator('#tried')).toContainText('Correct GPUs can disagree');
});

test("on a phone, the images stay in sight while a slider moves a person's model", async ({
  newBench,
}) => {
  const bench = await newBench({ viewport: { width: 360, height: 640 }, hasTouch: true });
  await bench.open();
  await bench.pickFiles([saved(`${'a long name '.repeat(8)}.obj`, OBJ)]);
  await expect(bench.verdict).toContainText(/pass.* 4 triangles/s);
  await bench.changes(1, () => bench.drag(bench.slider('Intensity'), 0.3, 0.8));
  for (const shown of [bench.pane(0), bench.pane(1), bench.slider('Intensity')])
    await expect(shown).toBeInViewport({ ratio: 0.9 });
  expect(await bench.page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

// The Precision and Micropolygons sections are slow to fill, so their own tests audit them.
test('light or dark, wide or narrow: nothing overflows, and axe finds nothing serious', async ({
  bench,
}) => {
  const { page } = bench;
  await bench.open('#fault=pixel-offset&views=raster,webgpu,causes&pixel=40,60', 'fail');
  for (const summary of await page.locator('.bench summary').all()) await summary.click();
  await audit(page);
  await bench.pick('JSON');
  await expect(page.locator('.cm-content')).toBeVisible();
  await audit(page);
  for (const [section, last] of [
    ['Experiments', '#number-format'],
    ['Device', '[data-api=webgl2]'],
  ]) {
    await bench.press(section);
    await expect(page.locator(last)).toBeVisible();
    await audit(page);
  }
});
