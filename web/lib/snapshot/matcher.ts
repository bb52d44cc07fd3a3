// `await expect(page.locator('canvas')).toMatchRender('viewer')`

import { relative } from 'node:path';
import { type ExpectMatcherState, type MatcherReturnType, test } from '@playwright/test';
import { optionsOf, type RenderOptions, type SnapshotName, subjectOf } from './arguments.ts';
import { Assertion } from './assertion.ts';
import type { Subject } from './canvas.ts';
import { failWithoutRetry, ignoresSnapshots, Patience, placeOf } from './runner.ts';

/** Replays the canvas's frame on the canonical device, and compares it with the baseline exactly. */
export async function toMatchRender(
  this: ExpectMatcherState,
  received: Subject,
  nameOrOptions?: SnapshotName | RenderOptions,
  options?: RenderOptions,
): Promise<MatcherReturnType> {
  const { isNot } = this;
  const info = test.info();
  const subject = subjectOf(received);
  const { name, allow = [], timeout = this.timeout } = optionsOf(nameOrOptions, options);
  const held = { name: 'toMatchRender', pass: !isNot, message: () => '' };
  if (ignoresSnapshots(info)) return held;
  const caller = { stack: '' };
  Error.captureStackTrace(caller, toMatchRender);

  const place = placeOf(info, name);
  const assertion = new Assertion(info, new Patience(info, timeout), {
    subject,
    place,
    allow,
    isNot,
  });
  const { paragraphs, lateFailure } = await assertion.run();
  if (lateFailure !== undefined) {
    const stack = caller.stack.replace(/^.*/, () => `Error: ${lateFailure}`);
    failWithoutRetry(info, Object.assign(new Error(lateFailure), { stack }));
  }
  if (paragraphs.length === 0) return held;
  const receiver = 'mainFrame' in subject ? 'page' : String(subject);
  const heading = `expect(${receiver})${isNot ? '.not' : ''}.toMatchRender() failed`;
  const baseline = `Baseline: ${relative(process.cwd(), place.png)}`;
  return { ...held, pass: isNot, message: () => [heading, ...paragraphs, baseline].join('\n\n') };
}
