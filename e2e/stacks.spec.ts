import { expect, test } from '@playwright/test';
import { dealt, MODELS, needModels, needStack, PLAYERS, rasterproof, STACKS } from './support.ts';

function expectCleanPass(run) {
  expect(run, `${run.scene} on ${run.api}`).toMatchObject({
    verdict: 'pass',
    gates: { exact: { unexplained: 0 } },
    idealUnexplained: 0,
    diagnosis: [],
  });
}

for (const [stack, profiles] of Object.entries(STACKS)) {
  test(`${stack}: calibration measures the known profile`, async () => {
    const report = await needStack(stack);
    expect(report.profiles).toMatchObject(profiles);
    for (const profile of report.profiles) {
      expect(profile).toMatchObject({
        snapRounding: 'nearest-even',
        clipping: 'viewport',
        depthClipping: 'geometric',
        vertexTransform: 'unfused',
      });
    }
    if (stack !== 'firefox')
      expect(report.profiles.at(-1).adapter).toMatchObject({
        software: true,
        claimedSubpixelBits: 4,
      });
  });

  test(`${stack}: the built-in suite passes`, async () => {
    await needStack(stack);
    const { status, report } = await rasterproof(['verify', '--stack', stack, '--json']);
    report.runs.forEach(expectCleanPass);
    expect(report).toMatchObject({ verdict: 'pass', stack });
    expect(report.runs).toHaveLength(15 * profiles.length);
    expect(status).toBe(0);
    const withFeatures = report.runs.filter((run) => run.features);
    expect(new Set(withFeatures.flatMap((run) => run.features.used)).size).toBe(5);
    for (const { scene, api, features, gates } of withFeatures) {
      expect(features.profile.unexplained, `probes on ${api}`).toEqual([]);
      expect(gates.features.undetermined, `${scene} on ${api}`).toBeLessThan(
        features.foreground / 10,
      );
    }

    if (stack !== 'swiftshader') return;
    for (const cause of Object.keys(report.runs[0].causes)) {
      expect(
        report.runs.some((run) => run.causes[cause] + run.idealCauses[cause] > 0),
        `${cause} occurs`,
      ).toBe(true);
    }
  });
}

for (const stack of PLAYERS) {
  test(`${stack}: the public models pass`, async () => {
    const counts = needModels();
    await needStack(stack);
    const files = dealt(Object.keys(counts), stack, PLAYERS).map((file) => MODELS + file);
    const { status, report } = await rasterproof([
      'verify',
      ...files,
      '--stack',
      stack,
      '--size',
      '512x512',
      '--json',
    ]);
    for (const run of report.runs) {
      expectCleanPass(run);
      expect(run.triangles, run.scene).toBe(counts[run.scene.slice(MODELS.length)]);
    }
    expect(report.runs).toHaveLength(files.length * STACKS[stack].length);
    expect(status).toBe(0);
  });
}
