// rasterproof/record: records a canvas of a page that Playwright drives.

import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../core/errors.ts';
import { checkOptions, isFrom, pageOptionsOf, type RecordingOptions } from './options.ts';
import { type RecordablePage, type RecordFrameOptions, takeRecording } from './page-recorder.ts';

export type { RecordablePage, RecordFrameOptions, RecordingOptions };

/** Takes a Playwright page or context, before it navigates. */
export async function startRecording(
  target: { addInitScript(script: { content: string }): Promise<unknown> },
  options: RecordingOptions = {},
): Promise<void> {
  if (!target?.addInitScript)
    throw new InputError('startRecording: target must be a Playwright page or context');
  const file = join(dirname(fileURLToPath(import.meta.url)), '../recorder.js');
  const given = JSON.stringify(pageOptionsOf('startRecording', options));
  const setting = `globalThis.rasterproofOptions = ${given};`;
  await target.addInitScript({ content: `${setting}\n${readFileSync(file, 'utf8')}` });
}

/** The next whole frame as a .rprec file, or the last one if the page has stopped drawing. */
export async function recordFrame(
  page: RecordablePage,
  options: RecordFrameOptions = {},
): Promise<Uint8Array> {
  if (!page) throw new InputError('recordFrame: page must be a Playwright page');
  checkOptions<RecordFrameOptions>('recordFrame', options, {
    canvas: [(value) => typeof value === 'string', 'a CSS selector'],
    timeout: [
      (value) => isFrom(value, Number.MIN_VALUE, 2 ** 31 - 1),
      'a positive number of milliseconds',
    ],
  });
  return (await takeRecording(page, options)).bytes;
}
