// The package as users get it: installed in an empty folder, with no C++ toolchain needed.

import { execFileSync, spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { ROOT } from './host.js';
import { cleanEnvironment, nestedEnvironment, resultsOf } from './nested-runs.js';
import { needStack, SOAKING } from './support.ts';

const { devDependencies } = JSON.parse(readFileSync(`${ROOT}package.json`, 'utf8'));
const pinned = (name) => `${name}@${devDependencies[name]}`;
const env = cleanEnvironment();
// The copies below take this checkout's WebAssembly, if their C++ is the same. Only the soak has
// time to compile it again.
if (!SOAKING) env.RASTERPROOF_PREBUILT = ROOT;
const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

const ONE_TRIANGLE = `import { check } from 'rasterproof';
const frame = (ids) => ({ api: 'webgpu', width: 2, height: 1, viewProjection: [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1],
  draws: [{ id: 7, positions: new Float32Array([-1,-1,0.5, 0,-1,0.5, -0.5,1,0.5]) }], frame: { ids: new Uint32Array(ids) } });
console.log((await check(frame([7, 0]))).verdict, (await check(frame([7, 7]))).verdict);`;

const RECORDER_EXPORTS = `import { readFileSync } from 'node:fs';
import { recordFrame, startRecording } from 'rasterproof/record';
const script = readFileSync(new URL(import.meta.resolve('rasterproof/recorder.js')), 'utf8');
await startRecording({ addInitScript: ({ content }) => console.log(String(content.endsWith(script)), typeof recordFrame) });`;

let folder = '';
test.beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'rasterproof-'));
});
test.afterEach(() => rmSync(folder, { recursive: true, force: true }));

function install(...packages) {
  const project = join(folder, 'project');
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{"type": "module"}');
  run(project, 'npm', 'install', '--prefer-offline', '--no-audit', ...packages);
  return project;
}

/** What a clone would have. */
function copyOfCheckout() {
  const copy = join(folder, 'repository');
  const files = run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0')) {
    if (file && existsSync(ROOT + file)) cpSync(ROOT + file, join(copy, file));
  }
  return copy;
}

// Packing builds dist/ again, so it is done in a copy: other tests are reading the checkout's.
let tarball = null;
function packed() {
  if (!tarball) {
    const copy = copyOfCheckout();
    symlinkSync(`${ROOT}node_modules`, join(copy, 'node_modules'));
    const [{ filename }] = JSON.parse(run(copy, 'npm', 'pack', '--json'));
    tarball = readFileSync(join(copy, filename));
  }
  writeFileSync(join(folder, 'rasterproof.tgz'), tarball);
  return join(folder, 'rasterproof.tgz');
}

function expectWorking(project) {
  expect(
    run(project, 'npx', 'rasterproof', 'verify', 'two-boxes', '--stack', 'swiftshader'),
  ).toContain('PASS: 6 of 6');
  writeFileSync(join(project, 'check.js'), ONE_TRIANGLE);
  expect(run(project, 'node', 'check.js')).toBe('pass fail\n');
}

test('the packed package verifies and checks, and carries its types and notices', async () => {
  await needStack('swiftshader');
  const project = install(packed());
  expectWorking(project);
  writeFileSync(join(project, 'record.js'), RECORDER_EXPORTS);
  expect(run(project, 'node', 'record.js')).toBe('true function\n');
  expect(
    run(project, 'npx', 'rasterproof', 'check', `${ROOT}web/tests/formats/webgl-1.rprec`),
  ).toContain('PASS: 1 of 1');
  expect(existsSync(join(project, 'node_modules/three'))).toBe(false);
  expect(
    readFileSync(join(project, 'node_modules/rasterproof/dist/page/NOTICES.txt'), 'utf8'),
  ).toMatch(/nlohmann.*Apache License\s+Version 2.0/s);

  writeFileSync(
    join(project, 'typed.ts'),
    `import { check } from 'rasterproof';\nconst n: string = (await check({ api: 'vulkan' })).unexplained;`,
  );
  const { stdout } = spawnSync(
    `${ROOT}node_modules/.bin/tsc`,
    '--noEmit --strict --module nodenext --target es2022 typed.ts'.split(' '),
    { cwd: project, encoding: 'utf8' },
  );
  expect(stdout.match(/^\S+(?=\(\d)/gm)).toEqual(['typed.ts', 'typed.ts']);
});

test('it installs beside the oldest three.js that it supports, and is bundled with it', () => {
  const oldest = devDependencies['three-0.160'].replace('npm:', '');
  const project = install(packed(), oldest);
  writeFileSync(join(project, 'index.html'), '<script type="module" src="/main.js"></script>');
  writeFileSync(
    join(project, 'main.js'),
    "import * as all from 'rasterproof/three'; window.all = all;",
  );
  expect(run(project, `${ROOT}node_modules/.bin/vite`, 'build')).toContain('built in');
});

test('installing from a git URL builds it', async () => {
  test.setTimeout(1_500_000);
  await needStack('swiftshader');
  const repository = copyOfCheckout();
  run(repository, 'git', 'init');
  run(repository, 'git', 'add', '.');
  run(
    repository,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.invalid',
    'commit',
    '-m',
    'test',
  );
  expectWorking(install(`git+file://${repository}`));
});

test('modules that were built from other sources are refused', () => {
  const copy = copyOfCheckout();
  symlinkSync(`${ROOT}node_modules`, join(copy, 'node_modules'));
  rmSync(join(copy, 'cpp/base/limits.hpp'));
  const options = { cwd: copy, env: { ...env, RASTERPROOF_PREBUILT: ROOT }, encoding: 'utf8' };
  expect(spawnSync('npm', ['pack'], options)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('not built from these C++ sources'),
  });
});

/** Saves the code blocks of a page of the docs that begin with a file's name. */
function saveBlocks(page, project) {
  const text = readFileSync(`${ROOT}docs/${page}`, 'utf8');
  const blocks = [...text.matchAll(/```js\n\/\/ (\S+)\n(.*?)```/gs)];
  for (const [, file, code] of blocks) writeFileSync(join(project, file), code);
  return { text, files: Object.fromEntries(blocks.map(([, file, code]) => [file, code])) };
}

/** The first try of each test. */
async function playwrightIn(project, ...args) {
  const options = {
    cwd: project,
    env: await nestedEnvironment(),
    encoding: 'utf8',
    maxBuffer: 1e8,
  };
  const ended = spawnSync('npx', ['playwright', 'test', '--reporter', 'json', ...args], options);
  return Object.fromEntries(
    Object.entries(resultsOf(ended)).map(([name, [first]]) => [name, first]),
  );
}

async function followSnapshotGuide(project, { text, files }) {
  expect(Object.keys(files)).toEqual(['viewer.spec.js']);
  const viewer = async (...args) =>
    (await playwrightIn(project, 'viewer', ...args))['viewer.spec.js: the viewer'];
  const baseline = () =>
    text.match(/^viewer\.spec\.js-snapshots\S+/gm).map((file) => readFileSync(join(project, file)));

  expect((await viewer()).error.message).toMatch(/viewer\.png, writing actual/);
  const first = baseline();
  expect(await viewer()).toMatchObject({ status: 'passed', annotations: [] });

  const app = join(project, 'three-app.js');
  writeFileSync(app, readFileSync(app, 'utf8').replace('roughness: 0.4', 'roughness: 0.45'));
  const { error, attachments } = await viewer();
  const shown = text.match(/```text\nError: (expect.*?)\n```/s)[1];
  expect(error.message).toContain(shown);
  expect(attachments.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['expected', 'actual', 'diff'].map((kind) => `viewer-${kind}.png`)),
  );
  expect(baseline()).toEqual(first);

  expect((await viewer('--update-snapshots')).status).toBe('passed');
  const [picture, draws] = baseline();
  expect(picture).not.toEqual(first[0]);
  expect(String(draws)).toMatch(/roughness\b.* 0\.45$/m);
}

async function followCaptureGuide(project, { files }) {
  expect(Object.keys(files)).toEqual(['three-check.js', 'webgpu-check.js', 'render.spec.js']);
  writeFileSync(
    join(project, 'webgpu.spec.js'),
    files['render.spec.js'].replace('three-check', 'webgpu-check'),
  );
  const results = await playwrightIn(project, 'broken', 'render.spec', 'webgpu');
  expect(
    Object.entries(results).map(([name, { status, error }]) => [name, status, error?.message]),
  ).toEqual([
    ['broken.spec.js: an upside-down frame', 'failed', expect.stringContaining('flipped-y')],
    [
      'broken.spec.js: an error does not satisfy .not',
      'failed',
      expect.stringContaining('Nothing is in view'),
    ],
    ['render.spec.js: the frame is right', 'passed', undefined],
    ['webgpu.spec.js: the frame is right', 'passed', undefined],
  ]);
  const attached = results['broken.spec.js: an upside-down frame'].attachments.map(
    ({ name }) => name,
  );
  expect(attached).toEqual(
    expect.arrayContaining(
      ['diagnosis.txt', 'expected.png', 'actual.png', 'diff.png', 'causes.png'].map(
        (name) => `frame-${name}`,
      ),
    ),
  );
}

test('the guides lead to a snapshot, its failure and its update, and to checked captures', async () => {
  await needStack('swiftshader');
  const project = install(packed(), ...['three', 'vite', '@playwright/test'].map(pinned));
  cpSync(`${ROOT}e2e/guide-project`, project, { recursive: true });
  // Vite looks for dependencies only on its first start, so every file must be there by then.
  const [guide, captures] = ['guide.md', 'captures.md'].map((page) => saveBlocks(page, project));
  await test.step('snapshots', () => followSnapshotGuide(project, guide));
  await test.step('captures', () => followCaptureGuide(project, captures));
});
