// The page with a person's own files, links and downloads.

import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from '@playwright/test';
import { unzipSync } from 'fflate';
import { BIN, gltfOf, LARGE_OBJ, MTL, OBJ, saved, sceneOf } from './own-files.ts';
import { test } from './page-support.ts';
import { rasterproof } from './support.ts';

test('a model opens from picked files, a picked folder, dropped files and a dropped folder', async ({
  bench,
}) => {
  const ways = [
    (files) => bench.pickFiles(files),
    (files) => bench.pickFiles(dirname(files[0]), 'Open folder'),
    (files) => bench.drop(files),
    (files) => bench.drop([dirname(files[0])]),
  ];
  await bench.open();
  for (const [index, open] of ways.entries()) {
    const name = `<b>四面体 ${index}.OBJ`;
    await open([
      saved(`${index}/${name}`, OBJ),
      saved(`${index}/paint.mtl`, MTL),
      saved(`${index}/notes.txt`, 'hello'),
    ]);
    await expect(bench.page.locator('#scene option:checked')).toContainText(name);
    await expect(bench.verdict).toContainText(/pass.* 4 triangles/s);
    await expect(bench.verdict).not.toContainText('paint.mtl');
  }
});

test('a bad file is explained, and the open scene keeps its edits', async ({ bench }) => {
  await bench.open();
  await bench.type('Size', 1.5);
  await bench.expectVerdict('pass');
  const edited = await bench.hash(0);
  await bench.drop([saved('bad.obj', 'v 0 0 0\nf 1 2 3\n')]);
  await expect(bench.page.getByRole('alert')).toContainText(/bad.obj: line 2/);
  await bench.press('Verify');
  await bench.expectVerdict('pass');
  expect(await bench.hash(0)).toBe(edited);

  await bench.changes(0, () => bench.choose('Scene', 'coplanar'));
  await bench.page.goBack();
  await expect.poll(() => bench.hash(0)).toBe(edited);
});

test('the editor marks an error in place, and a good edit verifies', async ({ bench }) => {
  const editor = bench.page.getByRole('textbox', { name: 'Scene JSON' });
  const scene = (object) =>
    `{"formatVersion": 1,\n"objects": [{"shape": {"type": "sphere", ${object}}}]}`;
  await bench.open();
  await bench.pick('JSON');
  await expect(editor).toContainText('"orthographic"');
  for (const [text, marked, message] of [
    [scene('"radios": 1'), '"radios"', 'did you mean "radius"'],
    [scene('"radius": -12'), '-12', 'objects[0].shape.radius: must be greater than 0'],
    [scene('"radius": 1;'), ';', 'line 2'],
  ]) {
    await editor.fill(text);
    await expect(bench.page.getByRole('alert')).toContainText(message);
    await expect(bench.page.locator('.cm-lintRange-error')).toHaveText(marked);
    await bench.expectVerdict('error');
  }
  await bench.changes(1, () => editor.fill(scene('"radius": 1')));
  await bench.expectVerdict('pass');
  await expect(bench.page.locator('.cm-lintRange-error')).toHaveCount(0);
  await bench.pick('Sliders');
  await bench.changes(1, () => bench.drag(bench.slider('Size'), 0.3, 0.2));
});

test('the scene, the report and the buffers download', async ({ bench }) => {
  await bench.open('#tick=120');
  await bench.type('Intensity', 70);
  await bench.expectVerdict('pass');
  const report = JSON.parse(readFileSync(await bench.download('Report, JSON'), 'utf8'));
  expect(report).toMatchObject({
    formatVersion: 1,
    verdict: 'pass',
    runs: [{ tick: 120, adapter: { software: true } }],
  });
  expect(readFileSync(await bench.download('Report, HTML'), 'utf8').match(/<img /g)).toHaveLength(
    5,
  );
  const buffers = unzipSync(readFileSync(await bench.download('Buffers')));
  expect(Object.values(buffers).map((file) => file.length)).toEqual(
    Array(4).fill(128 + 128 * 128 * 16),
  );

  const scene = saved('edited.json', readFileSync(await bench.download('Scene')));
  const again = await rasterproof([
    'verify',
    scene,
    '--tick',
    '120',
    '--api',
    'webgpu',
    '--stack',
    'swiftshader',
    '--json',
  ]);
  expect(again.report.runs[0].hashes).toEqual(report.runs[0].hashes);
});

test('a link reproduces the page, with a small model in it', async ({ bench, newBench }) => {
  await bench.open();
  await bench.drop([saved('a.obj', OBJ), saved('paint.mtl', MTL)]);
  await expect(bench.verdict).toContainText(/\b4 triangles/);
  await bench.drag(bench.pane(0), 0.4, 0.6);
  await bench.choose('Break it', 'swapped-channels');
  await bench.choose('Third view', 'causes');
  await bench.expectVerdict('fail');
  await bench.press('Zoom in');
  await expect(bench.page).toHaveURL(/viewport=/);

  const other = await newBench();
  await other.open(new URL(bench.page.url()).hash, 'fail');
  for (const pane of [0, 1, 2])
    await expect.poll(() => other.hash(pane)).toBe(await bench.hash(pane));
});

test('a link to a large model asks for the file, and a damaged link says so', async ({
  bench,
  newBench,
}) => {
  const large = saved('large.obj', LARGE_OBJ);
  await bench.open();
  await bench.drop([large]);
  await expect(bench.verdict).toContainText(/\b4 triangles/);
  await bench.type('Resolution', 99);
  await expect(bench.page).toHaveURL(/json=/);

  const other = await newBench();
  await other.open(new URL(bench.page.url()).hash);
  await expect(other.page.getByRole('alert')).toContainText('large.obj');
  await other.drop([large]);
  await expect(other.verdict).toContainText('4 triangles at 99×99');

  await other.page.goto(`${other.url}#v=1&json=AAAA`);
  await expect(other.page.getByRole('alert')).toContainText('"json" is damaged');
});

test('a file that is saved again on disk after it was picked still works, and can be opened anew', async ({
  bench,
}) => {
  const files = [saved('a.obj', OBJ), saved('paint.mtl', MTL)];
  await bench.open();
  await bench.pickFiles(files);
  await expect(bench.verdict).toContainText(/pass.* 4 triangles/s);
  saved('a.obj', OBJ.replace('f 2 3 4\n', ''));
  await bench.type('Resolution', 70);
  await bench.choose('Scene', 'coplanar');
  await expect(bench.verdict).toContainText('258 triangles');
  await bench.choose('Scene', 'a.obj');
  await expect(bench.verdict).toContainText(/pass.* 4 triangles at 70×70/s);

  await bench.pickFiles([files[0]]);
  await expect(bench.verdict).toContainText(/pass.* 3 triangles at 70×70/s);
  await expect(bench.verdict).not.toContainText('paint.mtl');
  await bench.page.goBack();
  await expect(bench.verdict).toContainText(/pass.* 4 triangles at 70×70/s);
});

test('a .gltf and its .bin open together, or apart in either order', async ({ bench }) => {
  const pair = (name) => [
    saved(`${name}.gltf`, gltfOf(`data/${name}%20x.BIN`)),
    saved(`${name} x.bin`, BIN),
  ];
  const opened = async (name) => {
    await expect(bench.scene).toHaveText(`${name}.gltf`);
    await expect(bench.verdict).toContainText(/pass.* 1 triangle at/s);
    await expect(bench.page.getByRole('alert')).toHaveCount(0);
  };
  await bench.open();
  await bench.pickFiles(pair('together'));
  await opened('together');

  await bench.pickFiles([pair('first')[0]]);
  await expect(bench.page.getByRole('alert')).toContainText('Open first x.BIN too');
  await bench.pickFiles([pair('first')[1]]);
  await opened('first');

  await bench.drop([pair('last')[1]]);
  await expect(bench.page.locator('#hint')).toContainText('open the model that uses last x.bin');
  await bench.drop([pair('last')[0]]);
  await opened('last');
  await expect(bench.page.locator('#hint')).toContainText('last x.BIN, opened earlier');

  await bench.type('Resolution', 50);
  await expect(bench.verdict).toContainText('at 50×50');
  await bench.drop([saved('last x.bin', BIN.subarray(0, 20))]);
  await expect(bench.page.getByRole('alert')).toContainText('cut short');
  await bench.drop(pair('last'));
  await opened('last');
  await expect(bench.verdict).toContainText('at 50×50');
});

test('an .mtl that comes later, or again, colours its .obj and keeps the edits', async ({
  bench,
}) => {
  await bench.open();
  await bench.drop([saved('a.obj', OBJ)]);
  await expect(bench.verdict).toContainText('"paint.mtl" was not found');
  await bench.type('Resolution', 60);
  const colours = new Set();
  const colour = async () => {
    await expect(bench.verdict).toContainText(/pass.* 4 triangles at 60×60/s);
    const { runs } = JSON.parse(readFileSync(await bench.download('Report, JSON'), 'utf8'));
    colours.add(runs[0].hashes.prediction.color);
  };
  await colour();
  const dropAgain = async (path) => {
    await bench.drop([path]);
    await expect(bench.page.locator('#hint')).toContainText(/read again with .*paint.mtl/);
    await bench.press('OK');
    await colour();
  };
  const paint = (path, red) => saved(path, MTL.replace('0.9', red));
  for (const red of [0.9, 0.7]) await dropAgain(paint('paint.mtl', red));
  expect(colours.size).toBe(3);

  // The exporter wrote a folder of its own machine, and the user's is opened again after each edit.
  saved('export/b.obj', OBJ.replace('paint.mtl', 'elsewhere/paint.mtl'));
  await bench.drop([dirname(paint('export/paint.mtl', 0.5))]);
  await expect(bench.verdict).toContainText(/ 4 triangles at (?!60×)/);
  await bench.type('Resolution', 60);
  for (const red of [0.3, 0.1]) await dropAgain(dirname(paint('export/paint.mtl', red)));
  expect(colours.size).toBe(5);
});

test('an edit may name a model that is opened afterwards, and the link then holds it', async ({
  bench,
  newBench,
}) => {
  const marked = bench.page.locator('.cm-lintRange-error');
  await bench.open();
  await bench.pick('JSON');
  await bench.editor.fill(JSON.stringify(sceneOf('a.obj')));
  await expect(marked).toHaveText('"a.obj"');
  await bench.drop([saved('a.obj', OBJ), saved('paint.mtl', MTL), saved('b.bin', BIN)]);
  await expect(bench.verdict).toContainText(/pass.* 4 triangles at 64×64/s);

  await bench.editor.fill(JSON.stringify(sceneOf('a.obj', 'b.gltf')));
  await expect(marked).toHaveText('"b.gltf"');
  await bench.drop([saved('b.gltf', gltfOf('b.bin'))]);
  await expect(bench.verdict).toContainText(/pass.* 5 triangles/s);
  await expect(marked).toHaveCount(0);
  await bench.press('Zoom in');
  await expect(bench.page).toHaveURL(/viewport=/);
  const other = await newBench();
  await other.open(new URL(bench.page.url()).hash);
  await expect(other.verdict).toContainText('5 triangles');

  // A model that the text has stopped naming is a scene of its own.
  await bench.editor.fill(JSON.stringify(sceneOf('c.obj')));
  await expect(marked).toHaveText('"c.obj"');
  await bench.editor.fill(JSON.stringify(sceneOf('b.gltf')));
  await expect(bench.verdict).toContainText(/pass.* 1 triangle at/s);
  await bench.drop([saved('c.obj', OBJ)]);
  await expect(bench.scene).toHaveText('c.obj');
});

test("a mistake far down a person's own file is marked in place", async ({ bench }) => {
  const objects = Array.from({ length: 60 }, (_, i) => ({
    name: `球 🌍 ${i}`,
    shape: { type: 'box', ...(i === 59 ? { colour: 1 } : { size: [1, 1, 1] }) },
  }));
  const text = JSON.stringify({ formatVersion: 1, size: [32, 32], objects }, null, '\t');
  const marked = bench.page.locator('.cm-lintRange-error');
  await bench.open();
  await bench.drop([saved('Mine.JSON', `\ufeff${text.replaceAll('\n', '\r\n')}`)]);
  await bench.press('Show in the editor');
  await bench.press(`Go to line ${text.split('"colour"')[0].split('\n').length}`);
  await expect(marked).toHaveText('"colour"');
  await expect(marked).toBeInViewport();

  await bench.page.reload();
  await bench.page.getByRole('button', { name: 'Go to line' }).click();
  await expect(bench.editor).toBeFocused();
  await bench.page.keyboard.press('Shift+End');
  await bench.page.keyboard.press('Delete');
  await bench.page.keyboard.insertText('"size": [1, 1, 1]');
  await expect(bench.verdict).toContainText('720 triangles');
  await expect(marked).toHaveCount(0);
});
