import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { decode } from 'fast-png';
import { checkAll, saveFrame, test } from './recording-support.ts';
import { dealt, playersWith, rasterproof } from './support.ts';

const PAGES = {
  webgl2: ['three-webgl', 'pixi-webgl', 'three-textured', 'babylon-webgl'],
  webgpu: ['three-webgpu', 'babylon-webgpu', 'pixi-webgpu'],
};

/**
 * Of each page's canonical pixels, whichever stack recorded it. So a baseline from one stack matches
 * on every other. They change only with the page, its engine or the canonical device's version.
 */
const DIGESTS = {
  'babylon-webgl': '736f73ca8bac2ee7',
  'babylon-webgpu': '281205217a540c5f',
  'pixi-webgl': '225018e835fb900c',
  'pixi-webgpu': 'a8707d77be9abc40',
  'three-textured': '24606e02157d8d67',
  'three-webgl': '1de818a24474f553',
  'three-webgpu': '3ac374b1497840a1',
};
const digestOf = ({ data }) => createHash('sha256').update(data).digest('hex').slice(0, 16);

/** In 8-bit steps, over red, green and blue. The pages have a black background. */
function differences(image, screenshot) {
  expect([image.width, image.height]).toEqual([screenshot.width, screenshot.height]);
  return Array.from({ length: image.width * image.height }, (_, pixel) => {
    const [red, green, blue, alpha] = image.data.subarray(4 * pixel);
    const shown = screenshot.data.subarray(screenshot.channels * pixel);
    return Math.max(...[red, green, blue].map((v, i) => Math.abs((v * alpha) / 255 - shown[i])));
  });
}

const LINES = `<canvas width="128" height="96"></canvas><script type="module">
  import * as THREE from '/node_modules/three/build/three.module.js';
  const camera = new THREE.PerspectiveCamera(50, 4 / 3, 0.1, 20);
  camera.position.set(2, 2, 2);
  camera.lookAt(0, 0, 0);
  const box = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshNormalMaterial());
  const scene = new THREE.Scene().add(new THREE.GridHelper(8, 8), new THREE.AxesHelper(2), box);
  const canvas = document.querySelector('canvas');
  new THREE.WebGLRenderer({ canvas, antialias: true }).render(scene, camera);
  window.ready = true;
</script>`;

test('antialiased lines pass on each rasterizer, which all give one canonical image', async ({
  record,
}) => {
  const stacks = playersWith('webgl2');
  const files = await Promise.all(stacks.map((stack) => record(stack, LINES)));
  for (const run of await checkAll(files)) {
    expect(run, run.reason).toMatchObject({ verdict: 'pass', profile: { fits: true } });
    expect(run.notes).toEqual([expect.stringContaining('A known deviation')]);
  }
  const images = new Set();
  for (const file of files) {
    await rasterproof(['render', file, '--out', `${file}.out`]);
    images.add(readFileSync(`${file}.out/image.png`, 'base64'));
  }
  expect(images.size).toBe(1);
});

test("an antialiased depth material passes, whose depth need not be the pixel centre's", async ({
  record,
}) => {
  const depthOnly = LINES.replace(/new THREE.GridHelper.*box\)/, 'box)').replace(
    'MeshNormalMaterial()',
    "ShaderMaterial({ fragmentShader: 'void main() { gl_FragColor = vec4(vec3(gl_FragCoord.z * 20.0 - 19.0), 1); }' })",
  );
  const [run] = await checkAll([await record('swiftshader', depthOnly)]);
  expect(run, run.reason).toMatchObject({ verdict: 'pass', undetermined: 0 });
});

for (const [api, names] of Object.entries(PAGES)) {
  for (const stack of playersWith(api)) {
    for (const name of dealt(names, stack, playersWith(api))) {
      test(`${stack}: ${name} passes, and its canonical image is every stack's and what the browser shows`, async ({
        open,
      }) => {
        const page = await open(stack, `pages/${name}.html`, { showsWebGpu: api === 'webgpu' });
        const file = await saveFrame(page);
        const screenshot = decode(await page.screenshot());
        await page.close();

        const [run] = await checkAll([file]);
        expect(run, run.reason).toMatchObject({ verdict: 'pass', api, unexplained: 0 });
        expect(run.controls.some(({ rejected }) => rejected)).toBe(true);
        const share = run.undetermined / (run.width * run.height);
        console.log(`${name} on ${stack}: ${(100 * share).toFixed(1)}% undetermined`);
        if (stack === 'swiftshader') expect(share).toBeLessThanOrEqual(0.1);

        const out = test.info().outputPath();
        expect(await rasterproof(['render', file, '--out', out])).toMatchObject({ status: 0 });
        const image = decode(readFileSync(`${out}/image.png`));
        expect(digestOf(image)).toBe(DIGESTS[name]);
        const steps = differences(image, screenshot);
        // The devices differ at edges, and by a step or two of rounding elsewhere.
        expect(steps.filter((step) => step > 8).length / steps.length).toBeLessThan(0.02);
        expect(steps.reduce((sum, step) => sum + step) / steps.length).toBeLessThan(1.5);
        expect(new Set(screenshot.data).size, 'the page drew a picture').toBeGreaterThan(100);
      });
    }
  }
}
