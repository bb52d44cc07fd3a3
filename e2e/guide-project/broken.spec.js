// Both of these must fail.

import { expect, test } from 'rasterproof/playwright';

const captureIn = async (page) => {
  await page.goto('/');
  return page.evaluate(async () => (await import('/webgpu-check.js')).capture());
};

test('an upside-down frame', async ({ page }) => {
  const capture = await captureIn(page);
  const { width, height, frame } = capture;
  const depth = frame.depth.map(
    (_, i) => frame.depth[(height - 1 - Math.floor(i / width)) * width + (i % width)],
  );
  await expect({ ...capture, frame: { depth } }).toMatchReference();
});

test('an error does not satisfy .not', async ({ page }) => {
  await expect({ ...(await captureIn(page)), draws: [] }).not.toMatchReference();
});
