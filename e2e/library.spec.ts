// The built library, on frames from renderers that share no code with it.

import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { framesOn } from './foreign/frames.js';
import { callIn } from './host.js';
import { test } from './page-support.ts';
import { DEVICES, dealt, PLAYERS, rasterproof, STACKS } from './support.ts';

const library = () => import('../dist/lib/index.js');
const only = (capture, buffer) => ({ ...capture, frame: { [buffer]: capture.frame[buffer] } });

for (const stack of PLAYERS) {
  test(`${stack}: another renderer's correct frames pass, and its faults are named`, async ({
    hosted,
  }) => {
    const { check } = await library();
    const frames = await framesOn(
      stack,
      (cases, api) => dealt(cases, `${stack} ${api}`, DEVICES),
      hosted,
    );
    for (const { api, scene, fault, capture } of frames) {
      const { verdict, diagnosis, profile } = await check(capture);
      const label = `${fault ?? 'correct'} ${scene} on ${api}`;
      expect.soft([verdict, diagnosis[0]?.fault], label).toEqual([fault ? 'fail' : 'pass', fault]);
      if (fault) continue;
      for (const buffer of ['ids', 'depth', 'color']) {
        expect
          .soft((await check(only(capture, buffer))).verdict, `${label}, ${buffer} alone`)
          .toBe('pass');
      }
      const { subpixelBits, planes } = STACKS[stack].find((known) => known.api === api);
      if (scene === 'confetti') expect.soft(profile, label).toMatchObject({ subpixelBits, planes });
    }
  });
}

const REFUSALS = {
  webgpu: ['color: a multisampled texture'],
  webgl2: [
    'color: the attachment has 16, 16, 16 bits of float',
    'depth: the attachment has 16',
    'color: the attachment has 5, 6, 5 bits',
    'a multisampled one',
    'ids must be',
  ],
};

for (const [stack, profiles] of Object.entries(STACKS)) {
  test(`${stack}: calibrate() and the readback helpers work on the caller's own device`, async ({
    hosted,
  }) => {
    await hosted(stack, async (page) => {
      for (const profile of profiles) {
        expect(await callIn(page, 'foreign/own-device.js', 'checkOwn', profile.api)).toMatchObject({
          profile,
          restored: true,
          refusals: REFUSALS[profile.api].map((text) => expect.stringContaining(text)),
          result: { verdict: 'pass', judged: ['ids', 'depth', 'color'], profile },
        });
      }
    });
  });
}

// The oldest three.js that is supported, and the oldest with a WebGPURenderer of its own.
const OLD_WEBGPU = '/node_modules/three-0.167/build/three.webgpu.js';
const RELEASES = {
  r160: { three: '/node_modules/three-0.160/build/three.module.js', 'three/webgpu': null },
  r167: { three: OLD_WEBGPU, 'three/webgpu': OLD_WEBGPU },
};

for (const [stack, kind, api, release] of [
  ['swiftshader', 'classic', 'webgl2'],
  ['swiftshader', 'classic-reversed', 'webgl2'],
  ['swiftshader', 'node', 'webgpu'],
  ['swiftshader', 'node-reversed', 'webgpu'],
  ['llvmpipe', 'node-webgl2', 'webgl2'],
  ['firefox', 'node', 'webgpu'],
  ['swiftshader', 'classic', 'webgl2', 'r160'],
  ['swiftshader', 'node', 'webgpu', 'r167'],
]) {
  test(`${stack}: three.js's ${kind} renderer${release ? ` of ${release}` : ''} is checked, and left as it was`, async ({
    hosted,
  }) => {
    const result = await hosted(
      stack,
      (page) => callIn(page, 'foreign/three-scenes.js', 'checkWith', kind),
      RELEASES[release],
    );
    expect(result).toMatchObject({
      verdict: 'pass',
      diagnosis: [],
      api,
      restored: true,
      narrow: 'pass',
      reason: expect.stringContaining('Not everything was judged: "lines" was left out'),
      skipped: [
        'lines',
        'wires',
        'never',
        'called',
        'cut',
        ...(kind.startsWith('node') ? ['counted'] : []),
      ].map((object) => ({ object })),
      seen: [
        'back',
        'bundled',
        'child',
        ...(kind.startsWith('node') ? [] : ['counted']),
        'groups',
        ...[0, 1, 2, 3, 4].map((i) => `instances, instance ${i}`),
        'mirrored',
        'range',
      ],
      culled: expect.stringMatching(/^fail: .*missing-geometry.*"back"/s),
      notFinite: [
        expect.stringMatching(/^error: "mirrored" cannot be drawn, because its transform/),
        expect.stringMatching(/^error: "instances" .* its instance 2 is not finite/),
      ],
    });
  });
}

test('a saved capture is judged by the command line and on the page', async ({ bench, hosted }) => {
  const { decodeCapture, encodeCapture } = await library();
  const files = await hosted('swiftshader', async (page) => {
    const saved = [];
    for (const fault of [undefined, 'flipped-y']) {
      saved.push(test.info().outputPath(`${fault ?? 'right'}.rpcap`));
      writeFileSync(
        saved.at(-1),
        encodeCapture(
          await callIn(page, 'foreign/renderer.js', 'capture', 'webgl2', 'rings', fault),
        ),
      );
    }
    return saved;
  });
  expect(decodeCapture(readFileSync(files[0])).draws).toHaveLength(3);

  const out = test.info().outputPath('out');
  const noBrowser = { RASTERPROOF_CHROMIUM: '/nowhere' };
  const right = await rasterproof(['check', files[0], '--sensitivity'], noBrowser);
  expect(right).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/could not reveal: .*provoking-vertex/),
  });
  const both = await rasterproof(['check', ...files, '--json', '--out', out], noBrowser);
  expect(both).toMatchObject({
    status: 1,
    report: { runs: [{ verdict: 'pass' }, { diagnosis: [{ fault: 'flipped-y' }] }] },
  });
  expect(readFileSync(`${out}/report.html`, 'utf8').match(/<img /g)).toHaveLength(8);
  writeFileSync(`${out}/cut.rpcap`, readFileSync(files[0]).subarray(0, 5000));
  expect(await rasterproof(['check', `${out}/cut.rpcap`])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cut.rpcap: not a whole'),
  });

  await bench.open();
  await bench.changes(1, () => bench.page.locator('#files').setInputFiles(files[1]));
  await expect(bench.verdict).toContainText(/fail.*flipped-y/s);
  await bench.page.keyboard.press('n');
  await expect(bench.page.getByRole('region', { name: 'Pixel inspector' })).toContainText(
    'fits the fault flipped-y',
  );
  await bench.choose('Scene', 'two-boxes');
  await expect(bench.verdict).toContainText(/pass.*26 triangles/s);
});
