// Remote browsers, shards and merged reports.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { chromium, expect, test } from '@playwright/test';
import { findBrowser } from '../web/tools/find-browser.js';
import { ROOT } from './host.js';
import { needStack, rasterproof } from './support.ts';

test('--connect uses the browser of a Playwright server', async ({ playwright }) => {
  await needStack('swiftshader');
  const { STACKS } = await import('../dist/node/internals.js');
  const server = await playwright.chromium.launchServer({
    ...STACKS.swiftshader.options,
    executablePath: findBrowser('chromium'),
    host: '127.0.0.1',
  });
  const out = test.info().outputPath('out');
  const args = [
    'verify',
    'dense-mesh',
    '--connect',
    server.wsEndpoint(),
    '--json',
    '--out',
    out,
    '--save-buffers',
  ];
  const noLocalBrowser = { RASTERPROOF_CHROMIUM: '/nowhere' };
  try {
    const { status, report } = await rasterproof(args, noLocalBrowser);
    expect(report).toMatchObject({
      verdict: 'pass',
      stack: 'remote',
      runs: [{ api: 'webgpu' }, { api: 'webgl2' }],
    });
    expect(readFileSync(`${out}/${report.runs[0].files['device-color']}`)).toHaveLength(
      128 + 384 * 384 * 16,
    );
    expect(status).toBe(0);
  } finally {
    await server.close();
  }
  expect(await rasterproof(args, noLocalBrowser)).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('could not connect'),
  });
});

test("the docs' run-server gives WebGPU, and without --unsafe the command says what it lacks", async () => {
  await needStack('swiftshader');
  const docs = readFileSync(`${ROOT}docs/commands.md`, 'utf8');
  expect(docs).toMatch(/`--unsafe`.*whoever can reach the port can run\s+any program/s);
  const words = docs.match(/npx playwright (run-server .*) --port/)[1].split(' ');
  const env = { ...process.env, PLAYWRIGHT_BROWSERS_PATH: test.info().outputPath('browsers') };
  const calibrateOn = async (args) => {
    const cli = `${ROOT}node_modules/playwright-core/cli.js`;
    const server = spawn(process.execPath, [cli, ...args, '--port', '0'], { env });
    try {
      const [url] = String(await once(server.stdout, 'data')).match(/ws:\S+/);
      const stack = ['--stack', 'swiftshader', '--api', 'webgpu'];
      return await rasterproof(['calibrate', ...stack, '--connect', url]);
    } finally {
      server.kill('SIGKILL'); // once it has started a browser, it outlives SIGTERM
    }
  };

  // The server says where it expects its browser, which is then linked there.
  const [expected] = (await calibrateOn(words)).stderr.match(/(?<=doesn't exist at )\S+/);
  mkdirSync(dirname(expected), { recursive: true });
  symlinkSync(findBrowser('chromium') ?? chromium.executablePath(), expected);

  expect(await calibrateOn(words)).toMatchObject({ status: 0 });
  expect(await calibrateOn(words.filter((word) => word !== '--unsafe'))).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('only with --unsafe'),
  });
});

test('shards split a suite, and merge joins them into one table', async () => {
  await needStack('swiftshader');
  await needStack('llvmpipe');
  const out = (name) => test.info().outputPath(name);
  const scenes = ['coplanar', 'slivers', 'near-plane', '--api', 'webgl2'];
  const shards = [];
  for (const index of [1, 2])
    shards.push(
      await rasterproof([
        'verify',
        ...scenes,
        '--stack',
        'swiftshader',
        '--shard',
        `${index}/2`,
        '--out',
        out(`s${index}`),
        '--json',
      ]),
    );
  expect(shards.map(({ report }) => report.runs.map(({ scene }) => scene))).toEqual([
    ['coplanar', 'near-plane'],
    ['slivers'],
  ]);
  await rasterproof([
    'verify',
    'slivers',
    '--stack',
    'llvmpipe',
    '--fault',
    'flipped-y',
    '--out',
    out('mesa'),
  ]);

  expect((await rasterproof(['merge', out('s1'), out('s2/report.json')])).status).toBe(0);
  expect(await rasterproof(['merge', out('s1')])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('of 2 shards, only 1'),
  });
  const { status, report } = await rasterproof([
    'merge',
    out('s1'),
    out('s2'),
    out('mesa'),
    '--json',
    '--out',
    out('all'),
  ]);
  const pass = { verdict: 'pass', fault: null };
  expect(report.devices).toEqual([
    expect.stringMatching(/swiftshader/i),
    expect.stringMatching(/llvmpipe/),
  ]);
  expect(report.table).toEqual([
    { scene: 'coplanar', cells: [pass, null] },
    { scene: 'near-plane', cells: [pass, null] },
    { scene: 'slivers', cells: [pass, { verdict: 'fail', fault: 'flipped-y' }] },
  ]);
  expect(readFileSync(out('all/report.md'), 'utf8')).toContain(
    '| slivers | pass | fail: flipped-y |',
  );
  expect(status).toBe(1);

  for (const args of [
    ['merge', `${ROOT}package.json`],
    ['verify', '--shard', '3/2'],
    ['verify', 'slivers', '--shard', '1/2'],
  ]) {
    expect((await rasterproof(args)).status, args.join(' ')).toBe(2);
  }
});
