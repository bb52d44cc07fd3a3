// Long repetition in a browser: nothing may grow, and nothing may change.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { launchStack, servePage } from '../../dist/node/internals.js';
import { ROOT } from '../host.js';

/** Runs in the page's worker before its own code, and counts what is made and not yet freed. */
function instrument() {
  self.live = { webgpu: 0, webgl2: 0, draws: 0 };
  const count = (type, method, key, step) => {
    const real = type.prototype[method];
    type.prototype[method] = function (...all) {
      self.live[key] += step;
      return real.apply(this, all);
    };
  };
  for (const [kind, type] of Object.entries({
    Buffer: GPUBuffer,
    Texture: GPUTexture,
    QuerySet: GPUQuerySet,
  })) {
    count(GPUDevice, `create${kind}`, 'webgpu', 1);
    count(type, 'destroy', 'webgpu', -1);
  }
  for (const kind of [
    'Buffer',
    'Texture',
    'Framebuffer',
    'Renderbuffer',
    'VertexArray',
    'Program',
    'Shader',
    'Sync',
  ]) {
    count(WebGL2RenderingContext, kind === 'Sync' ? 'fenceSync' : `create${kind}`, 'webgl2', 1);
    count(WebGL2RenderingContext, `delete${kind}`, 'webgl2', -1);
  }
  count(GPUQueue, 'submit', 'draws', 1);
  count(WebGL2RenderingContext, 'flush', 'draws', 1);
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
    construct(Memory, all) {
      self.memory = new Memory(...all);
      return self.memory;
    },
  });
}

export async function verifies(count) {
  const server = await servePage(0);
  const browser = await launchStack('swiftshader');
  try {
    const page = await browser.newPage();
    await page.route('**/engine-*.js', async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, body: `(${instrument})();\n${await response.text()}` });
    });
    await page.goto(server.url);
    const verify = async (round) => {
      // Each of these makes the verdict stale at once, and gets a new one.
      if (round % 4 === 0) await page.selectOption('#api', round % 8 === 0 ? 'webgl2' : 'webgpu');
      else if (round % 4 === 1) await page.click('#step-on');
      else await page.click('#verify');
      await page.waitForSelector('#verdict[data-verdict=pass]');
    };
    const measure = async () => {
      await page.waitForTimeout(500);
      const engine = page.workers().find((worker) => worker.url().includes('engine'));
      return engine.evaluate(() => ({ ...self.live, wasmBytes: self.memory.buffer.byteLength }));
    };
    await page.waitForSelector('#verdict[data-verdict=pass]');
    for (let round = 0; round < 40; round++) await verify(round);
    const { draws: drawsBefore, ...before } = await measure();
    for (let round = 0; round < count; round++) await verify(round);
    const { draws, ...after } = await measure();
    console.log(`${count} verifies, ${draws - drawsBefore} submissions:`, before, after);
    assert.ok(draws - drawsBefore >= 4 * count, 'each verify draws its frame and three controls');
    assert.deepEqual(after, before);
  } finally {
    server.close();
    await browser.close();
  }
}

export function suites(count) {
  let first;
  for (let round = 1; round <= count; round++) {
    const { stdout } = spawnSync(
      process.execPath,
      [`${ROOT}web/cli/rasterproof.js`, 'verify', '--stack', 'swiftshader', '--json'],
      { encoding: 'utf8', maxBuffer: 1e8 },
    );
    const { verdict, runs } = JSON.parse(stdout);
    assert.equal(verdict, 'pass');
    assert.ok(runs.every(({ hashes }) => hashes.prediction.color));
    first ??= runs;
    assert.deepEqual(runs, first);
    console.log(`suite ${round} of ${count}: ${runs.length} runs, the same in every key`);
  }
}
