import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { saved } from './own-files.ts';
import { audit, test } from './page-support.ts';
import { needStack, probedApis, probesOn, rasterproof, STACKS } from './support.ts';

/** docs/precision.md explains each of these. */
const PACKING = ['functions.pack4x8snorm', 'functions.pack2x16unorm', 'functions.pack2x16snorm'];
const KNOWN = {
  swiftshader: {
    sin: 1.9e-4,
    subnormals: 'flushed',
    power: 'the square',
    f16: 'unsupported',
    notPassing: [],
    status: 0,
  },
  firefox: {
    sin: 6.7e-8,
    subnormals: 'kept',
    power: 'NaN',
    f16: 'binary16',
    notPassing: ['f16Functions.frexp'],
    status: 3,
  },
};

function entriesOf(run) {
  return ['probes', 'functions', 'f16Functions', 'outsideDomain'].flatMap((table) =>
    Object.entries(run[table] ?? {}).map(([name, entry]) => ({
      name: `${table}.${name}`,
      ...entry,
    })),
  );
}

// llvmpipe's one device is Firefox's WebGL2 in another browser, but for `mediump`.
const MEDIUMP = { swiftshader: 'binary32', firefox: 'binary32', llvmpipe: 'binary16' };
for (const stack of Object.keys(STACKS)) {
  test(`${stack}: probes measure the known behaviour, and every control is recognized`, async () => {
    await needStack(stack);
    const { status, report, out } = await probesOn(stack);
    expect(report.runs.map(({ api }) => api)).toEqual(probedApis(stack));
    expect(status).toBe(KNOWN[stack]?.status ?? 0);
    for (const run of report.runs) {
      const entries = entriesOf(run);
      const known = run.api === 'webgpu' ? KNOWN[stack] : undefined;
      expect(
        entries.filter(({ verdict }) => /fail|error/.test(verdict)).map(({ name }) => name),
      ).toEqual(known?.notPassing ?? []);
      expect(entries.filter((entry) => entry.knownDeviation).map(({ name }) => name)).toEqual(
        known ? PACKING : [],
      );
      for (const { name, verdict, control, controls, samples } of entries.filter(
        (entry) => entry.verdict === 'pass' || entry.controls?.length > 0,
      )) {
        expect(
          controls?.length > 0
            ? controls.every((c) => c.imitates === c.classifiedAs)
            : control.rejected && samples > 65_536,
          `${name} ${verdict}`,
        ).toBe(true);
      }
      expect(
        Object.values(run.outsideDomain).every(({ verdict }) => verdict === 'not-applicable'),
      ).toBe(true);
      const holes = run.probes.invariance.table.slice(1).map((row) => row[2]);
      expect(holes[0]).toBe(0);
      expect(holes[3], 'a recomposed matrix').toBeGreaterThan(100);
      expect(run.functions.sin.verdict).toBe(known ? 'pass' : 'not-applicable');
      for (const name of ['nan', 'negativePower', 'normalizeZero', 'interpolatedId'])
        expect(run.probes[name].verdict, name).toBe('not-applicable');
      if (run.api === 'webgl2') expect(run.probes.mediump.outcome).toBe(MEDIUMP[stack]);
      if (!known) continue;
      expect(run.functions.sin.maxAbsError / known.sin).toBeCloseTo(1, 0);
      expect(run.functions.inverseSqrt.maxUlpError).toBeCloseTo(1.4, 0);
      expect(run).toMatchObject({
        subnormals: known.subnormals,
        probes: {
          contraction: { outcome: 'not fused' },
          fma: { outcome: 'not fused' },
          negativePower: { outcome: known.power },
          f16: { outcome: known.f16 },
        },
      });
    }
    expect(readFileSync(`${out}/report.html`, 'utf8')).not.toMatch(/\b(src|href)=/);
    for (const api of probedApis(stack))
      expect(readFileSync(`${out}/functions.csv`, 'utf8')).toContain(`${api},functions,exp,pass`);
  });
}

test('two saved reports are compared', async () => {
  const reports = {};
  for (const stack of Object.keys(KNOWN)) {
    await needStack(stack);
    reports[stack] = (await probesOn(stack)).out;
  }
  const compare = (a, b) => rasterproof(['probes', '--compare', a, b, '--json']);
  const [{ differences }] = (await compare(reports.swiftshader, reports.firefox)).report
    .comparisons;
  expect(differences).toContainEqual({ name: 'subnormals', first: 'flushed', second: 'kept' });
  expect(differences.map(({ name }) => name)).not.toContain('contraction');
  expect(
    (await compare(reports.firefox, reports.firefox)).report.comparisons[0].differences,
  ).toEqual([]);

  const other = test.info().outputPath('other.json');
  writeFileSync(other, '{"formatVersion": 1, "runs": [{}]}');
  expect(await compare(other, other)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('runs[0]'),
  });
});

test('an expression is tried on both APIs, and a syntax error is marked', async () => {
  await needStack('swiftshader');
  const { status, report } = await rasterproof([
    'probes',
    '--stack',
    'swiftshader',
    '--json',
    '--expression',
    'sqrt(x*x + y*y + 1) % 2',
    '--range',
    'x=-1e3..1e3',
  ]);
  expect(status).toBe(0);
  expect(report.runs.map(({ expression }) => expression.translated)).toEqual([false, true]);
  for (const { expression } of report.runs) {
    expect(expression).toMatchObject({
      verdict: 'pass',
      violations: 0,
      conforms: true,
      portable: false,
      tolerance: null,
      hazards: [{ kind: 'jump', line: 1, column: 21 }],
      inputs: [{ low: -1000 }, { high: 1 }],
    });
    expect(expression.reassociations[0]).toContain('3 terms');
  }
  const typo = await rasterproof(['probes', '--expression', '1 + sine(x)']);
  expect(typo).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('1 + sine(x)\n      ^^^^'),
  });
});

test('a pasted function runs on the API of its language, and the other is named', async () => {
  await needStack('swiftshader');
  const file = test.info().outputPath('shade.glsl');
  writeFileSync(
    file,
    `\ufeff#version 300 es\r
float word(float x) { return x * x; }\r
vec2 shade(vec2 uv, int n) {\r
  return vec2(word(uv.x) * float(n), smoothstep(uv.y, 0.5, uv.x));\r
}\r\n`,
  );
  const probe = (...more) => rasterproof(['probes', '--stack', 'swiftshader', '--json', ...more]);
  const { status, report } = await probe('--file', file, '--range', 'n=-9..9');
  expect(status).toBe(0);
  expect(report.skipped).toEqual([{ api: 'webgpu', reason: expect.stringContaining('GLSL ES') }]);
  expect(report.runs).toMatchObject([
    {
      api: 'webgl2',
      expression: { verdict: 'not-applicable', conforms: true, portable: false, tolerance: null },
    },
  ]);
  expect(report.runs[0].expression.hazards).toContainEqual(
    expect.objectContaining({ kind: 'undefined', line: 4, column: 38 }),
  );
  expect(await probe('--file', file, '--api', 'webgpu')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('only WebGL2 runs'),
  });
  // Only the browser reads a function that is never called.
  const unused = 'const k = 2;\nfn g() -> u32 { return 1.5; }\nfn f(x: f32) -> f32 { return x; }';
  expect(
    await rasterproof(['probes', '--stack', 'swiftshader', '--expression', unused]),
  ).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('refuses it as WGSL, at line 2'),
  });
});

test('the Precision section probes the device and tries what is typed', async ({ bench }) => {
  const { page } = bench;
  await bench.open();
  await bench.press('Precision');
  const probes = page.getByRole('region', { name: 'Probes' });
  await probes.getByText(/^sin$/).first().click();
  await expect(probes.getByRole('img', { name: 'sin: error, absolute' }).first()).toBeVisible();

  const own = page.getByRole('region', { name: 'Your own expression' });
  const text = own.getByRole('textbox', { name: 'WGSL or GLSL' });
  const box = (name) => own.getByRole('textbox', { name, exact: true });
  await text.fill('2 * sine(t)');
  await expect(own.locator('mark')).toHaveText('sine');
  await text.fill('k * sin(t)');
  await expect(own).toContainText(/All correct GPUs agree.*It is portable. Suggested tolerance/s);
  await box('t to').fill('200');
  await box('t from').fill('100');
  await expect(own).toContainText('It is not portable. No tolerance is safe');
  await expect.poll(() => page.url()).toContain('ranges=t%3D100..200');

  // A bad range stays, with its message and with no result, whatever else is edited.
  await box('t to').fill('2,5');
  await box('k to').fill('3');
  await expect.poll(() => page.url()).toContain('k%3D0..3');
  await text.fill('k * cos(t) + z');
  await expect(box('z to')).toBeVisible();
  await expect(box('t to')).toHaveValue('2,5');
  await expect(own.getByRole('status')).toContainText('The range of t: "2,5" is not a number');
  await expect(page.locator('#tried')).toBeEmpty();
  await bench.press('Workbench');
  await bench.press('Precision');
  await expect(box('t to')).toHaveValue('2,5');
  await page.reload();
  await expect(box('t to')).toHaveValue('2,5');
  await expect(box('t to')).toHaveAttribute('aria-invalid', 'true');
  await box('t to').fill('2');
  await expect(own.getByRole('status')).toContainText('the range of t ends before it starts');
  await expect(page.locator('#tried')).toBeEmpty();

  await text.fill('float stripes(vec2 uv) {\n  return fract(uv.x * 10.0);\n}');
  await expect(own).toContainText('Not tried on WebGPU');
  await expect(own).toContainText('Line 2, column 10: "fract" jumps');
  await expect(box('uv.y to')).toHaveValue('1');

  await page.locator('#probe-files').setInputFiles(await bench.download('Report, JSON'));
  await expect(probes).toContainText('0 differences');
  await bench.pickFiles([saved('other.json', '{"formatVersion": 1}')], 'Compare reports');
  await expect(probes.getByRole('alert')).toContainText('other.json: runs: not a report');
  await expect(probes).not.toContainText('0 differences');
  await expect(page.locator('#tried table')).toBeVisible();
  await audit(page);

  await page.setViewportSize({ width: 390, height: 900 });
  const overhangs = await page
    .locator('.probe')
    .evaluateAll((rows) =>
      rows.map(
        (row) =>
          row.querySelector('.badge').getBoundingClientRect().bottom -
          row.getBoundingClientRect().bottom,
      ),
    );
  expect(Math.max(...overhangs), "a probe's verdict is in its own row").toBeLessThanOrEqual(0);
});
