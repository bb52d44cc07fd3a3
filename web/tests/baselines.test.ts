// Baselines that a release wrote must hold in every later one.

import { readFileSync } from 'node:fs';
import { decode } from 'fast-png';
import { expect, test } from 'vitest';
import { withCore } from '../core/core.ts';
import { openRecording } from '../lib/recording-file.ts';

const saved = (name) => readFileSync(new URL(`formats/${name}`, import.meta.url));

function baselineOf(name) {
  const { width, height, data } = decode(saved(`${name}.png`));
  return { image: { width, height, rgba: data }, text: saved(`${name}.txt`).toString() };
}

test.each(['webgl-1', 'webgpu-1'])('the baseline %s matches, and still explains a change', (name) =>
  withCore((core, own) => {
    const snapshot = own(new core.Snapshot(own(openRecording(core, saved(`${name}.rprec`)))));
    const { image, text } = baselineOf(name);
    expect(snapshot.matches(image, text)).toBe(true);
    expect(snapshot.newFindings(text)).toBe('[]');

    // Every digest and name in the text is still made alike, so only the edit is listed.
    image.rgba[0] ^= 1;
    expect(snapshot.matches(image, text)).toBe(false);
    const edited = text.replace('viewport = origin 0 0', 'viewport = origin 1 0');
    const { changes } = JSON.parse(snapshot.compare(image, edited).report);
    expect(changes.filter(({ kind }) => kind !== 'unknown')).toMatchObject([{ name: 'viewport' }]);
  }),
);
