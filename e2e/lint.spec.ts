import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { decode } from 'fast-png';
import { saveFrame, test } from './recording-support.ts';
import { CASES, rasterproof, SOAKING } from './support.ts';

const HAZARDS = `${CASES}hazards/`;
const VISIBLE_STEPS = 8;

const pageOf = (statements) => `<canvas width="32" height="32"></canvas><script type="module">
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const context = document.querySelector('canvas').getContext('webgpu');
  context.configure({ device, format: 'bgra8unorm' });
  const module = device.createShaderModule({ code: \`
    @group(0) @binding(0) var<uniform> levels: array<vec4f, 2>;
    @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
      return vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1);
    }
    @fragment fn fs(@builtin(position) p: vec4f) -> @location(0) vec4f {
      var v = levels[0].x;
      ${statements}
      return vec4f(v, p.xy / 32, 1);
    }\` });
  const pipeline = device.createRenderPipeline({ layout: 'auto',
    vertex: { module }, fragment: { module, targets: [{ format: 'bgra8unorm' }] } });
  const buffer = device.createBuffer({ size: 32, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, new Float32Array(8).fill(0.5));
  const encoder = device.createCommandEncoder();
  const view = context.getCurrentTexture().createView();
  const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer } }] }));
  pass.draw(3);
  pass.end();
  device.queue.submit([encoder.finish()]);
  window.ready = true;
</script>`;

test('lint and diff report as text, JSON and pages, and tell bad files from findings', async ({
  record,
}) => {
  const line = 'v = levels[u32(p.x) / 8].x; // <b>HERE</b>';
  const [faulty, clean] = await Promise.all(
    [line, 'v = smoothstep(24, 8, p.x);'].map((statements) =>
      record('swiftshader', pageOf(statements)),
    ),
  );
  const out = test.info().outputPath('out');
  const read = (name) => readFileSync(join(out, name), 'utf8');

  const both = await rasterproof(['lint', clean, faulty, '--json', '--out', out]);
  expect(both).toMatchObject({
    status: 1,
    report: { verdict: 'fail', frames: [{ verdict: 'pass' }, { pixels: 512 }] },
  });
  expect(both.report.findings).toMatchObject([
    {
      file: faulty,
      kind: 'out-of-bounds',
      pixels: 512,
      draw: 0,
      stage: 'fragment',
      line: 8,
      values: [2, 2],
    },
  ]);
  const [{ ruleId, locations }] = JSON.parse(read('report.sarif')).runs[0].results;
  const { artifactLocation, region } = locations[0].physicalLocation;
  expect(ruleId).toBe('out-of-bounds');
  expect(read(artifactLocation.uri).split('\n')[region.startLine - 1].trim()).toBe(line);
  expect(read('report.html')).toContain('&#60;b&#62;HERE');

  const broken = test.info().outputPath('broken.rprec');
  writeFileSync(broken, readFileSync(clean).subarray(0, 100));
  const text = await rasterproof(['lint', faulty, broken]);
  expect(text).toMatchObject({ status: 2, stderr: expect.stringContaining('truncated') });
  expect(text.stdout).toContain(`fragment shader line 8, 512 pixels\n    ${line}`);
  expect(await rasterproof(['lint', clean])).toMatchObject({ status: 0 });

  const changed = await rasterproof(['diff', clean, faulty, '--json', '--out', out]);
  expect(changed).toMatchObject({ status: 1, report: { verdict: 'fail' } });
  expect(changed.report.changes[0]).toMatchObject({
    kind: 'shader',
    draw: 0,
    line: 8,
    pixels: changed.report.pixels,
  });
  expect(decode(readFileSync(join(out, 'difference.png'))).width).toBe(32);
  expect(await rasterproof(['diff', clean, clean])).toMatchObject({
    status: 0,
    stdout: 'PASS: The two pictures are the same.\n',
  });
  expect(await rasterproof(['diff', clean, broken, '--out', out])).toMatchObject({ status: 2 });
  expect(existsSync(join(out, 'report.json'))).toBe(false);
});

test('an overflow in WGSL is a finding', async ({ record }) => {
  const files = [];
  for (const power of ['p.x * 8', 'min(p.x * 8, 80)'])
    files.push(await record('swiftshader', pageOf(`v = 1 / (1 + exp(${power}));`)));
  const { report } = await rasterproof(['lint', ...files, '--json']);
  expect(report.findings).toMatchObject([
    { file: files[0], kind: 'outside-domain', message: expect.stringContaining('overflows') },
  ]);
});

test('each shared hazard has a finding at its marked line, and its mended form has none', async ({
  open,
}) => {
  test.skip(!existsSync(HAZARDS), 'the shared cases are not beside this checkout');
  const cases = readdirSync(HAZARDS).flatMap((name) =>
    [false, true].map((fixed) => ({ name, fixed })),
  );
  const recordOn = async (stack, { name, fixed }) => {
    const html = readFileSync(HAZARDS + name, 'utf8');
    const source = fixed
      ? `<script>history.replaceState(null, '', '?fixed')</script>${html}`
      : html;
    const page = await open(stack, source, { waitFor: 'true' });
    const file = await saveFrame(page);
    await page.close();
    return file;
  };
  const files = [];
  for (const each of cases) files.push(await recordOn('swiftshader', each));
  const out = test.info().outputPath('out');
  const { report } = await rasterproof(['lint', ...files, '--json', '--out', out]);

  for (const [index, { name, fixed }] of cases.entries()) {
    const sources = report.findings
      .filter(({ file }) => file === files[index])
      .map(({ source }) => source);
    const isMarked = readFileSync(HAZARDS + name, 'utf8').includes('// HERE');
    const expected = isMarked ? expect.stringMatching(/\/\/ HERE$/) : null;
    expect(sources, `${name}, ${fixed ? '' : 'not '}mended`).toEqual(
      fixed || name.startsWith('dpdy-sign') ? [] : [expected],
    );
  }

  // Whatever two real stacks draw visibly apart must be marked in the map.
  for (const [index, each] of SOAKING ? cases.entries() : []) {
    const checked = test.info().outputPath(`check-${index}`);
    const {
      report: { runs },
    } = await rasterproof([
      'check',
      files[index],
      await recordOn('firefox', each),
      '--json',
      '--out',
      checked,
    ]);
    const [first, second] = runs.map(
      (run) => decode(readFileSync(join(checked, run.files.device))).data,
    );
    const map = decode(readFileSync(join(out, report.frames[index].map))).data;
    const isUnmarked = (at) => map[at & ~3] === map[(at & ~3) + 2];
    expect(
      first.filter((code, at) => Math.abs(code - second[at]) > VISIBLE_STEPS && isUnmarked(at)),
      each.name,
    ).toHaveLength(0);
  }
});
