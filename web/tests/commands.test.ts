// The built command, where it needs no browser: what it may replace, and how it ends.

import { execFile, execFileSync } from 'node:child_process';
import {
  copyFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { decodeCapture, encodeCapture } from '../lib/index.ts';
import { scratchFolder } from './scratch.ts';

const at = (path) => fileURLToPath(new URL(path, import.meta.url));
const CAPTURE = at('formats/capture-1.rpcap');
const RECORDING = at('formats/webgl-1.rprec');
const TRIANGLE = 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n';

/** A folder with these files, and a shell in it in which `rasterproof` finds no browser. */
function project(files = {}) {
  const folder = scratchFolder();
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(join(folder, name, '..'), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  const env = { ...process.env, RASTERPROOF_CHROMIUM: '/nowhere', CAPTURE, RECORDING };
  const defined = `rasterproof() { "${process.execPath}" "${at('../cli/rasterproof.js')}" "$@"; }`;
  const run = (line) =>
    new Promise((resolve) => {
      execFile(
        'bash',
        ['-o', 'pipefail', '-c', `${defined}; rasterproof ${line}`],
        { cwd: folder, env },
        (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
    });
  const read = (name) => readFileSync(join(folder, name), 'utf8');
  return { folder, run, read, list: (name) => readdirSync(join(folder, name)).sort() };
}

const refusal = (text) => ({ status: 2, stderr: expect.stringContaining(text) });

test('no command writes over a file that it reads', async () => {
  const scene = { formatVersion: 1, objects: [{ shape: { type: 'model', file: 'mesh.obj' } }] };
  const files = {
    'mesh.obj': TRIANGLE,
    'render.json': JSON.stringify(scene),
    'a.html': '<p>',
    'app.js': '0',
  };
  const { folder, run, read } = project(files);
  symlinkSync(folder, join(folder, 'link'));
  mkdirSync(join(folder, 'old'));
  for (const name of ['image.png', 'report.json'])
    copyFileSync(RECORDING, join(folder, 'old', name));
  for (const line of [
    'dice mesh.obj --cpu --out .',
    'dice render.json --cpu --out link',
    'render render.json --out .',
    'render old/image.png --out old',
    'lint old/report.json --out old',
  ]) {
    expect(await run(line), line).toMatchObject(refusal('is an input of this command'));
  }
  expect(await run('record a.html --out app.js')).toMatchObject(refusal('is not a recording'));
  for (const [name, contents] of Object.entries(files)) expect(read(name)).toBe(contents);
  expect(read('old/image.png')).toBe(readFileSync(RECORDING, 'utf8'));
});

test("another program's files are not replaced by a report, nor removed", async () => {
  const files = {
    'a/report.json': '{"verdict": "pass", "tool": "other"}',
    'b/junit.xml': '<testsuites name="other"/>',
    'c/report.sarif': '{"runs": []}',
    'c/new.png': 'mine',
    'c/image.png': 'mine',
  };
  const { run, read } = project(files);
  for (const line of ['check absent.rpcap --out a', 'verify --out b', 'lint $RECORDING --out c'])
    expect(await run(line), line).toMatchObject(refusal("is not a report of rasterproof's"));
  for (const line of [
    'diff absent absent --out c',
    'render absent.rprec --out c',
    'verify --shard 0 --out a',
  ])
    expect((await run(line)).status, line).toBe(2);
  for (const [name, contents] of Object.entries(files)) expect(read(name)).toBe(contents);
});

test("render replaces its own render.json, and not another program's", async () => {
  const { run, read } = project({ 'a.obj': TRIANGLE, 'render.json': '{"formatVersion": 2}' });
  const renderTo = (out) => run(`render a.obj --size 8x8 --out ${out}`);
  expect(await renderTo('.')).toMatchObject(refusal("is not a report of rasterproof's"));
  expect(read('render.json')).toBe('{"formatVersion": 2}');
  expect([(await renderTo('out')).status, (await renderTo('out')).status]).toEqual([0, 0]);
});

test('a command that is refused leaves no earlier pass, unless that is its input', async () => {
  const { folder, run, list } = project();
  expect((await run('check $CAPTURE --out first')).status).toBe(0);
  expect((await run('merge first --out merged')).status).toBe(0);
  for (const [earlier, line] of [
    ['merged', 'merge first absent --out out'],
    ['first', 'verify --shard 3/2 --out=out'],
    ['first', 'verify slivers --shard 1/2 --out out'],
    ['first', 'check --sensitivty $CAPTURE --out out'],
  ]) {
    cpSync(join(folder, earlier), join(folder, 'out'), { recursive: true });
    expect((await run(line)).status, line).toBe(2);
    expect(
      list('out').filter((name) => name !== 'runs'),
      line,
    ).toEqual([]);
  }
  expect(await run('merge first --out first')).toMatchObject(refusal('is an input'));
  expect((await run('merge first --jsno --out first')).status).toBe(2);
  expect(list('first')).toEqual(['junit.xml', 'report.html', 'report.json', 'runs']);
});

test('a closed pipe or a folder that cannot be written ends cleanly', async () => {
  const { run, list } = project({ file: '' });
  expect(await run('--help | true')).toMatchObject({ status: 0, stderr: '' });
  expect(await run('check $CAPTURE --json --out out | true')).toMatchObject({
    status: 0,
    stderr: '',
  });
  expect(list('out')).toContain('report.json');
  expect((await run('check $RECORDING 2>&1 | true')).status).toBe(141);
  // Not even root can write there.
  for (const out of [
    'file/out',
    ...(process.platform === 'linux' ? ['/proc', '/proc/out/deeper'] : []),
  ]) {
    expect(await run(`verify --out ${out}`)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^rasterproof: --out: .* Choose another folder.\n$/),
    });
  }
});

test('verify takes a folder for the models in it', async () => {
  const { run } = project({
    'models/b.obj': TRIANGLE,
    'models/a/A.OBJ': TRIANGLE,
    'models/._b.obj': 'x',
    'models/b.mtl': '',
    'none/a.txt': '',
  });
  const { runs } = JSON.parse((await run('verify models --json')).stdout);
  expect(runs.map(({ scene }) => scene)).toEqual(['models/a/A.OBJ', 'models/b.obj']);
  expect(await run('verify none')).toMatchObject(refusal('none: the folder holds no .gltf'));
});

test('links, pipes and archives are taken for what they are', async () => {
  const { folder, run } = project({
    'models/a.obj': TRIANGLE,
    'elsewhere/b.obj': TRIANGLE,
    'backup.tar.gz': gzipSync('mine'),
    'a.html': '<p>',
    unnamed: readFileSync(RECORDING),
  });
  symlinkSync('../elsewhere', join(folder, 'models/linked'));
  symlinkSync('.', join(folder, 'models/again'));
  execFileSync('mkfifo', [join(folder, 'pipe')]);

  const { runs } = JSON.parse((await run('verify models --json')).stdout);
  expect(runs.map(({ scene }) => scene)).toEqual(['models/a.obj', 'models/linked/b.obj']);
  expect(await run('record a.html --out backup.tar.gz')).toMatchObject(refusal('not a recording'));
  expect((await run('render unnamed --out out')).stdout).toContain('the canonical image');
  expect(await run('check pipe')).toMatchObject(refusal('pipe: is a pipe'));
  expect(await run('render a.html/b.obj --out out')).toMatchObject(refusal('not a file'));
});

test('a failure says what, where and what next, and JUnit has times, notes and images', async () => {
  const capture = decodeCapture(readFileSync(CAPTURE));
  capture.frame.ids.reverse();
  const { run, read } = project({
    'a.rpcap': encodeCapture({ ...capture, notes: ['Drawn at dusk.'] }),
  });
  const { status, stdout } = await run('check a.rpcap --out out');
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /wrong pixels.*Worst pixel \d+,\d+ .*Likely cause: .*open out\/report.html/s,
  );
  expect(stdout).not.toMatch(/interior|declared|control|planes/);

  await run('merge out --out all');
  const timeIn = (text) => Number(text.match(/<testcase .*? time="(.*?)"/)[1]);
  for (const folder of ['out', 'all']) {
    const junit = read(`${folder}/junit.xml`);
    expect(junit).toContain('note: Drawn at dusk.');
    expect(timeIn(junit)).toBeGreaterThan(0);
    expect(timeIn(junit)).toBe(timeIn(read('out/junit.xml')));
    expect(read(`${folder}/${junit.match(/\[\[ATTACHMENT\|(.*?)\]\]/)[1]}`)).toContain('PNG');
  }
});

test('each command knows its own reports, and leaves no earlier pass when its input is bad', async () => {
  const { run, read, list } = project({ 'a.obj': TRIANGLE, 'bad.rprec': 'x', 'bad.obj': 'f 1' });
  const small = '--cpu --size 16x16';
  for (const [out, good, bad] of [
    ['check', 'check $CAPTURE', 'check bad.rprec'],
    ['diff', 'diff $RECORDING $RECORDING', 'diff bad.rprec $RECORDING'],
    ['lint', 'lint $RECORDING', 'lint bad.rprec'],
    ['render', 'render $RECORDING', 'render bad.rprec'],
    ['dice', `dice a.obj ${small}`, `dice bad.obj ${small}`],
    ['experiments', `experiments a.obj ${small}`, `experiments bad.obj ${small}`],
  ]) {
    await run(`${good} --out ${out}`);
    const first = Object.fromEntries(
      list(out)
        .filter((name) => /^(report|junit|experiments)\./.test(name) || out === 'render')
        .map((name) => [name, read(`${out}/${name}`)]),
    );
    expect(first, good).not.toEqual({});
    expect(await run(`${bad} --out ${out}`), bad).toMatchObject(refusal('rasterproof: bad.'));
    for (const name of list(out).filter((each) => each in first))
      expect(read(`${out}/${name}`), `${bad}: ${name}`).not.toBe(first[name]);
  }
});

test("a model's files are found in another letter case, and are inputs too", async () => {
  const { run, read } = project({
    'a.obj': `mtllib Paints\\A.mtl\nusemtl red\n${TRIANGLE}`,
    'paints/a.MTL': 'newmtl red\nKd 1 0 0\nbump IMAGE.PNG\nbump gone.png',
    'paints/image.png': 'mine',
  });
  expect((await run('render a.obj --size 8x8 --out out')).stderr.match(/"\S+"/g)).toEqual([
    '"Paints\\gone.png"',
  ]);
  expect(await run('render a.obj --out paints')).toMatchObject(refusal('is an input'));
  expect(read('paints/image.png')).toBe('mine');
});
