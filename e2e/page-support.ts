import { test as base, expect } from '@playwright/test';
import axe from 'axe-core';
import { withPageIn } from './host.js';
import { everyNth, needStack } from './support.ts';
import { Workbench } from './workbench.js';

export const internals = () => import('../dist/node/internals.js');

export const test = base.extend({
  shared: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from the pattern
    async ({}, use) => {
      const server = await (await internals()).servePage(0);
      const browsers = new Map();
      const browserOf = async (stack, showsWebGpu = false) => {
        await needStack(stack);
        const key = `${stack} ${showsWebGpu}`;
        if (!browsers.has(key))
          browsers.set(key, await (await internals()).launchStack(stack, { showsWebGpu }));
        return browsers.get(key);
      };
      await use({ server, browserOf });
      server.close();
      for (const browser of browsers.values()) await browser.close();
    },
    { scope: 'worker' },
  ],
  /** Opens a page, and fails the test if it throws or asks another origin for anything. */
  newBench: async ({ shared: { server, browserOf } }, use) => {
    const [contexts, problems] = [[], []];
    await use(async ({ stack = 'swiftshader', ...options } = {}, url = server.url) => {
      const context = await (await browserOf(stack)).newContext({
        viewport: { width: 1440, height: 1000 },
        ...options,
      });
      contexts.push(context);
      context.on('weberror', (error) => problems.push(error.error().stack));
      context.on('request', (request) => {
        if (!/^(blob|data):/.test(request.url()) && !request.url().startsWith(url))
          problems.push(request.url());
      });
      return new Workbench(await context.newPage(), url);
    });
    for (const context of contexts) await context.close();
    expect(problems).toEqual([]);
  },
  bench: async ({ newBench }, use) => use(await newBench()),
  /** `withHostedPage`, in the worker's browser. */
  hosted: async ({ shared: { browserOf } }, use) =>
    use(async (stack, work, imports) => withPageIn(await browserOf(stack), work, imports)),
});

/** Runs `script` in the page's worker before its own code. */
export function inWorker(bench, script) {
  return bench.page.route('**/engine-*.js', async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `${script};\n${await response.text()}` });
  });
}

export const NO_WEBGPU = 'delete WorkerNavigator.prototype.gpu';

/** Light or dark, wide or narrow: nothing overflows, and axe finds nothing serious. */
export async function audit(page) {
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of everyNth(2, [
    ['light', 1440],
    ['dark', 1440],
    ['dark', 390],
    ['light', 390],
  ])) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const { violations } = await page.evaluate(() =>
      window.axe.run({ resultTypes: ['violations'] }),
    );
    const serious = violations.filter(
      ({ impact }) => impact === 'serious' || impact === 'critical',
    );
    const look = `${colorScheme}, ${width} px`;
    expect(
      serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      look,
    ).toEqual([]);
    expect(
      await page.evaluate(() => document.documentElement.scrollWidth),
      look,
    ).toBeLessThanOrEqual(width);
  }
}
