import { expect, test } from 'rasterproof/playwright';
import { isWritten } from './support.js';

test('ignoreSnapshots asserts nothing and writes nothing', async ({ page }) => {
  await expect(page).toMatchRender('ignored');
  await expect(page).not.toMatchRender('ignored');
  expect(isWritten('ignored')).toEqual([false, false]);
});
