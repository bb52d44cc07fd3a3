// Replaying and judging a recorded frame, beside the software GPUs that draw it.

import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { decode } from 'fast-png';
import { useThreads, withCore } from '../../dist/node/internals.js';
import { ROOT } from '../host.js';
import { nestedEnvironment, resultsOf } from '../nested-runs.js';
import { recorded, withShowroom } from './showroom.js';
import { median, timeInTurns } from './timing.js';

const scratch = mkdtempSync(join(tmpdir(), 'rasterproof-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));
const cache = join(scratch, 'draws');
const emptyCache = () => rmSync(cache, { recursive: true, force: true });
// No benchmark finds, or leaves, anything in the user's own cache.
process.env.RASTERPROOF_DRAW_CACHE = cache;

/** The cache is warmed by another view of the scene, as by an earlier test of a suite. */
const OTHER_VIEW = { query: 'turn=65', viewport: { width: 320, height: 180 } };

const row = (peer, target, oursMs, peerMs) => ({
  peer,
  ratio: peerMs / oursMs,
  target,
  oursMs,
  peerMs,
  threads: availableParallelism(),
});

const render = ({ bytes }) => withCore((core, own) => own(new core.RecordingFile(bytes)).render());

async function check({ bytes }) {
  const { verdict, reason } = await withCore((core, own) =>
    JSON.parse(own(new core.RecordingFile(bytes)).check().report),
  );
  if (verdict !== 'pass') throw new Error(`the frame does not pass: ${reason}`);
}

/** Devices differ at edges and in filtering, so this only shows that both drew the same scene. */
function mustResemble(picture, screenshot) {
  const { data, channels } = decode(screenshot);
  const pixels = picture.width * picture.height;
  let near = 0;
  for (let pixel = 0; pixel < pixels; pixel++)
    near += [0, 1, 2].every(
      (c) => Math.abs(picture.rgba[4 * pixel + c] - data[channels * pixel + c]) <= 8,
    );
  if (near < 0.97 * pixels) throw new Error(`only ${near} of ${pixels} pixels are like the peer's`);
}

/** `work(frame)` with an empty cache and a warm one, beside the stack that drew the frame. */
function againstDevice(stack, target, work, checkAnswers = () => {}) {
  useThreads();
  return withShowroom(stack, async (open) => {
    const [frame, otherView] = [await recorded(open), await recorded(open, OTHER_VIEW)];
    const page = await open();
    const draw = () => page.evaluate('window.draw()');
    const answers = [];
    const ours = async () => answers.push(await work(frame));
    const cold = () => {
      emptyCache();
      return ours();
    };
    const [coldMs] = await timeInTurns([cold], 3, 1);
    emptyCache();
    await work(otherView);
    const [firstWarmMs] = await timeInTurns([ours], 1, 0);
    const [oursMs, peerMs] = await timeInTurns([ours, draw], 7, 1);
    checkAnswers(answers, frame);
    return { rows: [{ ...row(stack, target, oursMs, peerMs), firstWarmMs, coldMs }] };
  });
}

async function canonicalImage() {
  const pictures = [];
  const checkAnswers = (answers, { screenshot }) => {
    pictures.push(...answers);
    if (pictures.some(({ rgba }) => Buffer.compare(rgba, pictures[0].rgba) !== 0))
      throw new Error('the canonical image depends on the cache, or on the stack that recorded it');
    mustResemble(pictures[0], screenshot);
  };
  const rows = [];
  for (const [stack, target] of Object.entries({ swiftshader: 1, llvmpipe: 0.4 }))
    rows.push(...(await againstDevice(stack, target, render, checkAnswers)).rows);
  return { rows };
}

async function snapshotTest() {
  const env = { ...(await nestedEnvironment()), SCRATCH: scratch };
  const run = (...args) => {
    const cli = `${ROOT}node_modules/@playwright/test/cli.js`;
    const config = `${ROOT}e2e/bench/snapshot-test`;
    const command = [cli, 'test', '--config', config, '--reporter=json', ...args];
    const stdout = execFileSync(process.execPath, command, { env, encoding: 'utf8' });
    const results = Object.entries(resultsOf({ stdout, stderr: '' }));
    return (matcher) =>
      median(results.filter(([name]) => name.includes(matcher)).map(([, [only]]) => only.duration));
  };
  const ONCE = ['--grep', 'round 1'];
  emptyCache();
  const writing = run('--update-snapshots', ...ONCE);
  const passing = run();
  emptyCache();
  const cold = run(...ONCE);
  emptyCache();
  useThreads();
  const otherView = await withShowroom('swiftshader', (open) => recorded(open, OTHER_VIEW));
  await render(otherView);
  await check(otherView);
  const firstWarm = run(...ONCE);
  const [ours, peer] = ['toMatchRender', 'toHaveScreenshot'];
  const more = {
    firstWarmMs: firstWarm(ours),
    coldMs: cold(ours),
    writingMs: writing(ours),
    peerWritingMs: writing(peer),
  };
  return { rows: [{ ...row(peer, 0.33, passing(ours), passing(peer)), ...more }] };
}

async function recordingCost() {
  const figures = [];
  for (const [what, options] of Object.entries({
    'the 720p frame': {},
    'ten times the draws at 320x180': { ...OTHER_VIEW, query: 'copies=10' },
  })) {
    const [plainMs, recordedMs] = await withShowroom('llvmpipe', async (open) => {
      const pages = [await open(options), await open({ ...options, recorded: true })];
      return timeInTurns(pages.map((page) => () => page.evaluate('window.draw()')));
    });
    figures.push({ what, plainMs, recordedMs, percentAdded: 100 * (recordedMs / plainMs - 1) });
  }
  return { figures };
}

function replayScaling() {
  const file = join(scratch, 'frame');
  const costOf = ({ bytes }) => {
    writeFileSync(file, bytes);
    const command = [`${ROOT}e2e/bench/replay-alone.js`, file];
    const runs = [0, 1].map(() => JSON.parse(execFileSync(process.execPath, command)));
    return { ms: runs[1].ms, peakMb: Math.max(...runs.map(({ peakMb }) => peakMb)) };
  };
  return withShowroom('llvmpipe', async (open) => {
    const figures = [];
    for (const [what, options] of Object.entries({
      'the 720p frame': {},
      'ten times the draws and triangles': { query: 'copies=10' },
      'ten times the pixels': { viewport: { width: 4048, height: 2277 } },
      'ten times the texture bytes': { query: 'texels=1620' },
    }))
      figures.push({ what, ...costOf(await recorded(open, options)) });
    const [usual, ...larger] = figures;
    if (usual.peakMb > 1000) throw new Error(`the frame took ${usual.peakMb} MB`);
    const steep = larger.find(({ peakMb }) => peakMb > 10 * usual.peakMb);
    if (steep) throw new Error(`${steep.what} took more than ten times the memory`);
    return { figures };
  });
}

export const REPLAY = {
  'replay-720p': canonicalImage,
  'judge-replay-720p': () => againstDevice('swiftshader', 0.15, check),
  'snapshot-test': snapshotTest,
  'recording-cost': recordingCost,
  'replay-scaling': replayScaling,
};
