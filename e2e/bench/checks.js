// The library's `check()` at 1920x1080: wrong frames beside the right one.

import { check, decodeCapture } from '../../dist/lib/index.js';
import { callIn, withHostedPage } from '../host.js';

const FAULTS = ['scaled-color', 'pixel-offset', 'missing-geometry'];

/** Mistakes that no known fault fits, so that every profile and every buffer is tried. */
const UNKNOWN = {
  'a moved object': ({ draws }) => ({
    draws: draws.with(6, { ...draws[6], model: draws[6].model.with(12, draws[6].model[12] + 0.2) }),
  }),
  'another field of view': ({ viewProjection }) => ({
    viewProjection: viewProjection.map((value, i) => (i % 4 < 2 ? 1.01 * value : value)),
  }),
};

/** The plain core has one thread, so its CPU time is what someone waits for. */
async function timedCheck(capture, verdict, fault) {
  const start = process.cpuUsage();
  const result = await check(capture);
  const { user, system } = process.cpuUsage(start);
  if (result.verdict !== verdict || result.diagnosis[0]?.fault !== fault)
    throw new Error(`${result.verdict}, ${result.diagnosis[0]?.fault}: not ${verdict}, ${fault}`);
  return (user + system) / 1e3;
}

export async function failingChecks() {
  const [right, ...faulty] = await withHostedPage('llvmpipe', async (page) => {
    const captures = [];
    for (const fault of [undefined, ...FAULTS]) {
      const file = await callIn(page, 'bench/checks-in-page.js', 'drawn', fault);
      captures.push(decodeCapture(Buffer.from(file, 'base64')));
    }
    return captures;
  });
  await timedCheck(right, 'pass'); // loads and warms the core
  const peerMs = await timedCheck(right, 'pass');
  const rows = [];
  const add = (wrong, oursMs) =>
    rows.push({ wrong, peer: 'a pass', ratio: peerMs / oursMs, target: 1 / 3, oursMs, peerMs });
  for (const [i, fault] of FAULTS.entries()) add(fault, await timedCheck(faulty[i], 'fail', fault));
  for (const [wrong, change] of Object.entries(UNKNOWN))
    add(wrong, await timedCheck({ ...right, ...change(right) }, 'fail'));
  return { rows };
}
