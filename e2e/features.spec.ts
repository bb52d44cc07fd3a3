// Scenes with textures, blending, multisampling, lines and points, on real devices.

import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { decode, encode } from 'fast-png';
import { internals, test } from './page-support.ts';
import { DEVICES, dealt, needStack, PLAYERS, rasterproof } from './support.ts';

const SWIFTSHADER = ['--stack', 'swiftshader'];

const PLANTED = [
  ['textures', 'wrong-filter'],
  ['textures', 'wrong-mip-level'],
  ['textures', 'wrong-wrap'],
  ['textures', 'undecoded-srgb'],
  ['blending', 'wrong-blend'],
  ['multisampling', 'no-multisampling'],
  ['lines-and-points', 'missing-lines'],
  ['lines-and-points', 'missing-points'],
];

/** Each is a change to the arguments of a call, or to a shader's text, that the product cannot see. */
const gl = (name, change) => ['WebGL2RenderingContext', name, String(change)];
const glsl = (from, to) =>
  gl('shaderSource', `(shader, text) => [shader, text.replace('${from}', '${to}')]`);
const wgsl = (from, to) => [
  'GPUDevice',
  'createShaderModule',
  `(module) => [{ ...module, code: module.code.replace('${from}', '${to}') }]`,
];

const BENEATH = [
  {
    name: 'half a mip level too far',
    scene: 'textures',
    webgl2: glsl('texture(image, uv)', 'texture(image, uv, 0.5)'),
    webgpu: wgsl(
      'textureSample(image, sampling, here.uv)',
      'textureSampleBias(image, sampling, here.uv, 0.5)',
    ),
  },
  {
    name: 'no filter between mip levels',
    scene: 'textures',
    webgl2: gl('texParameteri', function (target, name, value) {
      return [
        target,
        name,
        value === this.LINEAR_MIPMAP_LINEAR ? this.LINEAR_MIPMAP_NEAREST : value,
      ];
    }),
    webgpu: ['GPUDevice', 'createSampler', `(state) => [{ ...state, mipmapFilter: 'nearest' }]`],
  },
  {
    name: 'one wrong blend factor',
    scene: 'blending',
    webgl2: gl('blendFunc', function (source, target) {
      return [source, target === this.ONE_MINUS_SRC_COLOR ? this.ONE_MINUS_SRC_ALPHA : target];
    }),
    webgpu: [
      'GPUDevice',
      'createRenderPipeline',
      String((state) => {
        const text = JSON.stringify(state.fragment.targets);
        const targets = JSON.parse(text.replaceAll('"one-minus-src"', '"one-minus-src-alpha"'));
        return [{ ...state, fragment: { ...state.fragment, targets } }];
      }),
    ],
  },
  {
    // Against the picture, that is every sample an eighth of a pixel from its place.
    name: 'samples in other places',
    scene: 'multisampling',
    webgl2: glsl('gl_PointSize = 1.0;', 'gl_Position.x += clip.w / 1024.0;'),
    webgpu: wgsl(
      'viewProjection * vec4f(position, 1), position',
      'viewProjection * vec4f(position, 1) + vec4f(1.0 / 1024, 0, 0, 0), position',
    ),
  },
  {
    name: 'one missing line',
    scene: 'lines-and-points',
    webgl2: gl('drawElements', function (mode, count, ...rest) {
      return [mode, mode === this.LINE_STRIP ? count - 1 : count, ...rest];
    }),
    webgpu: [
      'GPURenderPassEncoder',
      'drawIndexed',
      '(count, ...rest) => [count === 5 ? 4 : count, ...rest]',
    ],
  },
];

/** Runs in the page. */
function intercept([type, name, source]) {
  const { prototype } = globalThis[type];
  const original = prototype[name];
  const change = new Function(`return ${source}`)();
  prototype[name] = function (...args) {
    return original.apply(this, change.apply(this, args));
  };
}

for (const stack of PLAYERS) {
  test(`${stack}: planted faults of the features fail and are named`, async () => {
    await needStack(stack);
    const { withDriver, BUILT_IN_SCENES } = await internals();
    await withDriver({ stack, timeout: 120 }, async (driver) => {
      for (const { api } of driver.devices) {
        for (const [scene, fault] of dealt(PLANTED, `${stack} ${api}`, DEVICES)) {
          await driver.load(BUILT_IN_SCENES.get(scene), { width: 128, height: 96 });
          const { judged, pixels } = await driver.run('verify', {
            api,
            tick: 0,
            fault,
            pixels: [],
          });
          expect.soft({ ...judged, worst: pixels[0] }, `${fault} on ${api}`).toMatchObject({
            verdict: 'fail',
            gates: { exact: { verdict: 'pass' }, features: { verdict: 'fail' } },
            diagnosis: [{ fault, remaining: 0 }],
            worst: { features: { cause: 'unexplained' } },
          });
        }
      }
    });
  });

  test(`${stack}: a device that draws a feature slightly wrong fails`, async () => {
    await needStack(stack);
    const { withDriver, BUILT_IN_SCENES } = await internals();
    await withDriver({ stack, timeout: 120 }, async (driver) => {
      for (const { api } of driver.devices) {
        const verify = async (scene) => {
          await driver.load(BUILT_IN_SCENES.get(scene));
          return (await driver.run('verify', { api, tick: 0, pixels: [] })).judged;
        };
        for (const fault of dealt(BENEATH, `${stack} ${api}`, DEVICES)) {
          // A new page has no shader of an earlier case. Its device is measured with the fault.
          await driver.page.reload();
          await driver.page.evaluate(intercept, fault[api]);
          expect.soft(await verify(fault.scene), `${fault.name} on ${api}`).toMatchObject({
            verdict: 'fail',
            gates: { exact: { verdict: 'pass' }, features: { verdict: 'fail' } },
          });
        }
      }
    });
  });
}

test('a device whose mip levels are loose, as allowed, is never failed for it', async () => {
  await needStack('swiftshader');
  const { withDriver, BUILT_IN_SCENES } = await internals();
  await withDriver({ stack: 'swiftshader', timeout: 120 }, async (driver) => {
    for (const [levels, verdict] of [
      [0.12, 'pass'],
      [0.5, 'error'],
    ]) {
      const inSceneAndProbes = `/texture.(image, uv|probed, at)(?=[)])/, '$&, ${levels}'`;
      await driver.page.reload();
      await driver.page.evaluate(
        intercept,
        gl('shaderSource', `(shader, text) => [shader, text.replace(${inSceneAndProbes})]`),
      );
      await driver.load(BUILT_IN_SCENES.get('textures'));
      const { judged } = await driver.run('verify', { api: 'webgl2', tick: 0, pixels: [] });
      expect(judged, `${levels} levels`).toMatchObject({
        verdict,
        reason: expect.stringContaining('undetermined'),
        features: { profile: { unexplained: [] } },
      });
    }
  });
});

function saved(name, contents) {
  const path = test.info().outputPath(name);
  writeFileSync(
    path,
    typeof contents === 'string' || contents.buffer ? contents : JSON.stringify(contents),
  );
  return path;
}

/** A square whose texture is red above and blue below. */
function texturedObj() {
  const data = Uint8Array.of(255, 0, 0, 255, 0, 0, 0, 0, 255, 0, 0, 255);
  return [
    saved(
      'card.obj',
      'mtllib card.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3 4/4\n',
    ),
    saved('card.mtl', 'newmtl a\nmap_Kd -clamp on card.png\n'),
    saved('card.png', encode({ width: 2, height: 2, channels: 3, data })),
  ];
}

function expectRedAboveBlue(file) {
  const { width, height, data } = decode(readFileSync(file));
  const at = (share) => data.subarray(4 * (Math.floor(share * height) * width + width / 2));
  expect([at(0.3)[0] > 100, at(0.3)[2], at(0.7)[0], at(0.7)[2] > 100], file).toEqual([
    true,
    0,
    0,
    true,
  ]);
}

test("a user's scenes are verified with their features, and the report says what was judged", async () => {
  await needStack('swiftshader');
  const [model] = texturedObj();
  const scene = (name, object) => saved(name, { formatVersion: 1, objects: [object] });
  const sphere = { type: 'sphere', radius: 1 };
  const scenes = [
    model,
    scene('wire.json', { shape: { type: 'box', size: [1, 1, 1] }, draw: 'lines' }),
    scene('black.json', {
      shape: sphere,
      texture: {
        pattern: 'noise',
        colors: [
          [0, 0, 0],
          [0, 0, 0],
        ],
      },
    }),
    scene('plain.json', { shape: sphere }),
  ];
  const out = test.info().outputPath('out');
  const options = [...SWIFTSHADER, '--size', '96x96', '--json', '--out', out];
  const { status, report } = await rasterproof(['verify', ...scenes, ...options]);
  for (const api of ['webgpu', 'webgl2']) {
    const [card, wire, black, plain] = report.runs.filter((run) => run.api === api);
    expect(card).toMatchObject({ verdict: 'pass', triangles: 2, features: { used: ['textures'] } });
    expect(card.features.profile).toMatchObject({ api, fits: true, subpixelBits: 4 });
    expect(card.controls.filter(({ buffer }) => buffer === 'features')).toMatchObject([
      { fault: 'scaled-color', applicable: true, rejected: true },
      { fault: 'pixel-offset', applicable: true, rejected: true },
    ]);
    for (const side of ['reference', 'device'])
      expectRedAboveBlue(`${out}/${card.files[`features-${side}`]}`);
    expect(wire).toMatchObject({ verdict: 'pass', triangles: 0, features: { used: ['lines'] } });
    expect(black).toMatchObject({ verdict: 'error', reason: expect.stringContaining('too dark') });
    expect([plain.verdict, plain.features, plain.gates.features]).toEqual([
      'pass',
      undefined,
      undefined,
    ]);
  }
  expect(readFileSync(`${out}/report.html`, 'utf8')).toContain('With features: GPU');
  expect(status).toBe(3);

  const hidden = await rasterproof([
    'verify',
    model,
    ...options,
    '--api',
    'webgl2',
    '--fault',
    'wrong-blend',
  ]);
  expect(hidden).toMatchObject({ status: 2, stderr: expect.stringContaining('cannot show') });
});

test('render draws the features, and the other views say that they leave them out', async () => {
  const [model] = texturedObj();
  const out = test.info().outputPath('out');
  const options = ['--size', '64x64', '--out', out];
  const raster = await rasterproof(['render', model, ...options]);
  expectRedAboveBlue(`${out}/image.png`);
  expect(raster.stderr).toContain('color.npy and position.npy show opaque, untextured triangles');
  const ray = await rasterproof(['render', model, '--view', 'ray', ...options]);
  expect(ray.stderr).toContain(
    "The ray view shows opaque, untextured triangles alone, without the scene's textures.",
  );
  const { report } = await rasterproof(['dice', model, '--cpu', '--size', '64x64', '--json']);
  expect(report.notes.join()).toContain('left out of dicing');
});

test('the page shows and judges the features, and a planted fault of theirs', async ({ bench }) => {
  const { page } = bench;
  await bench.open('#scene=textures');
  await expect(bench.verdict).toContainText('textures');
  await page.getByText('Gates, causes and controls').click();
  await expect(page.locator('#gates')).toContainText('features');
  const reference = await bench.hash(0);
  await bench.changes(1, () => page.locator('#fault').selectOption('wrong-filter'));
  await bench.expectVerdict('fail');
  await expect(bench.verdict).toContainText('nearest texel');
  expect(await bench.hash(0)).toBe(reference);
  await page.locator('#next-worst').click();
  await expect(page.locator('#pixel')).toContainText("With the scene's features: unexplained");

  await page.locator('#fault').selectOption('');
  await bench.pickFiles(texturedObj());
  await expect(bench.verdict).toContainText('2 triangles');
  await bench.expectVerdict('pass');
  await expect(page.locator('#gates')).toContainText('textures: 0 unexplained');
});
