// `toMatchRender` and `toMatchReference` for Playwright Test.

import {
  expect as base,
  type Expect,
  type ExpectMatcherState,
  type MatcherReturnType,
} from '@playwright/test';
import type { Capture, CheckResult } from '../pipeline/capture.ts';
import { json, png } from '../report/files.ts';
import { CAPTURE_EXTENSION, decodeCapture, encodeCapture } from './capture-file.ts';
import { check } from './check.ts';
import { explain } from './explain.ts';
import { test } from './snapshot/fixtures.ts';
import { toMatchRender } from './snapshot/matcher.ts';

export type { RecordingOptions } from './options.ts';
export type { RenderOptions } from './snapshot/arguments.ts';
export type { FaultName } from './snapshot/faults.ts';
export type { RecordingFixtures } from './snapshot/fixtures.ts';

/** Playwright's report shows images with these endings side by side, and under a slider. */
const IMAGE_ENDINGS: Record<string, string> = {
  reference: 'expected',
  device: 'actual',
  difference: 'diff',
};

async function attachFailure(
  capture: Capture,
  { images = {}, ...result }: CheckResult,
): Promise<void> {
  const info = test.info();
  const earlier = info.attachments.filter(({ name }) =>
    name.endsWith(`.${CAPTURE_EXTENSION}`),
  ).length;
  const name = `${capture.name ?? 'frame'}${earlier > 0 ? `-${earlier + 1}` : ''}`;
  const attach = (ending: string, contentType: string, body: string | Uint8Array): Promise<void> =>
    info.attach(name + ending, { contentType, body: Buffer.from(body) });

  await attach('-diagnosis.txt', 'text/plain', explain(result));
  for (const [kind, picture] of Object.entries(images))
    await attach(`-${IMAGE_ENDINGS[kind] ?? kind}.png`, 'image/png', png(picture));
  await attach('-result.json', 'application/json', json(result));
  await attach(`.${CAPTURE_EXTENSION}`, 'application/zip', encodeCapture(capture));
}

/** For `expect.extend`, beside matchers of your own. */
export const matchers = {
  toMatchRender,

  /** Takes a capture, or the bytes of a saved one. The verdict `error` fails under `.not` too. */
  async toMatchReference(
    this: ExpectMatcherState,
    received: Capture | Uint8Array,
  ): Promise<MatcherReturnType> {
    const capture = received instanceof Uint8Array ? decodeCapture(received) : received;
    const result = await check(capture, { images: true });
    const expected = this.isNot ? 'fail' : 'pass';
    const holds = result.verdict === expected;
    if (!holds) await attachFailure(capture, result);
    return {
      name: 'toMatchReference',
      pass: holds !== this.isNot,
      message: () => `Expected the verdict ${expected}, and got ${explain(result)}`,
    };
  },
};

export const expect: Expect<typeof matchers> = base.extend(matchers);
export { test };
