import { readFileSync } from 'node:fs';
import { expect, test } from 'rasterproof/playwright';
import { glPage, gpuPage } from './pages.js';
import { baseline, failure, isWritten, show, write } from './support.js';

const BRIEFLY = { timeout: 1 };
const LOOP = 'loop(() => app.draw(0.4))';
const afterFrames = (page) =>
  page.evaluate(async () => {
    for (let i = 0; i < 4; i++) await new Promise(requestAnimationFrame);
  });

const FAULTY = [
  [
    ['shader-error', 'blank'],
    glPage(LOOP, { color: 'vec4(shadow)' }),
    /line 4: .*vec4\(shadow\).*undeclared/s,
  ],
  [['api-error'], glPage(`app.gl.enable(7); ${LOOP}`), /enable raised INVALID_ENUM/],
  [['api-error'], gpuPage(`app.device.createBuffer({ size: 4, usage: 0 }); ${LOOP}`), /usage/i],
  [['nan'], glPage('loop(() => app.draw(NaN))'), /NaN/],
  [['blank'], glPage('loop(app.clear)'), /blank/],
];

for (const [index, [allow, source, cause]] of FAULTY.entries()) {
  test(`${allow.join(' and ')} (${index}) stops a baseline, unless it is allowed`, async ({
    page,
  }) => {
    const name = `fault-${index}`;
    await show(page, source);
    await afterFrames(page);
    const message = await failure(write(page, name, BRIEFLY));
    const pasted = `{ allow: [${allow.map((each) => `'${each}'`).join(', ')}] }`;
    expect(message).toMatch(cause);
    expect(message).toContain(pasted);
    expect(isWritten(name)).toEqual([false, false]);
    await write(page, name, { allow });
    await expect(page).toMatchRender(name, { allow });
    expect(await failure(expect(page).toMatchRender(name, BRIEFLY))).toContain(pasted);
  });
}

test('a shader is blamed when there is no frame to replay', async ({ page }) => {
  for (const source of [
    glPage('', { color: 'vec4(shadow)' }),
    gpuPage('app.draw(0.4)', { color: 'vec4f(shadow)' }),
  ]) {
    await show(page, source);
    await afterFrames(page);
    const message = await failure(write(page, 'never', BRIEFLY));
    expect(message).toMatch(/(never drew|cannot be replayed).*line \d: .*\(shadow\)/s);
    expect(message).toContain("allow: ['shader-error']");
  }
});

test('a WebGPU canvas that no longer shows its frame does not pass', async ({ page }) => {
  await show(page, gpuPage('loop(() => window.stopped || app.draw(0.4))'));
  await write(page, 'stale');
  for (const [script, cause] of [
    ['app.canvas.width = 32', 'resized'],
    ['app.draw(0.4); app.canvas.setAttribute("height", 32)', 'resized'],
    ['app.configure()', 'was configured'],
    ['app.context.getCurrentTexture()', 'drew nothing'],
    ['app.context.unconfigure()', 'unconfigured'],
  ]) {
    await page.evaluate('stopped = true; app.configure(); app.draw(0.4)');
    await expect(page).toMatchRender('stale');
    await page.evaluate(`${script}; 0`);
    expect(await failure(expect(page).toMatchRender('stale', BRIEFLY))).toContain(cause);
  }
  await show(page, gpuPage('loop(() => { app.canvas.width = 32; app.draw(0.4); })'));
  await expect(page).toMatchRender('stale');
});

test('nor does a WebGL canvas that was read, and then resized', async ({ page }) => {
  await show(page, glPage());
  await write(page, 'read');
  await page.evaluate(({ gl, canvas } = window.app) => {
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    canvas.width = 40;
  });
  expect(await failure(expect(page).toMatchRender('read', BRIEFLY))).toContain('resized');
});

test.describe(() => {
  test.use({ recording: false });

  test('a device that draws something else', async ({ page }) => {
    await show(page, glPage());
    expect(await failure(write(page, 'device', BRIEFLY))).toContain('has no recorder');

    const { startRecording } = await import('rasterproof/record');
    const fault = `const { prototype } = WebGL2RenderingContext, { uniform1f } = prototype;
      prototype.uniform1f = function (at, value) { uniform1f.call(this, at, value / 2); };`;
    await startRecording({
      addInitScript: ({ content }) => page.addInitScript(`{${fault}}\n${content}`),
    });
    await show(page, glPage(LOOP));
    expect(await failure(write(page, 'device'))).toContain("allow: ['device-mismatch']");
    expect(isWritten('device')).toEqual([false, false]);
    await write(page, 'device', { allow: ['device-mismatch'] });
    expect(await failure(expect(page).toMatchRender('device'))).toContain('device-mismatch');
  });
});

test('a device that cannot be checked is noted', async ({ page }, { annotations }) => {
  const noise = 'vec4(vec3(fract(sin(dot(gl_FragCoord.xy, vec2(12.9, 78.2))) * 43758.5)), 1)';
  await show(page, glPage(LOOP, { color: noise }));
  await write(page, 'unchecked');
  expect(annotations.map(({ description }) => description)).toEqual([
    expect.stringContaining('not be checked'),
    expect.stringContaining('keeps this as known: unbounded-error'),
  ]);
});

test('a new hazard fails although the picture is the same, until it is accepted', async ({
  page,
}) => {
  // The canonical device gives 0.5 for both, but the second is undefined.
  const [sound, reversed] = ['0.0, shade', 'shade, 0.0'].map((edges) =>
    glPage('loop(() => app.draw(0.5))', { color: `vec4(1, smoothstep(${edges}, 0.25), 0, 1)` }),
  );
  await show(page, sound);
  await write(page, 'hazard');
  await show(page, reversed);
  const message = await failure(expect(page).toMatchRender('hazard'));
  expect(message).toMatch(/outside-domain: draw 0.*smoothstep\(shade, 0.0.*Fix: .*as known/s);
  expect(message).not.toContain('pixels of 32x32 differ');
  await expect(page).toMatchRender('hazard', { allow: ['hazard'] });
  await write(page, 'hazard');
  expect(readFileSync(baseline('hazard.txt'), 'utf8')).toContain('finding outside-domain');
  await expect(page).toMatchRender('hazard');
});

test('a large picture that fails is linted only when it is updated', async ({ page }) => {
  const grow = 'app.canvas.width = 641; app.canvas.height = 480; app.draw(0.5)';
  await show(page, glPage(grow));
  await write(page, 'large');
  await show(page, glPage(grow, { color: 'vec4(1, smoothstep(shade, 0.0, 0.25), 1, 1)' }));
  const message = await failure(expect(page).toMatchRender('large'));
  expect(message).toContain('pixels of 641x480 differ');
  expect(message).not.toContain('outside-domain');
  await write(page, 'large');
  expect(readFileSync(baseline('large.txt'), 'utf8')).toContain('finding outside-domain');
});
