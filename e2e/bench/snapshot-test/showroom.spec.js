// One test with each matcher, several times in turn.

import { test as plain } from '@playwright/test';
import { expect, test as recording } from 'rasterproof/playwright';
import { withCheckoutServed } from '../../host.js';

const testWith = (assert) => (page) =>
  withCheckoutServed(async (origin) => {
    await page.goto(`${origin}/e2e/pages/showroom.html`);
    await page.waitForFunction('window.ready');
    await assert(expect(page.locator('canvas')));
  });
const screenshot = testWith((canvas) => canvas.toHaveScreenshot('screenshot.png'));
const render = testWith((canvas) => canvas.toMatchRender('render'));

for (const round of [1, 2, 3]) {
  plain(`toHaveScreenshot, round ${round}`, ({ page }) => screenshot(page));
  recording(`toMatchRender, round ${round}`, ({ page }) => render(page));
}
