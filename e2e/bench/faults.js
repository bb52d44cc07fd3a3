// Faults caught, faults named and false alarms, beside two screenshot comparers.
//
// Their golden image of each scene is its correct frame on SwiftShader's WebGPU. They get the 8-bit
// sRGB image alone. rasterproof gets the geometry, and no golden image.

import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { encode } from 'fast-png';
import pixelmatch from 'pixelmatch';
import { check } from '../../dist/lib/index.js';
import { APIS_OF, framesOn } from '../foreign/frames.js';
import { ROOT } from '../host.js';

const THRESHOLDS = [0, 0.005, 0.01, 0.02, 0.035, 0.05, 0.1, 0.2, 0.3];

/** Upright and opaque, as a screenshot is. */
function screenshotOf({ api, width, height, frame: { color } }) {
  const row = (i) => Math.floor(i / (4 * width));
  const data = color.map((_, i) =>
    i % 4 === 3 ? 255 : color[api === 'webgl2' ? i + 4 * width * (height - 1 - 2 * row(i)) : i],
  );
  return { width, height, data };
}

function score(checker, frames, alarms, names) {
  const count = (wanted) => frames.filter(wanted).length;
  return {
    checker,
    faulty: count(({ fault }) => fault),
    caught: count(({ fault }, i) => fault && alarms[i]),
    named: names ? count(({ fault }, i) => fault && names[i] === fault) : 0,
    correct: count(({ fault }) => !fault),
    falseAlarms: count(({ fault }, i) => !fault && alarms[i]),
  };
}

async function ours(checker, frames, buffersOf) {
  const results = [];
  for (const { capture } of frames)
    results.push(await check({ ...capture, frame: buffersOf(capture.frame) }));
  return score(
    checker,
    frames,
    results.map(({ verdict }) => verdict !== 'pass'),
    results.map(({ diagnosis }) => diagnosis[0]?.fault),
  );
}

function pixelmatchScores(frames, pairs) {
  const sharesAt = (threshold, includeAA = false) =>
    pairs.map(
      ([{ data, width, height }, golden]) =>
        pixelmatch(data, golden.data, undefined, width, height, { threshold, includeAA }) /
        (width * height),
    );
  const at = (label, shares, allowed) =>
    score(
      `pixelmatch ${label}, ${Number((100 * allowed).toPrecision(3))}% allowed`,
      frames,
      shares.map((share) => share > allowed),
    );

  const tuned = THRESHOLDS.flatMap((threshold) =>
    [false, true].flatMap((includeAA) => {
      const shares = sharesAt(threshold, includeAA);
      return [0, ...shares].map((allowed) =>
        at(`best for this set: ${threshold}${includeAA ? ', includeAA' : ''}`, shares, allowed),
      );
    }),
  );
  const mistakes = ({ faulty, caught, falseAlarms }) => faulty - caught + falseAlarms;
  const [best] = tuned.sort((a, b) => mistakes(a) - mistakes(b) || a.falseAlarms - b.falseAlarms);
  return [
    ...[
      [0.2, 0],
      [0.1, 0.001],
      [0.035, 0.011],
    ].map(([threshold, allowed]) => at(threshold, sharesAt(threshold), allowed)),
    best,
  ];
}

/** It is a native program that only this benchmark needs, so it is not one of the dependencies. */
function installOdiff() {
  const prefix = `${ROOT}build/odiff/`;
  execFileSync(
    'npm',
    ['install', '--prefix', prefix, '--no-audit', '--ignore-scripts', 'odiff-bin@4.5.0'],
    { stdio: ['ignore', 2, 2] },
  );
  return createRequire(prefix)('odiff-bin');
}

async function odiffScore({ compare }, frames, pairs, antialiasing) {
  const folder = mkdtempSync(join(tmpdir(), 'rasterproof-'));
  const files = ['actual.png', 'golden.png', 'diff.png'].map((name) => join(folder, name));
  const alarms = [];
  try {
    for (const pair of pairs) {
      for (const [i, image] of pair.entries()) writeFileSync(files[i], encode(image));
      alarms.push(!(await compare(...files, { antialiasing })).match);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  return score(
    `odiff, defaults${antialiasing ? ' with antialiasing ignored' : ''}`,
    frames,
    alarms,
  );
}

export async function faults() {
  const odiff = installOdiff();
  const frames = [];
  for (const stack of Object.keys(APIS_OF)) frames.push(...(await framesOn(stack)));
  const pairs = frames.map(({ scene, capture }) =>
    [capture, frames.find((frame) => frame.scene === scene && !frame.fault).capture].map(
      screenshotOf,
    ),
  );
  return {
    figures: [
      await ours('rasterproof: ids, depth and 8-bit colour', frames, (frame) => frame),
      await ours('rasterproof: 8-bit colour alone', frames, ({ color }) => ({ color })),
      ...pixelmatchScores(frames, pairs),
      await odiffScore(odiff, frames, pairs, false),
      await odiffScore(odiff, frames, pairs, true),
    ],
  };
}
