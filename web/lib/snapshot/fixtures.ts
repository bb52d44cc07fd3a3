// Playwright's `test`, with the recorder in every page.

import { type BrowserContext, test as base } from '@playwright/test';
import { pageOptionsOf, type RecordingOptions } from '../options.ts';
import { startRecording } from '../record.ts';

export interface RecordingFixtures {
  /** The recorder's options, or `false` to leave it out. */
  recording: RecordingOptions | boolean;
}

// The browser outlives the tests, so its contexts take the option of whichever test or hook runs.
let current: RecordingFixtures['recording'] | undefined;
const started = new WeakSet<BrowserContext>();

function optionsOf(recording: unknown): RecordingOptions | undefined {
  if (recording === false) return undefined;
  return pageOptionsOf('recording', recording === true ? {} : recording);
}

async function start(context: BrowserContext, recording: unknown): Promise<void> {
  const options = optionsOf(recording);
  if (options) await startRecording(context, options);
}

const extended = base.extend<RecordingFixtures & { _recordingOption: undefined }>({
  recording: [true, { option: true }],

  _recordingOption: [
    async ({ recording }, use) => {
      optionsOf(recording);
      current = recording;
      await use(undefined);
      current = undefined;
    },
    // As Playwright's own context options, it is set up for beforeAll and afterAll too.
    { auto: 'all-hooks-included' as unknown as true, box: true },
  ],

  browser: [
    async ({ browser }, use, { project }) => {
      const { newContext } = browser;
      const { recording = true } = project.use as Partial<RecordingFixtures>;
      // `newPage` calls it too.
      browser.newContext = async (options) => {
        const context = await newContext.call(browser, options);
        await start(context, current ?? recording);
        started.add(context);
        return context;
      };
      await use(browser);
      browser.newContext = newContext;
    },
    { scope: 'worker', box: true },
  ],

  // A context that is reused, or that an earlier fixture made, does not come from `newContext`.
  context: async ({ context, recording }, use) => {
    if (!started.has(context)) await start(context, recording);
    await use(context);
  },
});

export const test = extended as unknown as ReturnType<typeof base.extend<RecordingFixtures>>;
