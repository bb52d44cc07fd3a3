// Opens and records the page that the replay's benchmarks share.

import { gunzipSync } from 'node:zlib';
import { recordFrame, startRecording } from '../../dist/lib/record.js';
import { launchStack } from '../../dist/node/internals.js';
import { withCheckoutServed } from '../host.js';

export const HD_READY = { width: 1280, height: 720 };
const PATIENCE_MS = 600_000;

/** `work` gets `open({ query, viewport, recorded })`, which gives a page that has drawn once. */
export function withShowroom(stack, work) {
  return withCheckoutServed(async (origin) => {
    const browser = await launchStack(stack);
    try {
      return await work(async ({ query = '', viewport = HD_READY, recorded = false } = {}) => {
        const page = await browser.newPage({ viewport });
        if (recorded) await startRecording(page);
        await page.goto(`${origin}/e2e/pages/showroom.html?${query}`, { timeout: PATIENCE_MS });
        await page.waitForFunction('window.ready', null, { timeout: PATIENCE_MS });
        return page;
      });
    } finally {
      await browser.close();
    }
  });
}

/** The recording without its gzip wrapper, and the device's own picture as a PNG. */
export async function recorded(open, options = {}) {
  const page = await open({ ...options, recorded: true });
  const bytes = gunzipSync(await recordFrame(page, { timeout: PATIENCE_MS }));
  const screenshot = await page.screenshot({ timeout: PATIENCE_MS });
  await page.close();
  return { bytes, screenshot };
}
