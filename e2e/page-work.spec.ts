// A reload, Back or a closed tab loses nothing.

import { createHash } from 'node:crypto';
import { expect } from '@playwright/test';
import { LARGE_OBJ, MTL, OBJ, saved, sceneOf } from './own-files.ts';
import { test } from './page-support.ts';
import { Workbench } from './workbench.js';

const entries = (bench) => bench.page.evaluate(() => history.length);

test('a file too large for a link, and its edits, outlive a reload and the tab', async ({
  bench,
}) => {
  const edited = /pass.* 4 triangles at 77×77/s;
  await bench.open();
  await bench.pickFiles([saved('large.obj', LARGE_OBJ), saved('paint.mtl', MTL)]);
  await expect(bench.verdict).toContainText(/\b4 triangles/);
  await bench.type('Resolution', 77);
  await bench.page.reload();
  await expect(bench.verdict).toContainText(edited);
  await expect(bench.verdict).not.toContainText('paint.mtl');
  await expect(bench.page).toHaveURL(/json=.*files=&/);

  const link = new URL(bench.page.url()).hash;
  const context = bench.page.context();
  let tab = bench;
  for (const hash of ['', link]) {
    await tab.page.close();
    tab = new Workbench(await context.newPage(), bench.url);
    await tab.open(hash);
    await expect(tab.verdict).toContainText(edited);
  }

  tab.page.once('dialog', (dialog) => dialog.accept());
  await tab.page.getByText('Your files', { exact: true }).click();
  await tab.press('Forget my files and edits');
  await expect(tab.scene).toHaveText('two-boxes');
  await expect(tab.page).not.toHaveURL(/json=/);
  await tab.page.goto(tab.url + link);
  await expect(tab.page.getByRole('alert')).toContainText('open that file to go on');
});

test('while a link waits for its file, a reload keeps its edits and those made meanwhile', async ({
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
  await other.type('Resolution', 55);
  await other.page.reload();
  await expect(other.verdict).toContainText('26 triangles at 55×55');
  await expect(other.page.getByRole('alert')).toContainText('large.obj');
  await other.drop([saved('bad/large.obj', 'f 1 2 3\n')]);
  await expect(other.page.getByRole('alert')).toContainText('line 1');
  await other.drop([large]);
  await expect(other.verdict).toContainText('4 triangles at 99×99');
  await other.page.goBack();
  await expect(other.verdict).toContainText('26 triangles at 55×55');
});

test('an edited scene that no URL could hold outlives a reload, and its link says so', async ({
  bench,
  newBench,
}) => {
  const description = createHash('shake128', { outputLength: 1_600_000 }).digest('base64');
  const scene = JSON.stringify({ ...sceneOf('a.obj'), description });
  const files = [saved('large.json', scene), saved('a.obj', OBJ)];
  await bench.open();
  await bench.drop(files);
  await expect(bench.verdict).toContainText(/\b4 triangles/);
  await bench.type('Resolution', 77);
  await expect(bench.page).toHaveURL(/json=&/);
  await bench.page.reload();
  await expect(bench.verdict).toContainText('4 triangles at 77×77');

  const other = await newBench();
  await other.open(new URL(bench.page.url()).hash);
  await expect(other.page.locator('#hint')).toContainText('The edits were too large');
});

test('a reload in the middle of unbroken typing keeps every letter', async ({ bench }) => {
  const words = 'no pause between these letters';
  const typeAndReload = async () => {
    await bench.editor.fill('{"name": "');
    await bench.editor.pressSequentially(words);
    await bench.page.reload();
    await expect(bench.editor).toHaveText(`{"name": "${words}`);
  };
  await bench.open();
  await bench.pick('JSON');
  // As when none of these writes is done before the page is left.
  await bench.page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {};
  });
  // As when the URL is written while the reload is under way.
  await bench.page.addInitScript(() => history.replaceState(null, ''));
  await typeAndReload();

  await bench.drop([saved('large.obj', LARGE_OBJ)]);
  await expect(bench.editor).toContainText('large.obj');
  await bench.press('Play');
  await typeAndReload();
  await bench.press('Reset');
  await expect(bench.verdict).toContainText(/pass.* 4 triangles/s);
});

test('edits that were left for another scene are offered again, after the tab was closed too', async ({
  bench,
}) => {
  const model = saved('a.obj', OBJ);
  await bench.open();
  await bench.type('Resolution', 50);
  await bench.drop([model]);
  await expect(bench.verdict).toContainText(/\b4 triangles/);
  await bench.type('Resolution', 60);
  await bench.choose('Scene', 'coplanar');
  await expect(bench.verdict).toContainText('258 triangles');

  const tab = new Workbench(await bench.page.context().newPage(), bench.url);
  const offer = tab.page.locator('#earlier');
  await bench.page.close();
  await tab.open();
  await expect(tab.verdict).toContainText('26 triangles at 128×128');
  // An edit that is taken back does not take the place of those on offer.
  await tab.type('Resolution', 70);
  await tab.type('Resolution', 128);
  await tab.page.reload();
  await tab.press('Bring them back');
  await expect(tab.verdict).toContainText('26 triangles at 50×50');
  await expect(offer).toBeHidden();
  await tab.press('Reset');
  await expect(tab.verdict).toContainText('26 triangles at 128×128');

  await tab.drop([model]);
  await expect(offer).toContainText('edits to a.obj');
  await tab.press('Bring them back');
  await expect(tab.verdict).toContainText('4 triangles at 60×60');
  await tab.choose('Scene', 'two-boxes');
  await expect(tab.verdict).toContainText('26 triangles at 128×128');
  await expect(offer).toBeHidden();
});

test('a link takes the place of neither the edits to its scene nor the work in a lab', async ({
  bench,
}) => {
  const { page } = bench;
  await bench.open();
  await bench.type('Resolution', 33);
  await expect(page).toHaveURL(/json=/);
  const link = new URL(page.url()).hash;
  await bench.type('Resolution', 77);
  await bench.press('Precision');
  await page.locator('#formula').fill('sqrt(mine)');
  await expect(page).toHaveURL(/mine/);

  const tab = new Workbench(await page.context().newPage(), bench.url);
  await page.close();
  await tab.open(link);
  await tab.type('Resolution', 34);
  await tab.page.reload();
  await expect(tab.verdict).toContainText('at 34×34');
  for (const side of [77, 34]) {
    await tab.press('Bring them back');
    await expect(tab.verdict).toContainText(`at ${side}×${side}`);
    await tab.page.reload();
    await tab.expectVerdict('pass');
  }
  await tab.press('Precision');
  await expect(tab.page.locator('#formula')).toHaveValue('sqrt(mine)');
});

test('an open that fails leaves no entry, so Back and undo go where they did', async ({
  bench,
}) => {
  await bench.open();
  await bench.type('Resolution', 50);
  await bench.drop([saved('a.obj', OBJ)]);
  await expect(bench.verdict).toContainText(/\b4 triangles/);
  await bench.type('Resolution', 60);
  const before = await entries(bench);
  await bench.drop([saved('bad.obj', 'f 1 2 3\n')]);
  await expect(bench.page.getByRole('alert')).toContainText('bad.obj');
  expect(await entries(bench)).toBe(before);
  await expect(bench.page.locator('#scene')).not.toContainText('bad.obj');
  await bench.page.evaluate(() => location.assign('#scene=nowhere'));
  await expect(bench.page.getByRole('alert')).toContainText('nowhere');
  await expect(bench.page).toHaveURL(/scene=a.obj/);

  await bench.page.goBack();
  await expect(bench.verdict).toContainText('26 triangles at 50×50');
  await bench.pick('JSON');
  await expect(bench.editor).toContainText('orthographic');
  await bench.page.goForward();
  await expect(bench.verdict).toContainText('4 triangles at 60×60');

  // Undo takes back an edit, and stops short of the scene that was open before.
  await bench.pick('JSON');
  await bench.editor.fill('{');
  await bench.expectVerdict('error');
  for (let undos = 0; undos < 3; undos++) await bench.editor.press('ControlOrMeta+z');
  await expect(bench.verdict).toContainText('4 triangles at 60×60');

  await bench.press('Reset');
  await expect(bench.verdict).toContainText(/4 triangles at (?!60×)/);
  await bench.choose('Scene', 'coplanar');
  await expect(bench.verdict).toContainText('258 triangles');
  await bench.choose('Scene', 'a.obj');
  await expect(bench.verdict).toContainText(/ 4 triangles at (?!60×)/);
  await bench.page.evaluate(() => history.go(-3));
  await expect(bench.verdict).toContainText('4 triangles at 60×60');
});

test('a browser that keeps nothing says so, and the page still works', async ({ newBench }) => {
  for (const method of ['IDBObjectStore.prototype.put', 'IDBFactory.prototype.open']) {
    const bench = await newBench();
    await bench.page.addInitScript(`${method} = () => { throw new DOMException('refused here'); }`);
    await bench.open();
    await expect(bench.page.getByRole('alert')).toContainText('refused here');
    await bench.drop([saved('a.obj', OBJ)]);
    await expect(bench.verdict).toContainText(/pass.* 4 triangles/s);
  }
});
