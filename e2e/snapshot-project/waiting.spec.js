import { expect as baseExpect, test as baseTest, mergeExpects, mergeTests } from '@playwright/test';
import { expect as ourExpect, test as ourTest } from 'rasterproof/playwright';
import { CANVAS, glPage, gpuPage, html } from './pages.js';
import { attached, failure, show, write } from './support.js';

const test = mergeTests(
  baseTest.extend({
    ownPage: async ({ browser }, use) => {
      const page = await browser.newPage();
      await use(page);
      await page.close();
    },
  }),
  ourTest,
);
const expect = mergeExpects(baseExpect, ourExpect);

const BRIEFLY = { timeout: 1 };
const ANIMATED = 'const phase = Math.random(); loop((time) => app.draw((phase + time / 7919) % 1))';

test('it waits for a canvas, a frame that is not blank, and the end of an animation', async ({
  ownPage: page,
}) => {
  await show(page, glPage());
  await write(page, 'late');
  const late = `setTimeout(() => {
    document.body.innerHTML = '${CANVAS}';
    const app = webGl();
    let frames = 0;
    loop(() => ++frames < 20 ? app.clear() : app.draw(Math.min(0.4, frames / 200)));
  }, 300)`;
  await show(page, html(late, ''));
  await expect(page.locator('canvas')).toMatchRender('late');
});

test('it finds the one canvas that is meant', async ({ page }) => {
  const framed = glPage().replaceAll('&', '&amp;').replaceAll('"', '&quot;');
  const body = `<div id="host"></div><div id="pair">${CANVAS.repeat(2)}</div>
    <div id="framed"><iframe srcdoc="${framed}"></iframe></div><p>${CANVAS}</p>`;
  const script = `host.attachShadow({ mode: 'open' }).innerHTML = '${CANVAS}';
    const app = webGl({ canvas: host.shadowRoot.firstChild });
    loop(() => app.draw(0.4));
    for (const canvas of pair.children) webGl({ canvas }).draw(canvas.nextSibling ? 0.9 : 0.4)`;
  await show(page, html(script, body));
  await write(page.locator('#host'), 'found');
  for (const locator of [
    page.locator('#host canvas'),
    page.locator('#pair canvas').last(),
    page.locator('#framed'),
    page.frameLocator('iframe').locator('canvas'),
  ])
    await expect(locator).toMatchRender('found');

  const cause = (subject) => failure(expect(subject).toMatchRender('found', BRIEFLY));
  expect(await cause(page)).toContain('holds 4 WebGL or WebGPU canvases');
  expect(await cause(page.locator('#pair'))).toContain('holds 2');
  expect(await cause(page.locator('#pair canvas'))).toContain('matches 2 elements');
  expect(await cause(page.locator('p'))).toContain('has no canvas with a WebGL');
  await page.evaluate('host.hidden = true; framed.style.visibility = "hidden"');
  expect(await cause(page.locator('#host canvas'))).toContain('not visible');
  expect(await cause(page.frameLocator('iframe').locator('canvas'))).toContain('not visible');
});

test('a 2D canvas stands for one outside the document while it is an exact copy', async ({
  page,
}) => {
  const copying = (script) =>
    html(`const app = webGl();
      const flat = app.canvas.cloneNode().getContext('2d');
      app.canvas.replaceWith(flat.canvas);
      const copy = (shade, ...box) => { app.draw(shade); flat.drawImage(app.canvas, 0, 0, ...box); };
      ${script}`);
  await show(page, glPage());
  await write(page, 'copied');
  const assertion = () => expect(page.locator('canvas')).toMatchRender('copied', BRIEFLY);
  await show(page, copying('copy(0.4)'));
  await assertion();

  for (const [script, message] of [
    ['copy(0.5)', '0.4 → 0.5'],
    ['copy(0.4); flat.fillRect(9, 9, 1, 1)', 'does not show exactly'],
    ['copy(0.4, 31, 32)', 'does not show exactly'],
    ['copy(0.5); app.draw(0.4)', 'does not show exactly'],
    ['copy(0.4); flat.canvas.width = 33', 'does not show exactly'],
    [
      `const glowing = webGl({ canvas: new OffscreenCanvas(32, 32), color: 'vec4(0.5, 0, 0, 0)' });
      glowing.draw(0);
      flat.drawImage(glowing.canvas, 0, 0);
      flat.putImageData(flat.getImageData(0, 0, 32, 32), 0, 0)`,
      'does not show exactly',
    ],
    ['copy(0.4); flat.canvas.hidden = true', 'not visible'],
    ['app.draw(0.4); await new Promise((done) => setTimeout(done, 200))', 'outside the document'],
  ]) {
    await show(page, copying(script));
    expect(await failure(assertion()), script).toContain(message);
  }

  const beside = 'webGl({ canvas: document.body.appendChild(flat.canvas.cloneNode()) }).draw(0.4)';
  await show(page, copying(`copy(0.9); ${beside}`));
  expect(await failure(expect(page).toMatchRender('copied', BRIEFLY))).toContain('holds 2');
});

test('a frame that never settles says what keeps changing', async ({ page }) => {
  await show(page, glPage('let frames = 0; loop(() => app.draw((++frames % 251) / 255))'));
  const message = await failure(write(page, 'moving', BRIEFLY));
  expect(message).toMatch(/did not settle.*`shade`.*recording: \{ clock/s);
  expect(attached()).toEqual(expect.arrayContaining(['moving-previous.png', 'moving-diff.png']));
});

test.describe(() => {
  test.use({ recording: { seed: 5, clock: 1500 } });
  let early;
  test.beforeAll(async ({ browser }) => {
    early = await browser.newPage();
  });
  test.afterAll(() => early.close());

  test('a seed and a clock settle it, in every page', async ({ page, ownPage }) => {
    for (const each of [page, ownPage, early]) {
      await show(each, glPage(ANIMATED));
      await (each === page ? write(each, 'still') : expect(each).toMatchRender('still'));
    }
  });
});

test("Playwright's own clock may be paused", async ({ page }) => {
  await page.clock.install({ time: 0 });
  await show(page, gpuPage('loop(() => app.draw(Math.floor(Date.now() / 1e9) / 10))'));
  await page.clock.pauseAt(4e9);
  await page.clock.runFor(100);
  await write(page, 'paused');
  await page.clock.fastForward(1e9);
  await page.clock.runFor(100);
  expect(await failure(expect(page).toMatchRender('paused'))).toContain('0.4 → 0.5');
});
