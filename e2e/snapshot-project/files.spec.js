import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { PNG } from 'pngjs';
import { check } from 'rasterproof';
import { expect, test } from 'rasterproof/playwright';
import { glPage, gpuPage } from './pages.js';
import { attached, baseline, failure, isWritten, show, updating, write } from './support.js';

for (const [api, pageOf] of Object.entries({ webgl: glPage, webgpu: gpuPage })) {
  test(`${api}: a change fails and is named, and other calls for the same picture pass`, async ({
    page,
  }) => {
    await show(page, pageOf());
    const canvas = page.locator('canvas');
    await write(canvas, api);
    await page.evaluate('app.draw(0.9); app.draw(0.4001)');
    await expect(canvas).toMatchRender(`${api}.png`);
    attached();

    await page.evaluate('requestAnimationFrame(() => app.draw(0.45))');
    const message = await failure(expect(canvas).toMatchRender(api));
    expect(message).toMatch(/`shade` 0\.4 → 0\.45, \d+ pixels.*--update-snapshots/s);
    expect(attached()).toEqual(
      ['-actual.png', '-diff.png', '-expected.png', '-explanation.txt', '.rprec'].map(
        (ending) => `${api}-2${ending}`,
      ),
    );
    await expect(canvas).not.toMatchRender(api);
  });
}

test('names, modes and .not', async ({ page }) => {
  await show(page, glPage('window.shade = 0.4; loop(() => app.draw(shade))'));
  await write(page);
  await write(page, { allow: [] });
  await write(page, ['a folder', 'v1.2']);
  await write(page, 'a/b c.png');
  for (const name of ['names-modes-and-not-1', 'names-modes-and-not-2', 'a folder/v1.2', 'a-b-c'])
    expect(isWritten(name), name).toEqual([true, true]);

  const assert = () => expect(page).toMatchRender('modes');
  expect(await failure(updating('none', assert))).toContain("A snapshot doesn't exist");
  expect(await failure(expect(page).not.toMatchRender('modes'))).toContain("won't write them");
  expect(isWritten('modes')).toEqual([false, false]);
  await updating('all', assert);
  expect(await failure(expect(page).not.toMatchRender('modes', { timeout: 1 }))).toContain(
    'the same',
  );

  const text = () => readFileSync(baseline('modes.txt'), 'utf8');
  const first = text();
  await page.evaluate('shade = 0.4001');
  await updating('changed', assert);
  expect(text()).toBe(first);
  await updating('all', assert);
  const second = text();
  expect(second).not.toBe(first);
  await page.evaluate('shade = 0.8');
  for (const mode of ['missing', 'none']) await failure(updating(mode, assert));
  expect(text()).toBe(second);
  await updating('changed', assert);
  await assert();
  expect(readdirSync(baseline()).filter((name) => !/\.(png|txt)$/.test(name))).toEqual([
    'a folder',
  ]);
});

test('--update-snapshots=missing writes a baseline and passes', async ({ page }) => {
  await show(page, glPage());
  const { timeout } = test.info();
  await updating('missing', () => expect(page).toMatchRender('asked-for'));
  expect(isWritten('asked-for')).toEqual([true, true]);
  expect(test.info().timeout, 'the test is given the time of the replay').toBeGreaterThan(timeout);
});

test('a baseline as tools and checkouts leave it', async ({ page }) => {
  await show(page, glPage('loop(() => app.draw(0.4))'));
  await write(page, 'saved');
  const [pngFile, textFile] = [baseline('saved.png'), baseline('saved.txt')];
  const [png, text] = [readFileSync(pngFile), readFileSync(textFile, 'utf8')];
  writeFileSync(pngFile, PNG.sync.write(PNG.sync.read(png), { colorType: 2 }));
  writeFileSync(textFile, `\ufeff${text.replaceAll('\n', '\r\n')}`);
  await expect(page).toMatchRender('saved');

  for (const [damage, cause] of [
    [() => rmSync(textFile), 'saved.txt is missing'],
    [() => writeFileSync(textFile, ''), 'saved.txt: '],
    [() => writeFileSync(pngFile, png.subarray(0, 60)), 'saved.png is not a whole PNG'],
    [() => writeFileSync(pngFile, 'version https://git-lfs.github.com/spec/v1\n'), 'git lfs pull'],
  ]) {
    damage();
    expect(await failure(expect(page).toMatchRender('saved'))).toContain(cause);
    expect(await failure(expect(page).not.toMatchRender('saved'))).toContain(cause);
    await write(page, 'saved');
    expect([readFileSync(pngFile), readFileSync(textFile, 'utf8')]).toEqual([png, text]);
  }
});

test('bad arguments are named', async ({ page }) => {
  for (const [args, cause] of [
    [['a', { threshold: 0.2 }], 'no option "threshold". The picture is the same'],
    [[{ clock: 0 }], 'test.use({ recording: { clock'],
    [['a', { alow: [] }], 'no option "alow"'],
    [['a', { allow: ['blanc'] }], "allow must be a list of 'shader-error'"],
    [['a', { timeout: null }], 'timeout must be'],
    [['a', null], 'must be an object, not null'],
    [[7], 'name must be a string'],
  ])
    expect(await failure(expect(page).toMatchRender(...args))).toContain(cause);
  expect(await failure(expect('canvas').toMatchRender())).toContain('a Locator or a Page');
});

test('check() works beside the threaded core', async () => {
  const { verdict } = await check({
    api: 'webgpu',
    width: 2,
    height: 1,
    viewProjection: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1],
    draws: [{ id: 7, positions: new Float32Array([-1, -1, 0.5, 0, -1, 0.5, -0.5, 1, 0.5]) }],
    frame: { ids: new Uint32Array([7, 0]) },
  });
  expect(verdict).toBe('pass');
});

test('must fail: a missing baseline is written, the test goes on, and no retry passes it', async ({
  page,
}) => {
  await show(page, glPage('loop(() => app.draw(0.4))'));
  await expect(page).toMatchRender('first');
  await expect(page).toMatchRender('first');
  await expect.soft(page.locator('p')).toMatchRender('first', { timeout: 1 });
  expect(isWritten('first')).toEqual([true, true]);
  throw new Error('the end was reached');
});
