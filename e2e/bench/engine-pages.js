// Loads the engines' pages, each once in a run.

import { recordFrame, startRecording } from '../../dist/lib/record.js';
import { launchStack, STACKS } from '../../dist/node/internals.js';
import { withCheckoutServed } from '../host.js';
import { ENGINE_PAGES } from '../pages/regressions/index.js';

export const HOME = 'swiftshader';
const OTHERS = ['llvmpipe', 'firefox'];

export const pagesAtHome = () =>
  ENGINE_PAGES.map(({ name, path }) => ({ page: name, path, stack: HOME }));

export const pagesElsewhere = () =>
  ENGINE_PAGES.flatMap(({ name, path, api }) =>
    OTHERS.filter((stack) => STACKS[stack].apis.includes(api)).map((stack) => ({
      page: name,
      path,
      stack,
    })),
  );

/** One load of a page gives both checkers their input. */
async function load(browser, url) {
  const page = await browser.newPage({ viewport: { width: 320, height: 240 } });
  const thrown = new Promise((_, reject) => page.on('pageerror', reject));
  await startRecording(page);
  const loading = async () => {
    await page.goto(url);
    await page.waitForFunction('window.ready', null, { timeout: 120_000, polling: 50 });
    const recording = await recordFrame(page, { timeout: 120_000 });
    return { recording, screenshot: await page.screenshot() };
  };
  const taken = await Promise.race([thrown, loading()]);
  await page.close();
  return taken;
}

const loaded = new Map();

/** Adds a `recording` and a `screenshot` to each trial, from its `path` on its `stack`. */
export function loadAll(trials) {
  return withCheckoutServed(async (origin) => {
    for (const stack of [HOME, ...OTHERS]) {
      const browser = await launchStack(stack, { showsWebGpu: stack === HOME });
      try {
        for (const trial of trials.filter((each) => each.stack === stack)) {
          const name = `${trial.path} on ${stack}`;
          if (!loaded.has(name)) {
            console.error(`Recording ${name}`);
            loaded.set(name, await load(browser, `${origin}/e2e/pages/${trial.path}`));
          }
          Object.assign(trial, loaded.get(name));
        }
      } finally {
        await browser.close();
      }
    }
  });
}
